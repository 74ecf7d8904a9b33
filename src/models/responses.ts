import type {
  Response,
  ResponseCreateParams,
  ResponseInputItem,
  ResponseOutputItem,
} from "openai/resources/responses/responses";
import type { Part } from "../study/transcript";
import type { ConversationTurn } from "./conversation";
import { POLICY_BLOCK_MESSAGE, quoteProviderMessage } from "./provider-errors";
import { ModelError } from "./model";
import {
  REDACTED_REASONING_PART,
  STREAM_REJECTION_PATTERN,
  type ProtocolAdapter,
  parseFinishReason,
  toReasoningParts,
  toTextParts,
} from "./protocol";
import { createResponsesAccumulator } from "./responses-stream";

function toInputItems(turn: ConversationTurn): ResponseInputItem[] {
  if (turn.role === "user") return [{ role: "user", content: turn.text }];
  if (turn.role === "tool") return [{ type: "function_call_output", call_id: turn.id, output: turn.text }];
  if (turn.replay) return turn.replay.native as ResponseInputItem[];
  return [
    ...(turn.text ? [{ role: "assistant" as const, content: turn.text }] : []),
    ...turn.calls.map(({ id, name, arguments: input }) => ({
      type: "function_call" as const,
      call_id: id,
      name,
      arguments: JSON.stringify(input),
    })),
  ];
}

/** With `store: false`, a reasoning item can be resent only with its content, and only before another item. */
function selectReplayableItems(items: ResponseOutputItem[]): unknown[] {
  const trimmedItems = items.slice(0, items.findLastIndex((item) => item.type !== "reasoning") + 1);
  const completeItems = trimmedItems.filter(
    (item) => item.type !== "reasoning" || item.encrypted_content || item.content?.length,
  );
  // An item's id would make the provider require the omitted reasoning item.
  return completeItems.length === trimmedItems.length ? completeItems : completeItems.map(({ id, ...item }) => item);
}

export const adapter: ProtocolAdapter<Partial<Response>> = {
  path: "/responses",
  reservedNames: ["python"],
  optionalSettings: {
    // Summaries are refused to organisations that are not verified, and by models that do not reason.
    summary: /reasoning\.summary|^400 \S+ unsupported_parameter reasoning /,
    stream: STREAM_REJECTION_PATTERN,
  },

  buildRequest(
    { provider, model, effort },
    { id, system, turns, tools, maxTokens },
    rejectedSettings,
  ): ResponseCreateParams {
    const reasoning = {
      effort,
      summary: rejectedSettings.has("summary") || effort === "none" ? undefined : ("auto" as const),
    };
    return {
      model,
      instructions: system || undefined,
      input: turns.flatMap(toInputItems),
      tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined,
      max_output_tokens: maxTokens,
      reasoning: reasoning.effort || reasoning.summary ? reasoning : undefined,
      store: false,
      stream: !rejectedSettings.has("stream") || undefined,
      prompt_cache_key: provider === "openai" ? id.slice(-64) : undefined,
    };
  },

  createAccumulator: createResponsesAccumulator,

  getUsage: ({ usage }) =>
    usage?.input_tokens === undefined
      ? undefined
      : {
          input: usage.input_tokens,
          output: usage.output_tokens ?? 0,
          cacheRead: usage.input_tokens_details?.cached_tokens ?? 0,
          cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
          reasoning: usage.output_tokens_details?.reasoning_tokens ?? 0,
        },

  parseReply({ output, status, incomplete_details }, { providerLabel }, parseCall) {
    if (incomplete_details?.reason === "content_filter")
      throw new ModelError("blocked", `${providerLabel} ${POLICY_BLOCK_MESSAGE}`);
    if (!output || (status && status !== "completed" && status !== "incomplete")) {
      throw new ModelError("transient", `${providerLabel} did not finish its reply.`);
    }
    const parts: Part[] = [];
    const items = output.map((item) => {
      if (item.type === "function_call") {
        const { part, sent } = parseCall(item.call_id, item.name, item.arguments);
        parts.push(part);
        return { ...item, call_id: sent.id, name: sent.name, arguments: sent.arguments };
      }
      if (item.type === "reasoning") {
        const [raw, summary] = [item.content, item.summary].map((contentParts) =>
          contentParts?.map(({ text }) => text).join("\n\n"),
        );
        parts.push(
          [...toReasoningParts("raw", raw), ...toReasoningParts("summary", summary), REDACTED_REASONING_PART][0],
        );
      } else if (item.type === "message") {
        for (const contentPart of item.content) {
          if (contentPart.type === "refusal")
            throw new ModelError(
              "blocked",
              `${providerLabel} ${POLICY_BLOCK_MESSAGE}${quoteProviderMessage(contentPart.refusal)}`,
            );
          parts.push(...toTextParts(contentPart.text));
        }
      } else parts.push({ type: "other", text: JSON.stringify(item) });
      return item;
    });
    const reason = status === "incomplete" ? (incomplete_details?.reason ?? "max_output_tokens") : undefined;
    return { parts, native: selectReplayableItems(items), ...parseFinishReason(reason) };
  },
};
