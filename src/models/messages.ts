import type {
  ContentBlockParam,
  Message,
  MessageCreateParams,
  MessageParam,
} from "@anthropic-ai/sdk/resources/messages";
import type { Part } from "../study/transcript";
import { getClaudeThinkingOffType, parseClaudeName } from "./capabilities";
import type { ConversationTurn } from "./conversation";
import type { Endpoint } from "./endpoint";
import { POLICY_BLOCK_MESSAGE, quoteProviderMessage } from "./provider-errors";
import { createMessagesAccumulator } from "./messages-stream";
import { ModelError } from "./model";
import {
  REDACTED_REASONING_PART,
  STREAM_REJECTION_PATTERN,
  type ProtocolAdapter,
  parseFinishReason,
  toReasoningParts,
  toTextParts,
  getThinkingBudget,
} from "./protocol";

const MIN_THINKING_BUDGET = 1024;

function buildThinkingSettings(
  { model, effort }: Endpoint,
  maxTokens: number,
): Pick<MessageCreateParams, "thinking" | "output_config"> {
  if (effort === "none") return { thinking: { type: getClaudeThinkingOffType(model) ?? "disabled" } };
  // An unrecognised name is assumed to be the newest model.
  const version = parseClaudeName(model)?.version ?? Infinity;
  if (version >= 4.6) {
    return {
      thinking: { type: "adaptive", display: "summarized" },
      output_config: effort && { effort: effort === "minimal" ? "low" : effort },
    };
  }
  if ((version < 3.7 && !effort) || maxTokens <= MIN_THINKING_BUDGET) return {};
  const budget = Math.max(MIN_THINKING_BUDGET, getThinkingBudget(effort ?? "medium", maxTokens));
  return { thinking: { type: "enabled", budget_tokens: budget } };
}

function toContentBlocks(turn: ConversationTurn): ContentBlockParam[] {
  if (turn.role === "user") return [{ type: "text", text: turn.text.trim() ? turn.text : "(empty)" }];
  if (turn.role === "tool") {
    const content = turn.text.trim() ? turn.text : undefined;
    return [{ type: "tool_result", tool_use_id: turn.id, content, is_error: turn.failed || undefined }];
  }
  if (turn.replay) return turn.replay.native as ContentBlockParam[];
  return [
    ...(turn.text.trim() ? [{ type: "text" as const, text: turn.text }] : []),
    ...turn.calls.map(({ id, name, arguments: input }) => ({ type: "tool_use" as const, id, name, input })),
  ];
}

/** The API rejects empty messages, and requires the results of parallel calls to be in one message. */
function toMessageParams(turns: ConversationTurn[]): MessageParam[] {
  const messages: { role: "user" | "assistant"; content: ContentBlockParam[] }[] = [];
  for (const turn of turns) {
    const role = turn.role === "assistant" ? "assistant" : "user";
    const blocks = toContentBlocks(turn);
    if (blocks.length === 0) continue;
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    messages.at(-1)!.content.push(...blocks);
  }
  return messages;
}

export const adapter: ProtocolAdapter<Partial<Message>> = {
  path: "/messages",
  optionalSettings: {
    thinking: /^400 .*(thinking\.(type|adaptive|display)|adaptive thinking|not support thinking)/i,
    cache: /^400 .*cache_control/,
    stream: STREAM_REJECTION_PATTERN,
  },

  buildRequest(endpoint, { system, turns, tools, maxTokens }, rejectedSettings): MessageCreateParams {
    return {
      model: endpoint.model,
      max_tokens: maxTokens,
      system: system.trim() ? system : undefined,
      messages: toMessageParams(turns),
      tools:
        tools.length > 0
          ? tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: { ...parameters, type: "object" } }))
          : undefined,
      stream: !rejectedSettings.has("stream") || undefined,
      cache_control: rejectedSettings.has("cache") ? undefined : { type: "ephemeral" },
      // An effort that the user chose is recorded with the results, so it is never dropped.
      ...(rejectedSettings.has("thinking") && !endpoint.effort ? {} : buildThinkingSettings(endpoint, maxTokens)),
    };
  },

  createAccumulator: createMessagesAccumulator,

  getUsage({ usage }) {
    if (usage?.input_tokens === undefined) return undefined;
    const cacheRead = usage.cache_read_input_tokens ?? 0;
    const cacheWrite = usage.cache_creation_input_tokens ?? 0;
    const reasoning = usage.output_tokens_details?.thinking_tokens ?? 0;
    return {
      input: usage.input_tokens + cacheRead + cacheWrite,
      output: usage.output_tokens ?? 0,
      cacheRead,
      cacheWrite,
      reasoning,
    };
  },

  parseReply({ content, stop_reason, stop_details }, { providerLabel, provider, model }, parseCall) {
    if (stop_reason === "refusal") {
      const category = stop_details?.category ? ` (category ${stop_details.category})` : "";
      throw new ModelError(
        "blocked",
        `${providerLabel} ${POLICY_BLOCK_MESSAGE}${category}${quoteProviderMessage(stop_details?.explanation ?? "")}`,
      );
    }
    if (!content) throw new ModelError("transient", `${providerLabel} did not finish its reply.`);
    const finish = parseFinishReason(stop_reason);
    const isTruncated = finish.stop === "length";
    const kind = provider === "anthropic" || model.includes("claude") ? "summary" : "raw";
    const parts: Part[] = [];
    const blocks = content.flatMap((block): unknown => {
      if (block.type === "tool_use") {
        const { part, sent } = parseCall(block.id, block.name, block.input);
        // A truncated call can still be valid JSON, with arguments missing.
        const inputText = typeof block.input === "string" ? block.input : sent.arguments;
        const error = `The reply reached its length limit inside these arguments: ${inputText}`;
        parts.push(isTruncated && block === content.at(-1) ? { ...part, arguments: {}, error } : part);
        return { ...block, id: sent.id, name: sent.name, input: part.arguments };
      }
      if (block.type === "text") {
        parts.push(...toTextParts(block.text));
        return block.text.trim() ? block : [];
      }
      if (block.type === "thinking") parts.push(toReasoningParts(kind, block.thinking)[0] ?? REDACTED_REASONING_PART);
      else
        parts.push(
          block.type === "redacted_thinking" ? REDACTED_REASONING_PART : { type: "other", text: JSON.stringify(block) },
        );
      return block;
    });
    // The API rejects a message that has only thinking blocks.
    const native = parts.every((part) => part.type === "reasoning") ? [] : blocks;
    return { parts, native, ...finish };
  },
};
