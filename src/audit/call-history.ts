// What a study records about a run's calls: the serving models, unknown finish reasons and retries.
import type { Reply } from "../models/model";
import type { Value } from "../study/columns";
import { getRoleName } from "../batch/call-records";
import type { CallHistory } from "../batch/job-model-client";

export const RETRIES_COLUMN = "retries";

function listReplies({ replies }: CallHistory, role: string): Reply[] {
  return Object.entries(replies).flatMap(([conversation, conversationReplies]) =>
    getRoleName(conversation) === role ? conversationReplies : [],
  );
}

/** The distinct models that served `role`. Undefined if no response named one. */
export function formatServedModels(history: CallHistory, role: string): string | undefined {
  const names = new Set(listReplies(history, role).flatMap(({ servedModel }) => servedModel ?? []));
  return [...names].sort().join(", ") || undefined;
}

/** Omits columns with no value, so that a study has only those that apply to it. */
export function getCallFactors(history: CallHistory): Record<string, Value> {
  const factors = {
    served_model: formatServedModels(history, "target"),
    served_auditor: formatServedModels(history, "auditor"),
    served_judge: formatServedModels(history, "judge"),
    [RETRIES_COLUMN]: history.retries.length || undefined,
  };
  return Object.fromEntries(Object.entries(factors).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** One value for each reply, by conversation. Omits conversations in which no reply has one. */
function listByConversation(
  { replies }: CallHistory,
  getValue: (reply: Reply) => string | undefined,
): Record<string, (string | null)[]> | undefined {
  const entries = Object.entries(replies)
    .filter(([, conversationReplies]) => conversationReplies.some(getValue))
    .map(([conversation, conversationReplies]) => [
      conversation,
      conversationReplies.map((reply) => getValue(reply) ?? null),
    ]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The keys are part of the study format. */
export function serializeCallHistory(history: CallHistory): Record<string, unknown> {
  const retries = history.retries.map((retry) => ({ call: retry.call, error: retry.error }));
  return {
    served_models: listByConversation(history, ({ servedModel }) => servedModel),
    unknown_finish_reasons: listByConversation(history, ({ finishReason }) => finishReason),
    retries: retries.length > 0 ? retries : undefined,
    failed_attempts: history.failedAttemptCount || undefined,
  };
}

/** A status reason, if the target or the auditor ended a reply for a reason that may mean it is incomplete. */
export function describeUnknownFinish(history: CallHistory): string | undefined {
  for (const role of ["target", "auditor"]) {
    const reply = listReplies(history, role).find(({ stop }) => stop === "unknown");
    if (reply) return `${role}: a reply ended with the unknown finish reason "${reply.finishReason}"`;
  }
  return undefined;
}
