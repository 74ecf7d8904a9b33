// Refuses a log that shares runs with another, where nothing shows whether they are copies. See docs/merging.md.
import { group, rollup, sum } from "d3-array";
import { formatCount, formatPlural } from "../util/format";
import type { Fingerprint } from "./identity";
import { escapeGlob } from "./mapping/glob";
import type { GetPathFactors } from "./path-factors";
import type { LogRunRecord } from "./run-index";

/** A model can repeat one refusal by chance, but seldom two different replies or a whole conversation. */
const MIN_DISTINCT_RUNS = 2;
const MIN_CONVERSATION_REPLIES = 3;
/** Scattered equal replies below this share of a file are attributed to chance. */
const MIN_EQUAL_SHARE = 0.25;

export const DEDUPLICATION_ANSWERS =
  "If they are, set up `deduplicate: true`; if they are repeats, `deduplicate: false`";

/** Only the set-up can resolve it, so the page opens the import screen. */
export class CopiedFileError extends Error {}

export interface ComparedRecord {
  fingerprint: Fingerprint | null;
  /** The path of another file that has an equal record. */
  otherPath: string | undefined;
}

/** `records` are those that count as separate runs. */
export function rejectCopiedFiles(records: LogRunRecord[], getPathFactors: GetPathFactors): void {
  const contentRecords = records.filter(({ identity }) => identity.scope !== "global");
  const getPath = ({ row }: LogRunRecord): string => row.log as string;
  const recordsByPath = group(contentRecords, getPath);
  if (recordsByPath.size < 2) return;
  const getKey = (record: LogRunRecord): string => record.statedId + getPathFactors(getPath(record)).key;
  const pathsByKey = group(contentRecords, getKey, getPath);
  // The shorter file is the one to omit; of two equal files, the one with fewer scores.
  const files = [...recordsByPath].toReversed().map(([path, fileRecords]) => ({
    path,
    fileRecords,
    judgmentCount: sum(fileRecords, ({ judgments }) => judgments.length),
  }));
  files.sort((a, b) => a.fileRecords.length - b.fileRecords.length || a.judgmentCount - b.judgmentCount);
  for (const { path, fileRecords } of files) {
    const findOtherPath = (record: LogRunRecord): string | undefined =>
      pathsByKey
        .get(getKey(record))!
        .keys()
        .find((other) => other !== path);
    rejectCopiedRecords(
      path,
      fileRecords.map((record) => ({ fingerprint: record.fingerprint, otherPath: findOtherPath(record) })),
    );
  }
}

/** Throws if more of a file's `records`, in file order, equal other files' than chance explains. */
export function rejectCopiedRecords(path: string, records: ComparedRecord[]): void {
  const equalRecords = records.filter(({ otherPath }) => otherPath !== undefined);
  const isContained = equalRecords.length === records.length;
  if (equalRecords.length === 0 || !(isContained ? hasVariedReplies(records) : hasCopiedRecords(records))) return;
  const otherPaths = [...new Set(equalRecords.map(({ otherPath }) => otherPath))];
  const total = formatPlural(records.length, "conversation");
  const subject = isContained
    ? `each of its ${total} equals`
    : `${formatCount(equalRecords.length)} of its ${total} each equal`;
  const exclusion = `; \`sources: [{exclude: [${JSON.stringify(`/${escapeGlob(path)}`)}]}]\` omits the file`;
  throw new CopiedFileError(
    `${path}: ${subject} one in ${otherPaths[0]}${otherPaths.length > 1 ? " or another file" : ""}, and no id or epoch ` +
      `shows whether they are the same runs. ${DEDUPLICATION_ANSWERS}${isContained ? exclusion : ""}`,
  );
}

function isConversation({ fingerprint }: ComparedRecord): boolean {
  return (fingerprint?.replyCount ?? 0) >= MIN_CONVERSATION_REPLIES;
}

function hasVariedReplies(records: ComparedRecord[]): boolean {
  const replies = new Set(records.flatMap(({ fingerprint }) => (fingerprint?.replyCount ? fingerprint.replies : [])));
  return replies.size >= MIN_DISTINCT_RUNS || records.some(isConversation);
}

function hasCopiedRecords(records: ComparedRecord[]): boolean {
  const getReplies = ({ fingerprint }: ComparedRecord): number | undefined => fingerprint?.replies;
  const counts = rollup(records, ({ length }) => length, getReplies);
  // A reply that the file itself repeats is a stock one, such as a refusal or a multiple-choice answer.
  const isEvidence = (record: ComparedRecord): boolean =>
    record.otherPath !== undefined && counts.get(getReplies(record)) === 1;
  const evidence = records.filter(isEvidence);
  if (evidence.length < MIN_DISTINCT_RUNS) return false;
  // Two exports of a growing log overlap at the end of one and the start of the other.
  const edges = [records.slice(0, MIN_DISTINCT_RUNS), records.slice(-MIN_DISTINCT_RUNS)];
  return (
    evidence.length >= records.length * MIN_EQUAL_SHARE ||
    evidence.filter(isConversation).length >= MIN_DISTINCT_RUNS ||
    edges.some((edge) => edge.every(isEvidence))
  );
}
