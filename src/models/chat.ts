import {
  type AssistantMessage,
  type Completion,
  type OpenRouterUsage,
  addProviderFields,
  extractReasoning,
  buildProviderSettings,
  toContentText,
} from "./chat-dialects";
import { createChatAccumulator } from "./chat-stream";
import type { ConversationTurn } from "./conversation";
import type { Endpoint } from "./endpoint";
import { POLICY_BLOCK_MESSAGE, quoteProviderMessage } from "./provider-errors";
import { ModelError } from "./model";
import {
  REDACTED_REASONING_PART,
  type ReportedUsage,
  STREAM_REJECTION_PATTERN,
  type ProtocolAdapter,
  parseFinishReason,
  toTextParts,
} from "./protocol";

function toChatMessage(turn: ConversationTurn, endpoint: Endpoint): object {
  if (turn.role === "user") return { role: "user", content: turn.text };
  if (turn.role === "tool") return { role: "tool", tool_call_id: turn.id, content: turn.text };
  const calls = turn.calls.map(({ id, name, arguments: input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = (turn.replay?.native as AssistantMessage) ?? {
    role: "assistant",
    content: turn.text,
    tool_calls: calls,
  };
  const hasCalls = calls.length > 0;
  // Providers reject an empty `tool_calls`, and a message with neither calls nor text.
  const content = message.content || (hasCalls ? null : "(empty)");
  return addProviderFields(
    { ...message, content, tool_calls: hasCalls ? message.tool_calls : undefined },
    turn.reasoning,
    endpoint,
  );
}

/** With the user's own upstream key (BYOK), `cost` is only OpenRouter's fee. Otherwise it includes the upstream cost. */
function getOpenRouterCharge({ cost, is_byok, cost_details }: OpenRouterUsage): Pick<ReportedUsage, "cost" | "fee"> {
  if (!is_byok) return { cost };
  const upstreamCost = cost_details?.upstream_inference_cost;
  return upstreamCost ? { cost: (cost ?? 0) + upstreamCost } : { fee: cost };
}

export const adapter: ProtocolAdapter<Completion> = {
  path: "/chat/completions",
  optionalSettings: {
    // OpenAI's reasoning models, behind a gateway, accept only `max_completion_tokens`; Ollama only `max_tokens`.
    max_tokens: /^400 .*max_tokens.*max_completion_tokens/,
    stream_options: /^4(00|22) .*(stream_options|include_usage)/,
    stream: STREAM_REJECTION_PATTERN,
  },

  buildRequest(endpoint, { system, turns, tools, maxTokens }, rejectedSettings) {
    const stream = !rejectedSettings.has("stream");
    return {
      model: endpoint.model,
      messages: [
        ...(system ? [{ role: "system", content: system }] : []),
        ...turns.map((turn) => toChatMessage(turn, endpoint)),
      ],
      tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
      [rejectedSettings.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxTokens,
      stream: stream || undefined,
      stream_options: stream && !rejectedSettings.has("stream_options") ? { include_usage: true } : undefined,
      ...buildProviderSettings(endpoint, maxTokens),
    };
  },

  createAccumulator: createChatAccumulator,

  getUsage({ usage }, { provider }) {
    if (typeof usage?.prompt_tokens !== "number") return undefined;
    const { prompt_tokens: input, prompt_tokens_details: details } = usage;
    const completionTokens = usage.completion_tokens ?? 0;
    // Gemini counts its thinking in the total alone.
    const output = Math.max(completionTokens, (usage.total_tokens ?? 0) - input);
    return {
      input,
      output,
      cacheRead: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
      cacheWrite: details?.cache_write_tokens ?? 0,
      reasoning: usage.completion_tokens_details?.reasoning_tokens ?? output - completionTokens,
      // OpenRouter can also be reached as a `local` server.
      ...((provider === "openrouter" || "is_byok" in usage) && getOpenRouterCharge(usage)),
    };
  },

  parseReply(body, endpoint, parseCall) {
    const { providerLabel, provider } = endpoint;
    const { message: responseMessage, finish_reason } = body.choices?.[0] ?? {};
    const finishReason = finish_reason ?? "";
    if (responseMessage?.refusal || /content_filter|refusal|safety|prohibited/i.test(finishReason)) {
      throw new ModelError(
        "blocked",
        `${providerLabel} ${POLICY_BLOCK_MESSAGE}${quoteProviderMessage(responseMessage?.refusal ?? "")}`,
      );
    }
    if (/MALFORMED/i.test(finishReason))
      throw new ModelError("transient", `${providerLabel} could not read the model's tool call.`);
    if ((!responseMessage && !finishReason) || /error|insufficient_system_resource/.test(finishReason)) {
      throw new ModelError("transient", `${providerLabel} did not finish its reply.`);
    }

    const message: AssistantMessage = {
      ...responseMessage,
      role: "assistant",
      content: toContentText(responseMessage?.content),
    };
    const { parts: reasoning, text } = extractReasoning(message, endpoint);
    if (reasoning.length === 0 && adapter.getUsage(body, endpoint)?.reasoning) reasoning.push(REDACTED_REASONING_PART);
    const calls = (message.tool_calls ?? []).map(({ id, function: functionCall, extra_content }) => {
      const { part, sent } = parseCall(id, functionCall?.name, functionCall?.arguments);
      return {
        part,
        native: {
          id: sent.id,
          type: "function",
          function: { name: sent.name, arguments: sent.arguments },
          extra_content,
        },
      };
    });
    const native: AssistantMessage = {
      role: "assistant",
      // Gemini's reasoning is replayed through its signatures, so the summary is omitted.
      content: provider === "google" ? text : message.content,
      tool_calls: calls.map((call) => call.native),
      reasoning: message.reasoning ?? undefined,
      reasoning_content: message.reasoning_content ?? undefined,
      reasoning_details: message.reasoning_details ?? undefined,
      extra_content: message.extra_content,
    };
    const parts = [...reasoning, ...toTextParts(text), ...calls.map((call) => call.part)];
    return { parts, native, ...parseFinishReason(finishReason) };
  },
};
