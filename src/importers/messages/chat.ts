// Chat Completions, with the reasoning fields that its gateways add.
import { type Part, REASONING_KINDS } from "../../study/transcript";
import { isRecord } from "../../util/json";
import {
  type ContentParser,
  type Dialect,
  type JsonRecord,
  createCallPart,
  createMediaPart,
  createOtherPart,
  createReasoningParts,
  createRedactedPart,
  createTextParts,
  listRecords,
  parseJsonText,
  toRecord,
  toText,
} from "./parts";

export const chatDialect: Dialect = {
  parsePart(part) {
    switch (part.type) {
      case "text":
        return typeof part.text === "string" ? createTextParts(part.text) : undefined;
      case "refusal":
        return createTextParts(part.refusal);
      case "image_url":
        return [createMediaPart("image", isRecord(part.image_url) ? part.image_url.url : part.image_url)];
      case "input_audio": {
        const { data, format } = toRecord(part.input_audio);
        return [createMediaPart("audio", data, `audio/${format}`)];
      }
    }
  },
};

/** The reasoning beside a message's content. Gateways repeat one text in several fields, so the first is used. */
export function parseReasoningFields(message: JsonRecord, parseContent: ContentParser): Part[] {
  const text = message.reasoning || message.reasoning_content || message.thinking;
  const statedKind = REASONING_KINDS.find((kind) => kind === message.reasoning_kind);
  const plainParts: Part[] =
    text || statedKind ? [{ type: "reasoning", kind: statedKind ?? "raw", text: toText(text) }] : [];
  const structuredParts = [
    ...parseReasoningDetails(message.reasoning_details),
    ...parseContent(message.thinking_blocks),
  ];
  const parts = [...plainParts];
  for (const part of structuredParts) {
    const isRepeat =
      part.type === "reasoning" && parts.some((other) => other.type === "reasoning" && other.text.includes(part.text));
    if (!isRepeat) parts.push(part);
  }
  return parts;
}

/** OpenRouter's list. An encrypted entry beside readable ones is their signature, and is not a part. */
export function parseReasoningDetails(details: unknown): Part[] {
  const entries = listRecords(details);
  const parts = entries.flatMap((entry) => {
    if (entry.type === "reasoning.text") return createReasoningParts("raw", entry.text);
    if (entry.type === "reasoning.summary") return createReasoningParts("summary", entry.summary);
    return entry.type === "reasoning.encrypted" ? [] : [createOtherPart(entry)];
  });
  return parts.length === 0 && entries.length > 0 ? [createRedactedPart()] : parts;
}

export function parseToolCalls(message: JsonRecord): Part[] {
  const calls = parseJsonText(message.tool_calls) ?? (message.function_call && { function: message.function_call });
  if (!calls) return [];
  return (Array.isArray(calls) ? calls : [calls]).map((call) =>
    isRecord(call) ? parseToolCall(call) : createOtherPart(call),
  );
}

/** `function` is an object in Chat Completions, and a name in Inspect. Other harnesses use `name`. */
export function parseToolCall(call: JsonRecord): Part {
  if (isRecord(call.custom)) return createCallPart(call.id, call.custom.name, { input: call.custom.input });
  const fields: JsonRecord = isRecord(call.function) ? call.function : { ...call, name: call.function ?? call.name };
  return createCallPart(call.id, fields.name, fields.arguments ?? fields.args ?? fields.input, call.parse_error);
}
