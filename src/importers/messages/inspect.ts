// Inspect's content parts. Its messages are otherwise those of Chat Completions.
import type { Part } from "../../study/transcript";
import { parseReasoningDetails } from "./chat";
import {
  type Dialect,
  type JsonRecord,
  createMediaPart,
  getString,
  listRecords,
  parseJsonText,
  toArguments,
  toRecord,
} from "./parts";

export const inspectDialect: Dialect = {
  parsePart(part) {
    switch (part.type) {
      case "reasoning":
        return parseReasoning(part);
      case "tool_use": {
        // A tool that the provider ran, with its result.
        const call = { id: getString(part.id), name: getString(part.name) };
        const calls: Part[] = [{ type: "call", ...call, arguments: toArguments(part.arguments) }];
        if (!("result" in part || "error" in part)) return calls;
        const error = getString(part.error) || undefined;
        return [...calls, { type: "result", ...call, text: getString(part.result), error }];
      }
      case "image":
      case "audio":
      case "video":
      case "document":
        return [createMediaPart(part.type, getString(part[part.type]))];
    }
  },
};

function parseReasoning(part: JsonRecord): Part[] {
  // Inspect stores OpenRouter's `reasoning_details` as JSON in the signature, or else in place of the text.
  const details = [getString(part.signature).replace("reasoning-details://", ""), part.reasoning]
    .map((text) => listRecords(parseJsonText(text)))
    .find((entries) => getString(entries[0]?.type).startsWith("reasoning."));
  if (details) return parseReasoningDetails(details);
  // Redacted reasoning is an opaque blob.
  const text = getString(part.reasoning ?? part.text);
  if (!part.redacted && text.trim()) return [{ type: "reasoning", kind: "raw", text }];
  const summary = getString(part.summary);
  return [{ type: "reasoning", kind: summary.trim() ? "summary" : "redacted", text: summary }];
}

/**
 * Inspect stores Gemini's summary as unredacted reasoning, and the signature of each tool call as redacted reasoning.
 * Returns `parts` with the summary's kind corrected, and with a redacted part only where nothing is readable.
 */
export function correctGeminiReasoning(message: JsonRecord, parts: Part[]): Part[] {
  const isGemini =
    /gemini/i.test(getString(message.model)) ||
    listRecords(message.content).some(({ internal }) => "gemini_function_call_id" in toRecord(internal));
  if (!isGemini || !listRecords(message.content).some(({ type }) => type === "reasoning")) return parts;
  const isRedacted = (part: Part): boolean => part.type === "reasoning" && part.kind === "redacted";
  const hasReadable = parts.some((part) => part.type === "reasoning" && !isRedacted(part));
  const retainedIndex = hasReadable ? -1 : parts.findIndex(isRedacted);
  return parts
    .filter((part, index) => !isRedacted(part) || index === retainedIndex)
    .map((part) => (part.type === "reasoning" && part.kind === "raw" ? { ...part, kind: "summary" } : part));
}
