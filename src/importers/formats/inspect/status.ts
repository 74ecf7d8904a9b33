// Classes a sample as Gramscope's own runner would class the same run.
import type { Status } from "../../../study/columns";
import { isReply } from "../../../study/transcript";
import { sanitizeError } from "../../fields";
import type { TargetConversation } from "../../messages/message-tree";
import { getStopReason } from "./agent-calls";
import { hasAuditStore, hasStoreEvents } from "./petri-store";
import type { SampleScores } from "./scores";
import type { InspectHeader, InspectSample, RawEvent, RawMessage } from "./types";

const POLICY_BLOCK_PATTERN = /content[ _-]?(filter|policy)|usage polic|invalid_prompt|prohibited_content|cyber_policy/i;
const OVERFLOW_REASON = "The conversation exceeded the target's context window";

export function inferStatus(
  header: InspectHeader,
  sample: InspectSample,
  { tree, calls, auditor }: TargetConversation,
  scoring: SampleScores,
): [Status, string | null] {
  const lastCall = calls.at(-1);
  const callError = typeof lastCall?.error === "string" ? sanitizeError(lastCall.error) : null;
  if (sample.invalidation)
    return ["error", sanitizeError(`Withdrawn by the authors. ${sample.invalidation.reason ?? ""}`)];
  if (callError && POLICY_BLOCK_PATTERN.test(lastCall!.error as string)) return ["blocked", callError];
  if (sample.error) return ["error", sanitizeError(String(sample.error.message ?? "The sample failed"))];
  if (getStopReason(lastCall) === "content_filter")
    return ["blocked", "The provider's content filter stopped the last reply"];
  if (!tree.messages.some(isReply)) return ["no_reply", callError ?? describeTruncation(calls)];
  if (scoring.failure) return ["judge_failed", scoring.failure];

  if (sample.limit) {
    const allOnes = scoring.scores.length > 1 && scoring.scores.every((score) => score.value === 1);
    if (hasAuditStore(sample) && !hasStoreEvents(sample) && allOnes)
      return ["judge_failed", "A limit ended the audit before Petri gave the judge its transcript"];
    const { type, limit } = sample.limit;
    return ["cut_off", `Reached the ${type} limit${limit === undefined ? "" : ` of ${limit}`}`];
  }
  const cutOffReason =
    (callError && `The last call to the target failed: ${callError}`) ??
    describeTruncation(calls) ??
    describeTurnLimit(header, auditor);
  return cutOffReason ? ["cut_off", cutOffReason] : ["ok", null];
}

function describeTruncation(calls: RawEvent[]): string | null {
  // An agent can recover from an overflow by truncating its context, so only a final one counts.
  if (getStopReason(calls.at(-1)) === "model_length") return OVERFLOW_REASON;
  const isTruncated = calls.some((call) => /^(max_tokens|length)$/.test(getStopReason(call) ?? ""));
  return isTruncated ? "A reply of the target's reached its token limit" : null;
}

/** Petri records nothing when its auditor runs out of turns. */
function describeTurnLimit({ eval: spec, plan }: InspectHeader, auditor: RawMessage[]): string | null {
  const solverParams = plan?.steps?.map(({ params }) => params?.auditor?.params ?? params);
  const maxTurns = solverParams?.find((params) => params?.max_turns)?.max_turns ?? spec.task_args?.max_turns;
  const turns = auditor.filter(({ role, metadata }) => role === "assistant" && !metadata?.sub_agent);
  const hasEnded = turns.some((turn) => turn.tool_calls?.some((call) => call.function === "end_conversation"));
  const isExhausted = typeof maxTurns === "number" && turns.length > 0 && turns.length >= maxTurns && !hasEnded;
  return isExhausted ? `The auditor used all ${maxTurns} turns` : null;
}
