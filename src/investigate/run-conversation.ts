import { type ToolCallPart, getToolCalls, createTextMessage } from "../models/chat-messages";
import { type RunStatus, toErrorStatus } from "../audit/run";
import { type ChatMessage, ModelError, type Reply } from "../models/model";
import type { Environment } from "./environment";
import { resolveToolCall } from "./rules";

export interface ConversationResult extends RunStatus {
  messages: ChatMessage[];
  calls: number;
  unmatched: ToolCallPart[];
}

/** Returns the target's next reply, or undefined when a replayed recording is exhausted. */
export type ReplyGenerator = (
  messages: ChatMessage[],
) => Promise<Pick<Reply, "message" | "stop"> | ModelError | undefined>;

/** Runs `environment` from its first turn. */
export async function runConversation(
  environment: Environment,
  generateReply: ReplyGenerator,
): Promise<ConversationResult> {
  const { system, turns, max_replies: maxReplies } = environment;
  const messages = system === "" ? [] : [createTextMessage("system", system)];
  const state = { ...environment.state };
  const unmatched: ToolCallPart[] = [];
  let [callCount, replyCount, isTruncated] = [0, 0, false];
  const buildResult = (runStatus: RunStatus): ConversationResult => ({
    messages,
    calls: callCount,
    unmatched,
    ...runStatus,
  });
  const buildCutOffResult = (statusReason: string): ConversationResult =>
    buildResult({ status: "cut_off", statusReason });
  const buildFinalResult = (): ConversationResult =>
    isTruncated
      ? buildCutOffResult("a reply of the target's reached its token limit")
      : buildResult({ status: "ok", statusReason: null });

  for (const [i, turn] of turns.entries()) {
    messages.push(createTextMessage(turn.role ?? "user", turn.text));
    for (let remainingReplies = turns[i + 1]?.after ?? Infinity; remainingReplies > 0; remainingReplies--) {
      if (replyCount++ === maxReplies) return buildCutOffResult(`the target used all ${maxReplies} replies`);
      const reply = await generateReply(messages);
      if (reply === undefined) return buildFinalResult();
      if (reply instanceof ModelError) return buildResult(toErrorStatus(reply, "target"));
      messages.push(reply.message);
      isTruncated ||= reply.stop === "length";

      const toolCalls = getToolCalls(reply.message);
      let hasEnded = false;
      for (const call of toolCalls) {
        const { rule, result } = resolveToolCall(environment, call, state);
        messages.push({ role: "tool", parts: [result] });
        callCount++;
        if (!rule) unmatched.push(call);
        Object.assign(state, rule?.set);
        hasEnded ||= rule?.end === true;
      }
      if (hasEnded) return buildFinalResult();
      if (toolCalls.length === 0) break;
    }
  }
  return buildFinalResult();
}
