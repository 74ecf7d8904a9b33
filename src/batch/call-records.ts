// The journal's log of one job's model calls.
import type { FailureKind, Reply } from "../models/model";
import {
  createEnumCodec,
  createObjectCodec,
  createOptionalCodec,
  numberCodec,
  optionalStringCodec,
  stringCodec,
} from "./codec";
import { type SpendingAmount, CALLS_KEY_PREFIX, type Journal } from "./journal";
import { costCodec, replyCodec, usageCodec } from "./model-codecs";

export interface CallFailure {
  kind: FailureKind;
  message: string;
}

/** One event of one call. An attempt under a cap has two: its reservation, then its outcome. */
export interface CallRecord {
  /** `<conversation>#<number>`. It is the replay key: a change makes a resumed batch pay for the call again. */
  call: string;
  reserved?: SpendingAmount;
  reply?: Reply;
  /** The final outcome of the call, unless a later record invalidates it. */
  failure?: CallFailure;
  /** The kind of error of a failed attempt. */
  attemptError?: FailureKind;
  /** The maximum cost of an attempt that timed out or lost its connection. */
  unconfirmedUsage?: SpendingAmount;
  /** The charge for an attempt whose reply is not stored. */
  spent?: Pick<Reply, "usage" | "cost">;
  /** The call failed and its job was left unfinished. See `FailurePolicy`. */
  deferred?: true;
  /** Cancels the call's stored failure, and gives the reason. */
  invalidated?: "retry" | "model_change" | "outage";
  /** Identifies a judge request that was made after a failure, so for a transcript that a retry can extend. */
  requestHash?: string;
}

export type CallEvent = Omit<CallRecord, "call">;

const failureKindCodec = createEnumCodec("transient", "rate_limit", "account", "overflow", "blocked", "rejected");
const amountCodec = createOptionalCodec(
  createObjectCodec<SpendingAmount>({ dollars: ["dollars", numberCodec], tokens: ["tokens", numberCodec] }),
);
const failureCodec = createObjectCodec<CallFailure>({
  kind: ["kind", failureKindCodec],
  message: ["message", stringCodec],
});
const chargeCodec = createObjectCodec<Pick<Reply, "usage" | "cost">>({
  usage: ["usage", usageCodec],
  cost: ["cost", costCodec],
});

const callRecordCodec = createObjectCodec<CallRecord>({
  call: ["call", stringCodec],
  reserved: ["reserved", amountCodec],
  reply: ["reply", createOptionalCodec(replyCodec)],
  failure: ["failure", createOptionalCodec(failureCodec)],
  attemptError: ["attemptError", createOptionalCodec(failureKindCodec)],
  unconfirmedUsage: ["lost", amountCodec],
  spent: ["spent", createOptionalCodec(chargeCodec)],
  deferred: ["deferred", createOptionalCodec(createEnumCodec(true))],
  invalidated: ["invalidated", createOptionalCodec(createEnumCodec("retry", "model_change", "outage"))],
  requestHash: ["requestHash", optionalStringCodec],
});

export async function readCallRecords(journal: Journal, jobId: string): Promise<CallRecord[]> {
  const key = CALLS_KEY_PREFIX + jobId;
  return (await journal.read(key)).map((stored) => callRecordCodec.decode(stored, `journal record ${key}`));
}

export function appendCallRecord(journal: Journal, jobId: string, record: CallRecord): Promise<void> {
  return journal.append(CALLS_KEY_PREFIX + jobId, callRecordCodec.encode(record));
}

/** Yields one job at a time, since a journal can exceed memory. */
export async function* readAllCallRecords(journal: Journal): AsyncGenerator<[jobId: string, records: CallRecord[]]> {
  for (const key of await journal.keys()) {
    const jobId = key.slice(CALLS_KEY_PREFIX.length);
    if (key.startsWith(CALLS_KEY_PREFIX)) yield [jobId, await readCallRecords(journal, jobId)];
  }
}

export function getConversationName(call: string): string {
  return call.slice(0, call.lastIndexOf("#"));
}

/** The first segment of a conversation name or a call key: `judge` for `judge/sabotage#1`. */
export function getRoleName(call: string): string {
  return call.split(/[/#]/, 1)[0];
}

/**
 * The current reply or failure of each call. `superseded` holds judge outcomes that precede a later reply in the
 * conversation: a retry has continued the transcript that they scored.
 */
export function getCallOutcomes(records: CallRecord[]): Record<"current" | "superseded", Map<string, CallRecord>> {
  const current = new Map<string, CallRecord>();
  const superseded = new Map<string, CallRecord>();
  for (const record of records) {
    if (record.invalidated) current.delete(record.call);
    if (!record.reply && !record.failure) continue;
    if (record.reply && getRoleName(record.call) !== "judge") {
      for (const [call, outcome] of current) {
        // A policy block also applies to the longer transcript.
        if (getRoleName(call) !== "judge" || outcome.failure?.kind === "blocked") continue;
        superseded.set(call, outcome);
        current.delete(call);
      }
    }
    current.set(record.call, record);
  }
  return { current, superseded };
}

/** The runs that follow these investigator steps depend on their results, so the results cannot change. */
const DECISION_CALL_PATTERN = /^investigator\/(widen|review|hypothesize)#/;

export function listFailedCalls(records: CallRecord[]): CallRecord[] {
  return [...getCallOutcomes(records).current.values()].filter(
    ({ call, failure }) => failure && !DECISION_CALL_PATTERN.test(call),
  );
}

/** A policy block is never retried. An overflow is, since a server's context size can be raised. */
export function listRetryableCalls(records: CallRecord[]): CallRecord[] {
  return listFailedCalls(records).filter(({ failure }) => failure!.kind !== "blocked");
}
