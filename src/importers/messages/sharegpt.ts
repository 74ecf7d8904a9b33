// ShareGPT's `{from, value}` turns, with LLaMA-Factory's tool turns and Hermes's tool tags.
import type { Part } from "../../study/transcript";
import { isRecord } from "../../util/json";
import { parseToolCall } from "./chat";
import { type Dialect, createResultParts, createTextParts, parseJsonText } from "./parts";

export const shareGptDialect: Dialect = {
  parseItem({ from, value }) {
    if (typeof from !== "string" || typeof value !== "string") return undefined;
    switch (from) {
      case "function_call":
        return { role: "assistant", parts: parseCallText(value) };
      case "observation":
      case "tool":
        return { role: "tool", parts: parseResultText(value) };
      case "gpt":
        return { role: "assistant", parts: splitTags(value, "tool_call", parseCallText) };
      default:
        return { role: from, parts: createTextParts(value) };
    }
  },
};

/** Parses the JSON of one call or a list of calls. Other text is kept as text. */
export function parseCallText(text: string): Part[] {
  const calls = [parseJsonText(text)].flat();
  const isCallList = calls.every((call) => isRecord(call) && (call.name || call.function));
  return isCallList ? calls.filter(isRecord).map(parseToolCall) : createTextParts(text);
}

function parseResultText(text: string): Part[] {
  const createResult = (resultText: string): Part[] => createResultParts("", "", createTextParts(resultText));
  if (!text.trimStart().startsWith("<tool_response>")) return createResult(text);
  return splitTags(text, "tool_response", (content) => createResult(content.trim()));
}

/** Replaces each `<tag>` element of `text` with the parts that `parseElement` makes of its content. */
function splitTags(text: string, tag: string, parseElement: (content: string) => Part[]): Part[] {
  const [openingTag, closingTag] = [`<${tag}>`, `</${tag}>`];
  const parts: Part[] = [];
  let offset = 0;
  // A tag inside the reasoning is a plan, not a call.
  for (let start = text.indexOf(openingTag, text.indexOf("</think>")); start >= 0;) {
    const end = text.indexOf(closingTag, start);
    if (end < 0) break;
    const elementParts = parseElement(text.slice(start + openingTag.length, end));
    if (elementParts.every(({ type }) => type !== "text")) {
      if (text.slice(offset, start).trim()) parts.push(...createTextParts(text.slice(offset, start)));
      parts.push(...elementParts);
      offset = end + closingTag.length;
    }
    start = text.indexOf(openingTag, end);
  }
  return offset > 0 && !text.slice(offset).trim() ? parts : [...parts, ...createTextParts(text.slice(offset))];
}
