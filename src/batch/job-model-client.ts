// Replays a job's calls from its stored records, and sends only those that have no stored outcome.
import type { ModelConfig } from "../models/model-config";
import { ModelError, type ModelRequest, type Reply } from "../models/model";
import { computeSha256 } from "../util/hash";
import { type CallEvent, type CallRecord, getConversationName, getCallOutcomes, getRoleName } from "./call-records";

export type JobRequest = Omit<ModelRequest, "conversation">;
export type UsageByConversation = Record<string, { input: number; output: number; cost: number | null }>;

export interface CallHistory {
  /** The replies that the job has used, in order, by conversation. */
  replies: Record<string, Reply[]>;
  /** The failures that the user has retried. */
  retries: { call: string; error: string }[];
  failedAttemptCount: number;
}

/** A job's access to models. */
export interface JobModelClient {
  /**
   * `conversation` is a name within the job, such as "target". Its calls must be sequential; different conversations
   * may overlap. Returns a final failure. Anything that it throws must not be caught.
   */
  generate(conversation: string, model: ModelConfig, request: JobRequest): Promise<Reply | ModelError>;
  /**
   * Stores a retryable failure for a conversation whose replies are unusable. Returns false if the user has since
   * retried it, in which case the job must continue the conversation.
   */
  failConversation(conversation: string, message: string): Promise<boolean>;
  /** The job's usage so far, including earlier resumes and retries. */
  getUsage(): UsageByConversation;
  getHistory(): CallHistory;
  /** Receives a run whose conversation has ended, before it is judged. */
  onUnjudgedRun?(run: unknown): void;
}

export interface CallTransport {
  /** Makes a call that has no stored outcome, and stores the outcome through `appendEvent`. */
  send(
    conversation: string,
    model: ModelConfig,
    request: JobRequest,
    appendEvent: (event: CallEvent) => Promise<void>,
  ): Promise<Reply | ModelError>;
  appendRecord(record: CallRecord): Promise<void>;
  onReply?(conversation: string, messages: JobRequest["messages"]): void;
}

/** Sorts by key, so that the arrival order of concurrent replies does not affect a study's hash. */
function sortByKey<T>(entries: Iterable<[string, T]>): [string, T][] {
  return [...entries].sort(([a], [b]) => Number(a > b) - Number(a < b));
}

/** `records` are the job's stored records. New ones are appended to the array. */
export function createJobModelClient(records: CallRecord[], transport: CallTransport): JobModelClient {
  const callCounts = new Map<string, number>();
  const replies = new Map<string, Reply[]>();
  const appendRecord = (record: CallRecord): Promise<void> => {
    records.push(record);
    return transport.appendRecord(record);
  };

  async function resolveCall(
    conversation: string,
    call: string,
    model: ModelConfig,
    request: JobRequest,
  ): Promise<Reply | ModelError> {
    const { current, superseded } = getCallOutcomes(records);
    // Only a job with a failure can be retried, so no other needs the hash.
    const needsHash = getRoleName(call) === "judge" && records.some(({ failure }) => failure);
    const requestHash = needsHash ? computeSha256(JSON.stringify(request.messages)).slice(0, 16) : undefined;
    const previous = superseded.get(call);
    const stored =
      current.get(call) ?? (previous?.reply && previous.requestHash === requestHash ? previous : undefined);
    if (stored) return stored.reply ?? new ModelError(stored.failure!.kind, stored.failure!.message);
    return transport.send(conversation, model, request, (event) =>
      appendRecord({ call, ...event, ...(event.reply && { requestHash }) }),
    );
  }

  return {
    async generate(conversation, model, request) {
      const callNumber = (callCounts.get(conversation) ?? 0) + 1;
      callCounts.set(conversation, callNumber);
      // Copied, because the job keeps appending to its array.
      const messages = [...request.messages];
      const outcome = await resolveCall(conversation, `${conversation}#${callNumber}`, model, { ...request, messages });
      if (outcome instanceof ModelError) return outcome;
      replies.set(conversation, [...(replies.get(conversation) ?? []), outcome]);
      transport.onReply?.(conversation, [...messages, outcome.message]);
      return outcome;
    },

    async failConversation(conversation, message) {
      const call = `${conversation}#${callCounts.get(conversation)}-unusable`;
      if (records.some((record) => record.call === call && record.invalidated)) return false;
      if (!getCallOutcomes(records).current.has(call))
        await appendRecord({ call, failure: { kind: "rejected", message } });
      return true;
    },

    getUsage() {
      const usage: UsageByConversation = {};
      for (const [call, { reply, spent = reply }] of sortByKey(records.map((record) => [record.call, record]))) {
        if (!spent) continue;
        const total = (usage[getConversationName(call)] ??= { input: 0, output: 0, cost: 0 });
        total.input += spent.usage.input;
        total.output += spent.usage.output;
        total.cost = total.cost === null || spent.cost === null ? null : total.cost + spent.cost;
      }
      return usage;
    },

    getHistory() {
      const errorByCall = new Map<string, string>();
      const retries: CallHistory["retries"] = [];
      for (const { call, failure, invalidated } of records) {
        if (failure) errorByCall.set(call, failure.message);
        if (invalidated === "retry") retries.push({ call, error: errorByCall.get(call)! });
      }
      const failedAttemptCount = records.filter(({ attemptError }) => attemptError).length;
      return { replies: Object.fromEntries(sortByKey(replies)), retries, failedAttemptCount };
    },
  };
}
