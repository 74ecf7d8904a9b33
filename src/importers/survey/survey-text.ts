// The wording of a survey, shared by the import screen and `build --dry-run`.
import { formatByteSize, formatPlural, formatTrajectoryCount } from "../../util/format";
import type { FileGroup, FileGroupKind } from "./file-groups";

export const GROUP_LABELS: Record<FileGroupKind, string> = {
  logs: "Recognised",
  tables: "Table",
  side_files: "Side files",
  unrecognized: "Not recognised",
  damaged: "Damaged",
  excluded: "Excluded",
};

/** "12 files, 3.1 MB, 340 trajectories". */
export function formatGroupSize({ kind, paths, bytes, recordCount }: FileGroup): string {
  const records = kind === "tables" ? formatPlural(recordCount, "row") : formatTrajectoryCount(recordCount);
  return [formatPlural(paths.length, "file"), formatByteSize(bytes), ...(recordCount > 0 ? [records] : [])].join(", ");
}

export function formatIgnoredCount(ignoredCount: number): string {
  return `Ignored: ${formatPlural(ignoredCount, "file")} of source code, documentation, settings or dotfiles.`;
}
