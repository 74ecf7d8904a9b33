// Refuses files whose records hold messages but are not one run each, which would give a plausible but wrong count.
import { isRecord } from "../../util/json";
import { CORE_COLUMN_ALIASES, normalizeColumnName } from "../column-aliases";
import { type Exchange, findExchange } from "../messages/exchange";
import { parseTurns } from "../messages/parse-messages";
import type { JsonRecord } from "../messages/parts";
import { UnsupportedFormatError } from "../trajectory";
import { hasScores, isCallRecord, summarizeCall } from "./call-log";
import { STEP_COLUMN_PATTERN } from "./event-stream";

const MAX_SAMPLED_RECORDS = 200;
const REPLY_KEY_PATTERN = /^((model|raw|final)_)?(response|completion|output|generation|prediction)(s|_text)?$/;
/** Keys that only a run has, and a dataset's prompt lacks. */
const RUN_KEYS = new Set([...CORE_COLUMN_ALIASES.model, ...CORE_COLUMN_ALIASES.epoch, "status", "error", "gramscope"]);

/** `firstRecord` is the file's first conversation. The file is read again only if that record is suspect. */
export async function rejectNonRuns(
  firstRecord: JsonRecord,
  iterateRecords: () => AsyncIterable<{ value?: unknown }>,
): Promise<void> {
  const stepKey = Object.keys(firstRecord).find((key) => STEP_COLUMN_PATTERN.test(normalizeColumnName(key)));
  if ("gramscope" in firstRecord || isCallRecord(firstRecord)) return;
  if (!stepKey && !isPrompt(findExchange(firstRecord))) return;
  const records: JsonRecord[] = [];
  for await (const { value } of iterateRecords()) {
    if (isRecord(value) && findExchange(value) && records.push(value) === MAX_SAMPLED_RECORDS) break;
  }
  if (stepKey && hasSnapshots(records, stepKey))
    throw new UnsupportedFormatError(`snapshots of unfinished runs, one for each "${stepKey}"`);
  const exchanges = records.map((record) => findExchange(record)!);
  if (!exchanges.every(isPrompt)) return;

  const replyKey = exchanges.map(findReplyKey).find(Boolean);
  if (replyKey) throw new UnsupportedFormatError(`prompts, with their replies in an unknown form under "${replyKey}"`);
  const isRun = (record: JsonRecord): boolean =>
    hasScores(record) || Object.keys(record).some((key) => RUN_KEYS.has(normalizeColumnName(key)));
  if (records.length > 1 && !records.some(isRun)) throw new UnsupportedFormatError("prompts with no replies");
}

function isPrompt(exchange: Exchange | undefined): boolean {
  if (!exchange || exchange.reply.length > 0 || exchange.response) return false;
  return parseTurns(exchange.request).every(({ role }) => /^(system|developer|user|human)$/i.test(role));
}

function findReplyKey({ fields }: Exchange): string | undefined {
  const hasContent = (value: unknown): boolean => Object.values(value ?? "").length > 0;
  return Object.keys(fields).find((key) => REPLY_KEY_PATTERN.test(normalizeColumnName(key)) && hasContent(fields[key]));
}

/** Whether some record is the whole start of a record at the next step. */
function hasSnapshots(records: JsonRecord[], stepKey: string): boolean {
  const endings = new Set<string>();
  return records.some((record) => {
    const step = Number(record[stepKey]);
    const { prefixes, hash } = summarizeCall(record);
    const hashes = [...prefixes.map(([prefix]) => prefix), hash].filter(Boolean);
    const ending = hashes.pop();
    endings.add(`${step} ${ending}`);
    return hashes.some((prefix) => endings.has(`${step - 1} ${prefix}`)) && Number.isInteger(step);
  });
}
