// Decides how much of each input's path a study records. Studies get published, and paths name people and clients.
import { dirname, relative, resolve, sep } from "node:path";
import { rollup } from "d3-array";

/** The next segment after one of these is a user's name. */
const HOME_PARENTS = /^(home|Users)$/;
const SYSTEM_DIRECTORIES = /^(home|Users|root|mnt|media|Volumes)$/;
/** `model/condition` below a common directory is an experiment's layout. Anything deeper is mostly a location. */
const MAX_LAYOUT_DEPTH = 2;

export interface InputLayout {
  /** The innermost directory that holds all inputs. */
  root: string;
  /** The prefix of the recorded paths of each input directory's files: empty, or segments joined by slashes. */
  prefixes: Map<string, string>;
  /** The names of `root` and its parents, outermost first, from below any home directory. */
  parentDirectories: string[];
  title: string;
}

/**
 * `directories` are absolute. Paths stay whole below the common root when they look like a layout, or when the set-up
 * reads them (`isLayoutUsed`), unless they pass through a home or mount directory. Otherwise each keeps only the
 * segments that distinguish it.
 */
export function describeInputLayout(directories: string[], isLayoutUsed: boolean): InputLayout {
  const root = findCommonDirectory(directories);
  const segmentLists = [...new Set(directories)].map((directory) => ({
    directory,
    segments: splitPath(relative(root, directory)),
  }));
  const rootSegments = splitPath(root);
  const crossesSystemDirectory =
    rootSegments.length === 0 ||
    HOME_PARENTS.test(rootSegments.at(-1)!) ||
    segmentLists.some(({ segments }) => segments.slice(0, -1).some((name) => SYSTEM_DIRECTORIES.test(name)));
  const isLayout =
    !crossesSystemDirectory &&
    (isLayoutUsed || segmentLists.every(({ segments }) => segments.length <= MAX_LAYOUT_DEPTH));

  const fullPaths = segmentLists.map(({ segments }) => segments);
  const shortPaths = isLayout ? fullPaths : shortenPaths(fullPaths);
  const prefixes = new Map(segmentLists.map(({ directory }, index) => [directory, shortPaths[index].join("/")]));
  const parentDirectories = isLayout ? dropPrivateParents(rootSegments) : [];
  const names = [...prefixes.values()].filter(Boolean).sort();
  const title = parentDirectories.at(-1) ?? names.slice(0, 3).join(" + ") + (names.length > 3 ? " + …" : "");
  return { root, prefixes, parentDirectories, title: title || "Imported logs" };
}

export function findCommonDirectory(directories: string[]): string {
  let common = directories[0] ?? resolve();
  const contains = (directory: string): boolean => !splitPath(relative(common, directory)).includes("..");
  while (!directories.every(contains) && dirname(common) !== common) common = dirname(common);
  return common;
}

/** With forward slashes. */
export function toRelativePath(directory: string, location: string): string {
  return splitPath(relative(directory, location)).join("/");
}

function splitPath(path: string): string[] {
  return path.split(sep).filter(Boolean);
}

/** The shortest suffix of each path that no other has. A user's name is omitted unless nothing else distinguishes it. */
function shortenPaths(paths: string[][]): string[][] {
  const withoutUserNames = findUniqueSuffixes(
    paths.map((segments) => segments.filter((_, index) => !HOME_PARENTS.test(segments[index - 1] ?? ""))),
  );
  const withUserNames = findUniqueSuffixes(paths);
  return paths.map((segments, index) => withoutUserNames[index] ?? withUserNames[index] ?? segments);
}

function findUniqueSuffixes(paths: string[][]): (string[] | undefined)[] {
  const suffixLists = paths.map((segments) => segments.map((_, index) => segments.slice(-1 - index)));
  const counts = rollup(
    suffixLists.flat(),
    (suffixes) => suffixes.length,
    (suffix) => suffix.join("/"),
  );
  return suffixLists.map((suffixes) => suffixes.find((suffix) => counts.get(suffix.join("/")) === 1));
}

function dropPrivateParents(segments: string[]): string[] {
  const homeIndex = segments.findLastIndex((name, index) => HOME_PARENTS.test(name) && index < segments.length - 1);
  return homeIndex < 0 ? segments : segments.slice(homeIndex + 2);
}
