// A message recurs in a sample: as a reply, in each later input, and in `messages`. Harnesses edit the copies.
import type { AttachmentResolver } from "../../messages/messages";
import type { AgentCall } from "./agent-calls";
import type { RawCall, RawMessage, RawPart } from "./types";

/** Shorter tool call ids, such as "call_0", repeat from turn to turn. */
const MIN_UNIQUE_CALL_ID_LENGTH = 16;

export class MessageMatcher {
  private readonly keyCache = new WeakMap<RawMessage, string[]>();

  constructor(private readonly resolve: AttachmentResolver) {}

  /** Two messages that share a key are copies of one message. The last key is the content, and the others are ids. */
  getKeys(message: RawMessage): string[] {
    if (!this.keyCache.has(message)) {
      const role = message.role === "user" || message.role === "system" || message.role === "tool" ? message.role : "";
      const toolCalls = message.tool_calls ?? [];
      const callId = message.tool_call_id ?? toolCalls[0]?.id;
      const callContent = toolCalls.map((call) => this.resolve([call.function, call.arguments]));
      this.keyCache.set(message, [
        ...(message.id ? [`id ${message.id}`] : []),
        ...(typeof callId === "string" && callId.length >= MIN_UNIQUE_CALL_ID_LENGTH ? [`call ${role} ${callId}`] : []),
        JSON.stringify([role, message.tool_call_id, callContent]) + this.getText(message),
      ]);
    }
    return this.keyCache.get(message)!;
  }

  /** The index of the last copy of `message` in `messages`, or -1. */
  findLastCopy(messages: RawMessage[], message: RawMessage): number {
    const indexById = message.id ? messages.findLastIndex(({ id }) => id === message.id) : -1;
    if (indexById >= 0) return indexById;
    const keys = this.getKeys(message);
    return messages.findLastIndex((other) => this.getKeys(other).some((key) => keys.includes(key)));
  }

  /** Pairs each call with the message in `finalMessages` that is its reply. No message is paired twice. */
  matchReplies(calls: AgentCall[], finalMessages: RawMessage[]): Map<AgentCall, RawMessage> {
    const matches = new Map<AgentCall, RawMessage>();
    const unmatched = new Set(finalMessages.filter(({ role }) => role === "assistant"));
    const matchRemaining = (findMatch: (reply: RawMessage) => RawMessage | undefined): void => {
      // Backwards, since `finalMessages` may hold only the end of the conversation.
      for (const call of calls.toReversed()) {
        const match = call.reply && unmatched.size > 0 && !matches.has(call) && findMatch(call.reply);
        if (match && unmatched.delete(match)) matches.set(call, match);
      }
    };
    const messagesById = new Map([...unmatched].map((message) => [message.id, message]));
    matchRemaining(({ id }) => (id ? messagesById.get(id) : undefined));
    matchRemaining((reply) => {
      const candidates = [...unmatched];
      return candidates[this.findLastCopy(candidates, reply)];
    });
    matchRemaining((reply) => [...unmatched].findLast((message) => this.isSubmittedAnswer(reply, message)));
    return matches;
  }

  getText({ content }: RawMessage): string {
    const texts = Array.isArray(content) ? content.map((part) => (part?.type === "text" ? part.text : "")) : [content];
    return this.resolve(texts).join("").trim();
  }

  /** Inspect's `react` agent replaces the call that submits an answer with the answer's text, under a new id. */
  private isSubmittedAnswer(reply: RawMessage, message: RawMessage): boolean {
    const removedCalls = listRemovedCalls(reply, message);
    const values = removedCalls.flatMap((call) => Object.values(this.resolve(call.arguments) ?? {}));
    const text = this.getText(message);
    return (
      removedCalls.length === 1 &&
      values.length === 1 &&
      (message.tool_calls?.length ?? 0) === reply.tool_calls!.length - 1 &&
      text.startsWith(this.getText(reply)) &&
      text.endsWith(String(values[0]).trim())
    );
  }
}

export function listRemovedCalls(reply: RawMessage, copy: RawMessage): RawCall[] {
  return (reply.tool_calls ?? []).filter((call) => !copy.tool_calls?.some(({ id }) => id === call.id));
}

/** `copy` with the role and reasoning of `reply`. `react` deletes the reasoning that precedes a submitted answer. */
export function restoreReply(reply: RawMessage, copy: RawMessage): RawMessage {
  if (reply.role === copy.role && !Array.isArray(reply.content)) return copy;
  const listParts = ({ content }: RawMessage): RawPart[] =>
    Array.isArray(content) ? content : [{ type: "text", text: content ?? "" }];
  const isReasoning = (part: RawPart): boolean => part?.type === "reasoning";
  const reasoning = listParts(reply).filter(isReasoning);
  const otherParts = listParts(copy).filter((part) => !isReasoning(part));
  const hasLostReasoning = listParts(copy).length - otherParts.length < reasoning.length;
  return {
    ...copy,
    role: reply.role ?? copy.role,
    ...(hasLostReasoning && { content: [...reasoning, ...otherParts] }),
  };
}
