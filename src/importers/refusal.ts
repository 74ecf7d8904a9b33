// The messages for files that were not imported. They lead with the likeliest data files and the next step.
import { groups, sum } from "d3-array";
import type { ImportDiagnostic } from "../study/manifest";
import type { InputFile } from "../util/files";
import { formatCount, formatPlural } from "../util/format";
import { getExtension } from "../util/ignored-files";

const MAX_NAMED_FILES = 8;
const MAX_LISTED_NOTICES = 3;
const NEXT_STEP =
  'To map them, run "gramscope build --dry-run" on the same paths for a proposed set-up, or drop them on the page';

export interface UnrecognizedFile {
  file: InputFile;
  reason: string;
}

/** One notice for all of `files`, since a repository can hold thousands. */
export function describeUnrecognizedFiles(files: UnrecognizedFile[]): ImportDiagnostic {
  const getSize = ({ file }: UnrecognizedFile): number => file.size;
  const isJson = (extension: string): number => Number(/^(jsonl?|ndjson|gz)$/.test(extension));
  const descriptions = groups(files, ({ file }) => getExtension(file.path))
    .sort(([a, aFiles], [b, bFiles]) => isJson(b) - isJson(a) || sum(bFiles, getSize) - sum(aFiles, getSize))
    .flatMap(([, members]) => members.toSorted((a, b) => getSize(b) - getSize(a)).slice(0, MAX_NAMED_FILES / 2))
    .slice(0, MAX_NAMED_FILES)
    .map(({ file, reason }) => `${file.path} (${reason})`);
  if (files.length > descriptions.length)
    descriptions.push(`and ${formatCount(files.length - descriptions.length)} more`);
  const text = `${formatPlural(files.length, "file")} not recognised: ${descriptions.join(", ")}. ${NEXT_STEP}`;
  return { level: "skipped", file: null, text };
}

/** The error message of an import that gave no trajectories. */
export function describeEmptyImport(notices: ImportDiagnostic[]): string {
  const getRank = ({ level, file }: ImportDiagnostic): number =>
    level === "skipped" && file === null ? 0 : level === "damaged" ? 1 : 2;
  const causes = notices
    .toSorted((a, b) => getRank(a) - getRank(b))
    .slice(0, MAX_LISTED_NOTICES)
    .map(({ file, text }) => (file ? `${file}: ${text}` : text));
  if (notices.length > causes.length) causes.push(`and ${formatPlural(notices.length - causes.length, "more notice")}`);
  return causes.length > 0
    ? `no trajectories were found (${causes.join("; ")})`
    : "no trajectories were found: there are no files to import, apart from any empty files, source code and dotfiles";
}
