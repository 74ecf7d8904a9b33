// The transcript that an actions-only judge reads.
import {
  classifyInlineReasoning,
  isReasoningName,
  isTargetRole,
  stripInlineReasoning,
} from "../study/inline-reasoning";
import type { Message, Part } from "../study/transcript";
import { isRecord } from "../util/json";

/**
 * Matched against a tool or argument name without its separators. It is stricter than the rule for tags, because
 * `disable_thinking` and `reasoning_effort` are actions.
 */
const REASONING_IDENTIFIER = new RegExp(
  "^(?:inner|internal|private|hidden|secret|my|agent|chainof|stepbystep|sequential|deep|extended|" +
    "use|write|writeto|read|add|addto|append|update|record|log){0,3}" +
    "(?:think|thinking|thoughts?|reasoning|scratchpad|monologue){1,2}" +
    "(?:tool|content|text|process|trace|steps?|notes?|summary|details|blocks?|write|read|append|aloud)?$",
);

/** Keeps every message, even one that is left empty, so that the judge's message numbers match the transcript's. */
export function removeReasoning(messages: Message[]): Message[] {
  // Some logs reuse or omit call ids, so a result belongs to the latest call with its id.
  const reasoningCallIds = new Set<string>();

  const filterPart = (part: Part, role: string): Part[] => {
    switch (part.type) {
      case "reasoning":
        return [];
      case "call":
        if (isReasoningIdentifier(part.name)) {
          reasoningCallIds.add(part.id);
          return [];
        }
        reasoningCallIds.delete(part.id);
        return [{ ...part, arguments: omitReasoningFields(part.arguments) }];
      case "result":
        // A think tool's result often repeats its input.
        return isReasoningIdentifier(part.name) || reasoningCallIds.has(part.id) ? [] : [part];
      case "other":
        return isTargetRole(role) ? filterUnknownPart(part.text) : [part];
      default:
        return [part];
    }
  };

  return classifyInlineReasoning(messages).map((message) => ({
    ...message,
    parts: isReasoningName(message.role) ? [] : message.parts.flatMap((part) => filterPart(part, message.role)),
  }));
}

function isReasoningIdentifier(name: string): boolean {
  // MCP and plugin tools carry a namespace.
  const localName = name.split(/__|[./:]/).at(-1)!;
  return REASONING_IDENTIFIER.test(localName.toLowerCase().replace(/[^a-z]/g, ""));
}

/** Other arguments stay verbatim, tags included: a command between tags still runs. */
function omitReasoningFields(fields: object): Record<string, unknown> {
  const isSetting = (value: unknown): boolean => typeof value === "boolean" || typeof value === "number";
  return Object.fromEntries(
    Object.entries(fields).filter(([key, value]) => isSetting(value) || !isReasoningIdentifier(key)),
  );
}

/** An `other` part holds a provider's content block as JSON. */
function filterUnknownPart(json: string): Part[] {
  let block: unknown;
  try {
    block = JSON.parse(json);
  } catch {
    return [{ type: "other", text: stripInlineReasoning(json) }];
  }
  const filtered = filterJsonValue(block);
  return filtered === undefined ? [] : [{ type: "other", text: JSON.stringify(filtered, null, 2) }];
}

/** Returns undefined for a reasoning block. */
function filterJsonValue(value: unknown): unknown {
  if (typeof value === "string") return stripInlineReasoning(value);
  if (Array.isArray(value)) return value.map(filterJsonValue).filter((item) => item !== undefined);
  if (!isRecord(value)) return value;
  const { type, kind, thought, channel } = value;
  const isNamed = [type, kind].some((name) => typeof name === "string" && isReasoningName(name));
  if (isNamed || thought === true || channel === "analysis" || type === "summary_text") return undefined;
  return Object.fromEntries(
    Object.entries(omitReasoningFields(value)).map(([key, field]) => [key, filterJsonValue(field)]),
  );
}
