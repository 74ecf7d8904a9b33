import type { CompletionUsage } from "openai/resources/completions";
import type { Part } from "../study/transcript";
import type { Effort } from "./capabilities";
import type { Endpoint } from "./endpoint";
import { REDACTED_REASONING_PART, toReasoningParts, getThinkingBudget } from "./protocol";

export interface ReasoningDetail {
  type: string;
  index?: number;
  text?: string;
  summary?: string;
  signature?: string;
}

export interface ChatCall {
  id?: string | null;
  type?: string;
  function?: { name?: string; arguments?: unknown };
  extra_content?: unknown;
}

/** An assistant message, with the fields that each provider has added to OpenAI's. */
export interface AssistantMessage {
  role: "assistant";
  content?: string | null;
  refusal?: string | null;
  tool_calls?: ChatCall[] | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  extra_content?: unknown;
}

export interface OpenRouterUsage {
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null };
}

export interface Completion {
  model?: string;
  choices?: { message?: Omit<AssistantMessage, "content"> & { content?: unknown }; finish_reason?: string | null }[];
  usage?: Partial<CompletionUsage> & OpenRouterUsage & { prompt_cache_hit_tokens?: number };
}

/** Gemini's documented placeholder signature, for a tool call that it did not generate. */
const PLACEHOLDER_SIGNATURE = { google: { thought_signature: "skip_thought_signature_validator" } };
/** These models return a summary of their reasoning, through any provider. */
const SUMMARIZED_REASONING_PATTERN = /claude|gemini|^(openai\/)?(gpt-\d|o\d)/;

/** DeepSeek has only low, high and max. */
const DEEPSEEK_EFFORTS: Partial<Record<Effort, Effort>> = { minimal: "low", medium: "high", xhigh: "max" };

/** Provider-specific request fields for reasoning and caching. Gemini rejects unknown fields. */
export function buildProviderSettings({ provider, model, effort }: Endpoint, maxTokens: number): object {
  switch (provider) {
    case "google": {
      if (!effort && /^(gemma|gemini-(1|2\.0))/.test(model)) return {};
      const thinkingConfig = model.startsWith("gemini-2")
        ? { thinking_budget: effort && getThinkingBudget(effort, maxTokens) }
        : { thinking_level: effort === "none" ? "minimal" : effort };
      return {
        extra_body: {
          google: { thinking_config: { include_thoughts: thinkingConfig.thinking_budget !== 0, ...thinkingConfig } },
        },
      };
    }
    case "openrouter":
      return {
        reasoning: effort ? { effort } : { enabled: true },
        cache_control: model.startsWith("anthropic/") ? { type: "ephemeral" } : undefined,
      };
    case "deepseek":
      return effort === "none"
        ? { thinking: { type: "disabled" } }
        : { reasoning_effort: effort && (DEEPSEEK_EFFORTS[effort] ?? effort) };
    default:
      return { reasoning_effort: effort };
  }
}

/** Adds the fields that a provider requires on every assistant message, even one from another model. */
export function addProviderFields(
  message: AssistantMessage,
  reasoning: string,
  { provider, model }: Endpoint,
): AssistantMessage {
  if (provider === "deepseek" || (provider === "openrouter" && model.startsWith("deepseek/"))) {
    return { ...message, reasoning_content: message.reasoning_content ?? reasoning };
  }
  if (provider === "openrouter" && model.startsWith("google/")) {
    const details = message.reasoning_details?.filter(({ type, signature }) => type !== "reasoning.text" || signature);
    return { ...message, reasoning: undefined, reasoning_details: details };
  }
  const [first, ...rest] = message.tool_calls ?? [];
  if (provider === "google" && first && !first.extra_content && !model.startsWith("gemini-2")) {
    return { ...message, tool_calls: [{ ...first, extra_content: PLACEHOLDER_SIGNATURE }, ...rest] };
  }
  return message;
}

/** Some servers send an array of parts, where the protocol has a string. */
export function toContentText(content: unknown): string {
  if (!Array.isArray(content)) return String(content ?? "");
  return content.map((part) => (part.type === "text" ? part.text : JSON.stringify(part))).join("");
}

/** The tag that encloses reasoning inside `content`. */
export const getReasoningTag = ({ provider }: Endpoint): string => (provider === "google" ? "thought" : "think");

/** Splits leading `<tag>` sections from `content`. A truncated reply has no closing tag. */
function splitTaggedReasoning(content: string, tag: string): { reasoningTexts: string[]; text: string } {
  const leadingTagPattern = new RegExp(`^\\s*<${tag}>([^]*?)(?:</${tag}>\\s*|$)`);
  const reasoningTexts: string[] = [];
  let text = content;
  for (let match; (match = leadingTagPattern.exec(text)); text = text.slice(match[0].length))
    reasoningTexts.push(match[1].trim());
  return { reasoningTexts, text };
}

/** The reasoning in a message, wherever the provider puts it, and the text that remains. */
export function extractReasoning(message: AssistantMessage, endpoint: Endpoint): { parts: Part[]; text: string } {
  const { provider, model } = endpoint;
  const kind = SUMMARIZED_REASONING_PATTERN.test(model) ? "summary" : "raw";
  const details = message.reasoning_details ?? [];
  const detailParts = details.flatMap(({ text, summary }) => [
    ...toReasoningParts(kind, text),
    ...toReasoningParts("summary", summary),
  ]);
  const { reasoningTexts, text } = splitTaggedReasoning(message.content ?? "", getReasoningTag(endpoint));
  const parts = [
    ...(detailParts.length > 0 ? detailParts : toReasoningParts(kind, message.reasoning_content || message.reasoning)),
    ...toReasoningParts(provider === "google" ? "summary" : "inline", reasoningTexts.join("\n\n")),
  ];
  return { parts: parts.length === 0 && details.length > 0 ? [REDACTED_REASONING_PART] : parts, text };
}
