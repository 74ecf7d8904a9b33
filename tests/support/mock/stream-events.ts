// Splits a complete response body into the events that its provider streams.
import type { UntypedJson, ReceivedRequest } from "./protocol";

/** Short fragments, so that tags, JSON escapes and echoed keys span several events. */
const splitText = (text?: string | null): string[] => text?.match(/.{1,16}/gsu) ?? [];

function buildChatEvents(
  { choices: [choice], usage, timings, ...fields }: UntypedJson,
  { provider, body }: ReceivedRequest,
) {
  const { message, finish_reason } = choice;
  const textDeltas = ["reasoning", "reasoning_content", "content"].flatMap((field) =>
    splitText(message[field]).map((text) => ({ [field]: text })),
  );
  // OpenRouter sends a detail's signature after its text, in a fragment of its own.
  const detailDeltas = (message.reasoning_details ?? []).flatMap(({ text, signature, ...detail }: UntypedJson) =>
    [...splitText(text).map((text) => ({ text })), { signature }].map((fragment) => ({
      reasoning_details: [{ ...detail, ...fragment }],
    })),
  );
  const callFragments = (message.tool_calls ?? []).flatMap((call: UntypedJson, index: number) => {
    // Gemini sends each call whole, with no index.
    if (provider === "google") return call;
    return [
      { ...call, index, function: { name: call.function.name, arguments: "" } },
      ...splitText(call.function.arguments).map((text) => ({ index, function: { arguments: text } })),
    ];
  });
  const deltas = [
    { role: "assistant", content: "" },
    ...detailDeltas,
    ...textDeltas,
    ...callFragments.map((fragment: UntypedJson) => ({ tool_calls: [fragment] })),
  ];
  const buildChunk = (chunk: object) => ({ ...fields, object: "chat.completion.chunk", ...chunk });
  const hasUsage = usage && (body.stream_options?.include_usage || provider === "openrouter");
  return [
    ...deltas.map((delta) => buildChunk({ choices: [{ index: 0, delta, finish_reason: null }], usage: null })),
    buildChunk({ choices: [{ index: 0, delta: {}, finish_reason }], timings }),
    ...(hasUsage ? [buildChunk({ choices: [], usage })] : []),
    "[DONE]",
  ];
}

function buildResponsesEvents(response: UntypedJson) {
  const buildDeltas = (type: string, text?: string) =>
    splitText(text).map((delta) => ({ type: `response.${type}.delta`, delta }));
  const itemEvents = response.output.flatMap((item: UntypedJson, output_index: number) =>
    [
      { type: "response.output_item.added", item: { type: item.type, id: item.id, name: item.name } },
      ...buildDeltas("reasoning_summary_text", item.summary?.[0]?.text),
      ...buildDeltas("output_text", item.content?.[0].text),
      ...buildDeltas("function_call_arguments", item.arguments),
      { type: "response.output_item.done", item },
    ].map((event) => ({ ...event, output_index })),
  );
  return [
    { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
    ...itemEvents,
    { type: `response.${response.status}`, response },
  ];
}

function splitBlock(block: UntypedJson): { start: UntypedJson; deltas: UntypedJson[] } {
  const buildDeltas = (type: string, field: string, text: string) =>
    splitText(text).map((fragment) => ({ type, [field]: fragment }));
  if (block.type === "text")
    return { start: { ...block, text: "" }, deltas: buildDeltas("text_delta", "text", block.text) };
  if (block.type === "tool_use") {
    const json = JSON.stringify(block.input).replace(/^\{\}$/, "");
    return { start: { ...block, input: {} }, deltas: buildDeltas("input_json_delta", "partial_json", json) };
  }
  const signatureDelta = { type: "signature_delta", signature: block.signature };
  return {
    start: { ...block, thinking: "", signature: "" },
    deltas: [...buildDeltas("thinking_delta", "thinking", block.thinking), signatureDelta],
  };
}

function buildMessagesEvents({ content, stop_reason, stop_details, usage, ...message }: UntypedJson) {
  const { output_tokens, output_tokens_details, ...inputUsage } = usage ?? {};
  const blockEvents = content.flatMap((block: UntypedJson, index: number) => {
    const { start, deltas } = splitBlock(block);
    return [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });
  const startUsage = usage && { ...inputUsage, output_tokens: 1 };
  const finalUsage = usage && { input_tokens: null, output_tokens, output_tokens_details };
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, usage: startUsage } },
    { type: "ping" },
    ...blockEvents,
    { type: "message_delta", delta: { stop_reason, stop_details }, usage: finalUsage },
    { type: "message_stop" },
  ];
}

export function buildEvents(body: UntypedJson, received: ReceivedRequest): UntypedJson[] {
  if (body.choices) return buildChatEvents(body, received);
  return body.output ? buildResponsesEvents(body) : buildMessagesEvents(body);
}

export function buildErrorEvent(body: UntypedJson) {
  const message = "The server failed during generation.";
  if (body.choices) return { error: { code: 502, message }, choices: [{ delta: {}, finish_reason: "error" }] };
  if (body.output) return { type: "error", code: "server_error", message, param: null };
  return { type: "error", error: { type: "api_error", message } };
}
