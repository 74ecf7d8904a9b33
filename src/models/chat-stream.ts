// The SDK's accumulator is unsuitable: it needs an `index` on each tool call, and overwrites non-standard fields.
import {
  type AssistantMessage,
  type ChatCall,
  type Completion,
  type ReasoningDetail,
  getReasoningTag,
  toContentText,
} from "./chat-dialects";
import { buildCallDelta, createInlineReasoningSplitter } from "./deltas";
import type { Endpoint } from "./endpoint";
import type { StreamAccumulator } from "./event-stream";
import type { DeltaListener } from "./model";
import { assignDefined } from "./protocol";

type IndexedCall = ChatCall & { index?: number | null };

interface Chunk extends Omit<Completion, "choices"> {
  choices?: {
    delta?: Omit<AssistantMessage, "tool_calls"> & { tool_calls?: IndexedCall[] | null };
    finish_reason?: string | null;
  }[];
}

function isCompleteJson(text: unknown): boolean {
  try {
    JSON.parse(String(text));
    return true;
  } catch {
    return false;
  }
}

/** The call that `fragment` continues, if any. Gemini omits `index`, and Ollama has sent 0 for every call. */
function findContinuedCall(calls: IndexedCall[], fragment: IndexedCall): IndexedCall | undefined {
  const call = calls.findLast(({ index }) => fragment.index == null || index === fragment.index);
  if (!call?.function?.name || !fragment.function?.name) return call;
  // Some servers repeat the name in every fragment, so a name alone does not begin a call.
  if (fragment.function.name !== call.function.name) return undefined;
  if (fragment.id && call.id ? fragment.id !== call.id : fragment.index == null) return undefined;
  return fragment.function.arguments && isCompleteJson(call.function.arguments) ? undefined : call;
}

function addCallFragment(calls: IndexedCall[], fragment: IndexedCall, onDelta: DeltaListener): void {
  let call = findContinuedCall(calls, fragment);
  if (!call) calls.push((call = { index: fragment.index }));
  const { name, arguments: input } = fragment.function ?? {};
  const text = typeof input === "string" ? input : input ? JSON.stringify(input) : "";
  if (name && !call.function?.name) onDelta(buildCallDelta(name));
  onDelta({ type: "call", text });
  call.id ||= fragment.id;
  call.extra_content = fragment.extra_content ?? call.extra_content;
  call.function = { name: call.function?.name || name, arguments: `${call.function?.arguments ?? ""}${text}` };
}

/** OpenRouter splits each text or summary detail into fragments. The signature comes last, and covers the whole. */
function addDetailFragment(details: ReasoningDetail[], fragment: ReasoningDetail): void {
  const last = details.at(-1);
  const field = fragment.type === "reasoning.summary" ? "summary" : "text";
  const isContinuation =
    last?.type === fragment.type &&
    /^reasoning\.(text|summary)$/.test(fragment.type) &&
    (fragment.index ?? last.index) === last.index &&
    !(last.signature && (fragment[field] || fragment.signature));
  if (!isContinuation) return void details.push({ ...fragment });
  const signature = fragment.signature || last.signature;
  assignDefined(last, { ...fragment, signature, [field]: (last[field] ?? "") + (fragment[field] ?? "") });
}

export function createChatAccumulator(
  onDelta: DeltaListener,
  endpoint: Endpoint,
): StreamAccumulator<Chunk, Completion> {
  const completion: Completion = {};
  const message: AssistantMessage = { role: "assistant", content: "" };
  const calls: IndexedCall[] = [];
  const onContent = createInlineReasoningSplitter(getReasoningTag(endpoint), onDelta);
  let finishReason: string | null | undefined;

  return {
    addEvent({ choices, model, ...fields }) {
      // Azure's first chunk has an empty model name.
      assignDefined(completion, { ...fields, model: model || undefined });
      const { delta, finish_reason } = choices?.[0] ?? {};
      finishReason = finish_reason || finishReason;
      if (!delta) return false;
      for (const field of ["reasoning", "reasoning_content", "refusal"] as const) {
        if (typeof delta[field] === "string") message[field] = (message[field] ?? "") + delta[field];
      }
      const details = delta.reasoning_details ?? [];
      for (const detail of details) addDetailFragment((message.reasoning_details ??= []), detail);
      onDelta({ type: "reasoning", text: delta.reasoning_content || delta.reasoning || "" });
      const content = toContentText(delta.content);
      message.content += content;
      onContent(content);
      for (const fragment of delta.tool_calls ?? []) addCallFragment(calls, fragment, onDelta);
      // Gemini also marks each fragment of its summary with `extra_content`, which is not part of the message.
      if (JSON.stringify(delta.extra_content)?.includes("signature")) message.extra_content = delta.extra_content;
      // Usage follows the finish reason, so only the end of the stream is terminal.
      return false;
    },
    getBody() {
      if (!finishReason) return undefined;
      return { ...completion, choices: [{ message: { ...message, tool_calls: calls }, finish_reason: finishReason }] };
    },
  };
}
