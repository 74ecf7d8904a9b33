// Decides which records of logs are one run, within one import and between studies. See docs/merging.md.
import { group } from "d3-array";
import type { Status, Value } from "../study/columns";
import { type Message, getPartTexts, isReply } from "../study/transcript";
import { computeCrc32 } from "../util/digests";
import { formatPlural } from "../util/format";
import { computeShortId } from "../util/hash";
import { isSameModel } from "./score-conflicts";

/** Checksums of a conversation. They omit reasoning, which an export may lack. */
export interface Fingerprint {
  text: number;
  replies: number;
  firstReply: number;
  replyCount: number;
}

export function computeFingerprint(messages: Message[]): Fingerprint {
  const fingerprint = { text: 0, replies: 0, firstReply: 0, replyCount: 0 };
  for (const message of messages) {
    let text = "";
    for (const part of message.parts)
      if (part.type !== "reasoning") text += part.type === "media" ? part.source : getPartTexts(part).join("");
    const checksum = computeCrc32(text.trim());
    fingerprint.text = computeCrc32(`${message.role} ${checksum}`, fingerprint.text);
    if (!isReply(message)) continue;
    fingerprint.replies = computeCrc32(`${checksum} `, fingerprint.replies);
    if (fingerprint.replyCount++ === 0) fingerprint.firstReply = checksum;
  }
  return fingerprint;
}

/** The id of the run that is number `occurrence`, from 0, among different runs whose records give `statedId`. */
export function deriveId(statedId: string, occurrence: number): string {
  return occurrence === 0 ? statedId : computeShortId(statedId, occurrence);
}

export interface RunOutcome {
  status: Value;
  status_reason: Value;
}

const STATUS_RANKS: Record<Status, number> = { error: 0, blocked: 0, no_reply: 1, judge_failed: 2, cut_off: 3, ok: 3 };

export function isWithdrawn({ status_reason }: Pick<RunOutcome, "status_reason">): boolean {
  return String(status_reason).startsWith("Withdrawn by the authors");
}

/** Of several records of one run, the one with the highest rank gives its status and transcript. */
export function rankOutcome(outcome: RunOutcome): number {
  return isWithdrawn(outcome) ? 4 : STATUS_RANKS[outcome.status as Status];
}

/** Whether the run ended in an error, or was never judged, so that a later attempt can replace it. */
export function isFailure(outcome: RunOutcome): boolean {
  return rankOutcome(outcome) < STATUS_RANKS.ok;
}

export interface IdentifiedRun extends RunOutcome {
  model: Value;
  /** Null if the text is unavailable. */
  fingerprint: Fingerprint | null;
}

/** Whether two records with one global identifier cannot be one run, so that the identifier was reused. */
export function isIdReused(first: IdentifiedRun, second: IdentifiedRun): boolean {
  if (!isSameModel(first.model, second.model)) return true;
  const [a, b] = [first.fingerprint, second.fingerprint];
  // A retry has other text than the attempt that failed.
  if (!a || !b || [first, second].some((run) => rankOutcome(run) < STATUS_RANKS.judge_failed)) return false;
  // A log that was copied during the run has only its first replies.
  return a.replyCount === b.replyCount ? a.replies !== b.replies : a.firstReply !== b.firstReply;
}

/** A record without a global identifier. */
export interface ContentRecord {
  /** Equal for the records of one file. */
  file: string;
  /** The factors that identify a run: its own id, task, scenario, epoch and model, and those derived from its path. */
  key: string;
  /** Whether `key` has the record's own id, or a scenario and an epoch, and so is meant to be unique. */
  isKeyComplete: boolean;
  judge: Value;
  getFields(): Map<string, Value>;
  getFingerprint(): Promise<Fingerprint | null>;
}

/** Fields that describe a scoring or an export, and so can differ between two records of one run. */
const SCORING_FIELD_PATTERN = /(^|_)(judg|grad(e|ing)|scor(e|ing)|review|label|annotat|export|updated)/;

/**
 * Maps each record to the earlier record of the same run, if another file has one. Their text must be equal, and they
 * must either share a complete key or name different judges.
 */
export async function matchContentRecords<Item extends ContentRecord>(records: Item[]): Promise<Map<Item, Item>> {
  const groupsByText: Item[][] = [];
  // A key that two different runs have, such as a sample id or an epoch that restarts in each file, identifies neither.
  const filesWithReusedKeys = new Set<string>();
  for (const keyGroup of group(records, ({ key }) => key).values()) {
    const isComparable = keyGroup.some(({ isKeyComplete, judge }) => isKeyComplete || judge !== keyGroup[0].judge);
    if (keyGroup.length === 1 || !isComparable) continue;
    for (const candidates of splitByFields(keyGroup)) {
      const fileCount = new Set(candidates.map(({ file }) => file)).size;
      const checksums = new Map<Item, number | undefined>();
      if (fileCount > 1) for (const record of candidates) checksums.set(record, (await record.getFingerprint())?.text);
      const byText = group(candidates, (record) => checksums.get(record));
      byText.delete(undefined);
      if (byText.size > 1 || fileCount < candidates.length)
        for (const { file } of candidates) filesWithReusedKeys.add(file);
      groupsByText.push(...byText.values());
    }
  }

  const matches = new Map<Item, Item>();
  for (const equalRecords of groupsByText) {
    const hasTwoJudges = equalRecords.some(({ judge }) => judge !== equalRecords[0].judge);
    const hasUniqueKey = ({ isKeyComplete, file }: Item): boolean => isKeyComplete && !filesWithReusedKeys.has(file);
    if (!hasTwoJudges && !equalRecords.some(hasUniqueKey)) continue;
    const runs: { first: Item; files: Set<string> }[] = [];
    for (const record of equalRecords) {
      const run = runs.find(
        ({ first, files }) =>
          !files.has(record.file) &&
          (hasUniqueKey(first) || hasUniqueKey(record) || !isSameModel(first.judge, record.judge)),
      );
      if (run) matches.set(record, run.first);
      if (run) run.files.add(record.file);
      else runs.push({ first: record, files: new Set([record.file]) });
    }
  }
  return matches;
}

export function formatEqualRecordsNote(recordCount: number): string {
  return (
    `${formatPlural(recordCount, "record equals", "records equal")} one in another file, with no id or epoch to show ` +
    "that they are one run, so each counts; if they are copies, set up `deduplicate: true`"
  );
}

/** Groups `records` by the fields that all of them have. */
function splitByFields<Item extends ContentRecord>(records: Item[]): Iterable<Item[]> {
  const fields = records.map((record) => record.getFields());
  const names = [...fields[0].keys()].filter(
    (name) => !SCORING_FIELD_PATTERN.test(name) && fields.every((values) => values.has(name)),
  );
  return group(records, (_, index) => names.map((name) => fields[index].get(name)).join("\0")).values();
}

/** A study keeps a record's own id in `sample`, which otherwise repeats the name of its scenario. */
export function hasOwnId(sample: Value, scenario: Value): boolean {
  return sample !== null && !`/${scenario}`.endsWith(`/${sample}`);
}
