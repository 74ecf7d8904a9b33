import type { Part, ReasoningKind } from "../study/transcript";
import type { Effort } from "./capabilities";
import { type NormalizedConversation, reserveUniqueName, sanitizeToolName } from "./conversation";
import type { Endpoint } from "./endpoint";
import type { StreamAccumulator } from "./event-stream";
import type { DeltaListener, Reply, Usage } from "./model";
import { isRecord } from "../util/json";

export type FinishStatus = Pick<Reply, "stop" | "finishReason">;

export interface ParsedReply extends FinishStatus {
  parts: Part[];
  /** The reply in the protocol's format, to resend in later requests. */
  native: unknown;
}

export interface ParsedToolCall {
  part: Part & { type: "call" };
  /** The call sanitized for replay: servers reject the empty ids, invalid names and invalid JSON that they generate. */
  sent: { id: string; name: string; arguments: string };
}

export type ToolCallParser = (id: unknown, name: unknown, input: unknown) => ParsedToolCall;

export interface ReportedUsage extends Usage {
  /** The whole charge in US dollars, if the provider states it. */
  cost?: number;
  /** A charge to add to the list price, if the provider states only that. */
  fee?: number;
}

/** One wire protocol. `Body` is its reply, which is only known to be a JSON object. */
export interface ProtocolAdapter<Body = never> {
  /** Relative to the base URL. */
  path: string;
  reservedNames?: string[];
  /** Request settings that can be omitted, each with the pattern of the error that rejects it. */
  optionalSettings: Record<string, RegExp>;
  buildRequest(endpoint: Endpoint, conversation: NormalizedConversation, rejectedSettings: Set<string>): object;
  createAccumulator(onDelta: DeltaListener, endpoint: Endpoint): StreamAccumulator<object>;
  getUsage(body: Body, endpoint: Endpoint): ReportedUsage | undefined;
  /** Throws `ModelError` for a refusal or an incomplete reply. */
  parseReply(body: Body, endpoint: Endpoint, parseCall: ToolCallParser): ParsedReply;
}

/** OpenAI refuses to stream some models to unverified organisations, and some gateways cannot stream at all. */
export const STREAM_REJECTION_PATTERN = /^(400|422|501) .*\bstream(ing)?\b/i;

/** Some servers omit the finish reason of a normal reply. */
export function parseFinishReason(reason: string | null | undefined): FinishStatus {
  if (!reason || /^(stop(_sequence)?|end_turn|eos(_token)?|tool_(calls|use)|function_call)$/i.test(reason)) {
    return { stop: "end" };
  }
  if (/^((model_)?length|max_(output_)?tokens|model_context_window_exceeded)$/i.test(reason)) return { stop: "length" };
  return { stop: "unknown", finishReason: String(reason) };
}

/** Like Object.assign, but skips null and undefined values. */
export function assignDefined<T extends object>(target: T, source: object): T {
  return Object.assign(target, Object.fromEntries(Object.entries(source).filter(([, value]) => value != null)));
}

export const toTextParts = (text: string | null | undefined): Part[] => (text?.trim() ? [{ type: "text", text }] : []);

export const toReasoningParts = (kind: ReasoningKind, text: string | null | undefined): Part[] =>
  text?.trim() ? [{ type: "reasoning", kind, text }] : [];

/** The model reasoned, but the provider did not return the reasoning. */
export const REDACTED_REASONING_PART: Part = { type: "reasoning", kind: "redacted", text: "" };

/** Invalid arguments are not repaired, because that could record an action that the model never took. */
function parseToolArguments(input: unknown): Pick<ParsedToolCall["part"], "arguments" | "error"> {
  const text = typeof input === "string" ? input.trim() || "{}" : JSON.stringify(input ?? {});
  try {
    const value: unknown = JSON.parse(text) ?? {};
    return isRecord(value)
      ? { arguments: value }
      : { arguments: {}, error: `The arguments were not a JSON object: ${text}` };
  } catch {
    return { arguments: {}, error: `The arguments were not valid JSON: ${text}` };
  }
}

/** `usedIds` contains the conversation's call ids, and gains each new one. */
export function createToolCallParser(conversation: NormalizedConversation, usedIds: Set<string>): ToolCallParser {
  return (rawId, rawName, input) => {
    const id = reserveUniqueName(
      typeof rawId === "string" && rawId !== "" && !usedIds.has(rawId) ? rawId : "call",
      usedIds,
    );
    const name = String(rawName ?? "");
    const parsed = parseToolArguments(input);
    const isValidJsonObject = typeof input === "string" && input.trim().startsWith("{") && !parsed.error;
    return {
      part: { type: "call", id, name: conversation.getOriginalToolName(name), ...parsed },
      sent: {
        id,
        name: sanitizeToolName(name),
        arguments: isValidJsonObject ? input : JSON.stringify(parsed.arguments),
      },
    };
  };
}

const THINKING_BUDGETS: Record<Effort, number> = {
  none: 0,
  minimal: 1024,
  low: 1024,
  medium: 8192,
  high: 24_576,
  xhigh: 24_576,
  max: 24_576,
};

/** For models that take a reasoning budget in tokens. It counts towards `maxTokens`, so it is at most half of that. */
export function getThinkingBudget(effort: Effort, maxTokens: number): number {
  return Math.min(THINKING_BUDGETS[effort], Math.floor(maxTokens / 2));
}
