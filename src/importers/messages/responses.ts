// The items of OpenAI's Responses API. Only its messages have a role.
import type { Part } from "../../study/transcript";
import { isRecord } from "../../util/json";
import {
  type ContentParser,
  type Dialect,
  type JsonRecord,
  createCallPart,
  createMediaPart,
  createReasoningParts,
  createRedactedPart,
  createResultParts,
  createTextParts,
  getString,
  parseToolOutput,
} from "./parts";

const CALL_TYPE_PATTERN =
  /^(function|(custom_)?tool|mcp|computer|(local_)?shell|apply_patch|\w+_(search|interpreter|generation))_call$/;

export const responsesDialect: Dialect = {
  parseItem(item, parseContent) {
    const type = getString(item.type);
    if (type === "reasoning") return { role: "assistant", parts: parseReasoning(item), isFragment: true };
    if (/_(call|search)_output$/.test(type) && ("output" in item || "call_id" in item)) {
      const output = parseToolOutput(item.output ?? item.tools, parseContent);
      return { role: "tool", parts: createResultParts(item.call_id ?? item.id, item.name, output) };
    }
    if (CALL_TYPE_PATTERN.test(type) && (item.name || type !== "tool_call"))
      return { role: "assistant", parts: parseCall(item, parseContent), isFragment: true };
  },

  parsePart(part) {
    switch (part.type) {
      case "input_text":
      case "output_text":
        return createTextParts(part.text);
      case "input_image":
      case "computer_screenshot":
        return [createMediaPart("image", part.image_url ?? part.file_id)];
      case "input_file":
        return [createMediaPart("document", part.file_data ?? part.file_url ?? part.file_id)];
    }
  },
};

function parseReasoning(item: JsonRecord): Part[] {
  const joinTexts = (entries: unknown): string =>
    [entries ?? []]
      .flat()
      .map((entry) => getString(isRecord(entry) ? entry.text : entry))
      .join("\n\n");
  const parts = [
    ...createReasoningParts("raw", joinTexts(item.content ?? item.text)),
    ...createReasoningParts("summary", joinTexts(item.summary)),
  ];
  return parts.length > 0 ? parts : [createRedactedPart()];
}

/** A built-in tool has no `name`, and its item holds the result if the provider ran it. */
function parseCall(item: JsonRecord, parseContent: ContentParser): Part[] {
  const { type, id, call_id, name, status: _status, metadata: _metadata, output, outputs, results, ...fields } = item;
  const callId = call_id ?? id;
  const toolName = name ?? getString(type).replace(/_call$/, "");
  const rawArguments =
    fields.arguments ??
    fields.args ??
    (typeof fields.input === "string" ? { input: fields.input } : (fields.input ?? fields.action)) ??
    (name ? {} : fields);
  const result = parseToolOutput(output ?? outputs ?? results, parseContent);
  return [
    createCallPart(callId, toolName, rawArguments),
    ...(result.length > 0 || (name && item.error) ? createResultParts(callId, toolName, result, item.error) : []),
  ];
}
