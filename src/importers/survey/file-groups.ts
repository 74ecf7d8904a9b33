// Groups an import's files by outcome, shape and directory.
import { group, groups, mode, sum } from "d3-array";
import type { InputFile } from "../../util/files";
import { formatPlural, truncateText } from "../../util/format";
import { isJsonLinesPath } from "../mapping/documents";
import { getExtension } from "../../util/ignored-files";
import type { FileResult } from "../read-logs";
import { buildGlob, getDepth, getFileName } from "./path-pattern";
import { type FileShape, isSimilarShape, readShape } from "./shape";

/** Files with further shapes share one group, which keeps the grouping linear. */
const MAX_SHAPES = 50;
const MAX_LISTED_KEYS = 6;
/** This many JSON files of one shape are data, even if each is flat. */
const MIN_SERIES_LENGTH = 3;

export type FileGroupKind = "logs" | "tables" | "side_files" | "unrecognized" | "damaged" | "excluded";

export interface FileGroup {
  kind: FileGroupKind;
  /** The format, the shape, or the cause of the damage. */
  description: string;
  glob: string;
  paths: string[];
  bytes: number;
  /** Trajectories, or the rows of tables. */
  recordCount: number;
  /** The group is unrecognised, and may hold runs or labels. */
  isLikelyData: boolean;
}

interface DescribedFile {
  file: InputFile;
  kind: FileGroupKind;
  description: string;
  recordCount: number;
  shape?: FileShape;
}

/** The likeliest unrecognised data comes first. Source code and dotfiles are in no group. */
export async function groupFiles(results: FileResult[]): Promise<FileGroup[]> {
  const files = results.flatMap((result) => describeFile(result) ?? []);
  const clusters = await clusterByShape(files.filter(({ kind }) => kind === "unrecognized"));
  const otherFiles = files.filter(({ kind }) => kind !== "unrecognized");
  const otherClusters = groups(
    otherFiles,
    ({ kind, description, file }) => `${kind} ${description} ${getExtension(file.path)}`,
  );
  const getRank = ({ kind, isLikelyData }: FileGroup): number =>
    isLikelyData ? -1 : ["damaged", "logs", "tables", "side_files", "unrecognized", "excluded"].indexOf(kind);
  return [...clusters, ...otherClusters.map(([, members]) => members)]
    .flatMap(splitByDepth)
    .map(toFileGroup)
    .sort((a, b) => getRank(a) - getRank(b) || b.bytes - a.bytes);
}

function describeFile({ file, outcome, trajectoryCount, sourceTables }: FileResult): DescribedFile | undefined {
  const describe = (kind: FileGroupKind, description: string, recordCount = 0): DescribedFile => ({
    file,
    kind,
    description,
    recordCount,
  });
  if (file.plan?.kind === "excluded") return describe("excluded", "Excluded by the set-up");
  if (file.plan?.kind === "attachment") return describe("side_files", "Attached by the set-up");
  if (!outcome || outcome.kind === "ignored") return undefined;
  if (outcome.kind === "side_file") return describe("side_files", outcome.format);
  if (outcome.kind === "damaged") return describe("damaged", outcome.reason, trajectoryCount);
  if (outcome.kind === "unrecognized") return describe("unrecognized", outcome.reason);
  if (sourceTables.length === 0) return describe("logs", outcome.format, trajectoryCount);
  const rowCount = sum(sourceTables, ({ lineNumbers }) => lineNumbers.length);
  return describe("tables", `Table of ${formatKeys(sourceTables[0].columnNames)}`, rowCount);
}

async function clusterByShape(files: DescribedFile[]): Promise<DescribedFile[][]> {
  const nameCounts = group(files, ({ file }) => getFileName(file.path));
  const clusters: DescribedFile[][] = [];
  const overflow: DescribedFile[] = [];
  for (const described of files) {
    const { path } = described.file;
    const shape = await readShape(described.file);
    const isRepeatedName = nameCounts.get(getFileName(path))!.length > 1;
    // Labels that are keyed by run share no keys, but have one name in every directory.
    const isMember = ([{ file, shape: other }]: DescribedFile[]): boolean =>
      getFileName(file.path) === getFileName(path) ||
      (getExtension(file.path) === getExtension(path) &&
        isSimilarShape(shape, other!) &&
        (Boolean(shape.keys) || !isRepeatedName));
    const cluster =
      clusters.find(isMember) ?? (clusters.length < MAX_SHAPES ? clusters[clusters.push([]) - 1] : overflow);
    cluster.push({ ...described, shape });
  }
  return overflow.length > 0 ? [...clusters, overflow] : clusters;
}

/** A glob can capture only the depths that all of its files have, so shallower files are another group. */
function splitByDepth(files: DescribedFile[]): DescribedFile[][] {
  const getTopDirectory = ({ file }: DescribedFile): string => /^[^/]*\/|^/.exec(file.path)![0];
  const usualDepths = new Map(
    groups(files, getTopDirectory).map(([name, members]) => [name, mode(members, ({ file }) => getDepth(file.path))]),
  );
  return groups(files, (member) => Math.min(getDepth(member.file.path), usualDepths.get(getTopDirectory(member))!)).map(
    ([, members]) => members,
  );
}

function toFileGroup(files: DescribedFile[]): FileGroup {
  const [{ kind, description, shape, file }] = files;
  const paths = files.map(({ file: { path } }) => path);
  const format = isJsonLinesPath(file.path) ? "JSON Lines" : "JSON";
  return {
    kind,
    description: shape?.keys?.length
      ? `${format} with ${formatKeys(shape.keys)}`
      : description.replace(/^[a-z]/, (letter) => letter.toUpperCase()),
    glob: buildGlob(paths),
    paths,
    bytes: sum(files, (member) => member.file.size),
    recordCount: sum(files, ({ recordCount }) => recordCount),
    isLikelyData: files.some(
      (member) => member.shape?.hasRecords || (member.shape?.keys && files.length >= MIN_SERIES_LENGTH),
    ),
  };
}

function formatKeys(keys: string[]): string {
  const listedKeys = keys.slice(0, MAX_LISTED_KEYS).map((key) => truncateText(key, 30));
  const remainingCount = keys.length - listedKeys.length;
  return listedKeys.join(", ") + (remainingCount > 0 ? ` and ${formatPlural(remainingCount, "more key")}` : "");
}
