// Describes a set of paths as one glob, with a capture for each directory name that varies.
import { extent, range } from "d3-array";
import { compareText } from "../../util/format";
import { escapeGlob } from "../mapping/glob";

export const FILE_NAME_CAPTURE = "name";
const TRIAL_DIRECTORY_PATTERN =
  /(^|[^a-z])(pilots?|archives?|archived|old|backups?|deprecated|debug|scratch|smoke|te?mp|tests?|examples?|fixtures?)($|[^a-z])/i;

export interface VaryingDirectory {
  /** From 0, for the outermost. */
  depth: number;
  /** Its capture in the glob. */
  name: string;
  values: string[];
}

/** The directories at the depths that all of `paths` have, where their names differ. */
export function listVaryingDirectories(paths: string[]): VaryingDirectory[] {
  return listDirectoryLevels(paths).filter(({ values }) => values.length > 1);
}

/** With `capturesFileName`, the file's name without its extension is `{name}`. */
export function buildGlob(paths: string[], capturesFileName = false): string {
  const levels = listDirectoryLevels(paths);
  const directories = levels.map(({ name, values }) => (values.length > 1 ? `{${name}}` : escapeGlob(values[0])));
  if (paths.some((path) => getDepth(path) > levels.length)) directories.push("**");
  const names = [...new Set(paths.map(getFileName))];
  const extension = /\.[^.]+(\.gz)?$/.exec(names[0])?.[0] ?? "";
  const suffix = names.every((name) => name.endsWith(extension)) ? escapeGlob(extension) : "";
  const stem = capturesFileName ? `{${FILE_NAME_CAPTURE}}` : "*";
  return [...directories, names.length === 1 && !capturesFileName ? escapeGlob(names[0]) : stem + suffix].join("/");
}

/** Whether a directory's name suggests runs that the authors did not report. It is never excluded unasked. */
export function isTrialDirectory(name: string): boolean {
  return TRIAL_DIRECTORY_PATTERN.test(name);
}

/** Evenly spaced, since the first paths may all be of one condition. */
export function selectSamplePaths(paths: string[], maxCount: number): string[] {
  const count = Math.min(paths.length, maxCount);
  return range(count).map((index) => paths[Math.floor((index * paths.length) / count)]);
}

export function getFileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The number of directories in `path`. */
export function getDepth(path: string): number {
  return path.split("/").length - 1;
}

function listDirectoryLevels(paths: string[]): VaryingDirectory[] {
  const [minDepth = 0] = extent(paths, getDepth);
  const segmentLists = paths.map((path) => path.split("/"));
  return range(minDepth).map((depth) => ({
    depth,
    name: `directory_${depth + 1}`,
    values: [...new Set(segmentLists.map((segments) => segments[depth]))].sort(compareText),
  }));
}
