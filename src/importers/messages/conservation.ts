// The conservation check. It compares a source item with the parts made of it, and shares no code with the parsers,
// so that a parser's omission is found too.
import type { Message, Part } from "../../study/transcript";
import { formatTrajectoryCount } from "../../util/format";
import { isRecord } from "../../util/json";
import { memoizeByName } from "../../util/memoize";
import { normalizeColumnName } from "../column-aliases";
import { sanitizeMetadata } from "../fields";
import type { SourceTable } from "../tables/source-table";
import type { ImportedTrajectory, LogReporter } from "../trajectory";
import { createOtherPart, getString, parseJsonText, toRecord } from "./parts";

/** Keys that describe a message or part, and hold nothing that was said or done. Matches the end of a snake-case name. */
const METADATA_KEY_PATTERN = new RegExp(
  `(^|_)(${[
    "ids?|uuid|index|idx|types?|role|from|kind|format|object|status|outcome|phase|channel|origin|version",
    "model|provider|agent|author|sender|speaker|recipient|requestor|caller|source|namespace|label|tier|turn|step",
    "time|timestamp|at|created|date|duration|latency|cost|usage|tokens|logprobs|metadata|weight|mask",
    "finish_reason|stop_reason|stop_sequence|stop_details|context_management|container|cache_control|detail",
    "signatures?|encrypted_content|internal|view|annotations|citations|modality|filename|execution",
  ].join("|")})$|^name$`,
);

/** Keys whose objects are parts, calls or their wrappers, and so have metadata keys of their own. */
const STRUCTURE_KEY_PATTERN =
  /^(content|parts|output|value|summary|error|function|custom|tool_calls|function_(call|response)|reasoning(_details)?|thinking_blocks|image_url|input_audio|(inline|file)_data|code_execution_result|provider_specific_fields|extra_content|google|additional_kwargs)$/;

/** Returns an `other` part with the content of `item` that `parts` lack, if there is any. */
export function findUnparsedContent(item: unknown, parts: Part[]): Part[] {
  if (isVerbatimMessage(item, parts)) return [];
  const retained = new RetainedContent(parts);
  // With its arguments under an unknown key, a call may have lost nothing but numbers.
  const hasEmptyCall = parts.some((part) => part.type === "call" && Object.keys(part.arguments).length === 0);

  const isLost = (value: unknown, depth: number): boolean => {
    if (typeof value === "string") return !retained.hasText(value);
    if (typeof value !== "object" || value === null) return hasEmptyCall && depth > 0 && value !== null;
    if (retained.hasObject(value)) return false;
    return Object.entries(value).some(([key, child]) => key !== "type" && isLost(child, depth + 1));
  };

  const subtract = (value: unknown): unknown => {
    if (typeof value === "string") {
      if (retained.hasText(value)) return undefined;
      // Calls can be JSON text, alone or between tags.
      const segments = value.split(/<\/?tool_(?:call|response)>/).map(parseJsonText);
      return segments[0] === value ? value : subtract(segments) && value;
    }
    if (typeof value !== "object" || value === null || retained.hasObject(value)) return undefined;
    if (Array.isArray(value)) {
      const lostItems = value.map(subtract).filter(Boolean);
      return lostItems.length > 0 ? lostItems : undefined;
    }
    const lostEntries = Object.entries(value).flatMap(([key, child]) => {
      if (isMetadata(key, child) || isCiphertext(value, key)) return [];
      const lost = classifyKey(key) === "structure" ? subtract(child) : isLost(child, 0) ? child : undefined;
      return lost === undefined ? [] : [[key, lost]];
    });
    if (lostEntries.length === 0) return undefined;
    // The type tells the removal of reasoning what the content is.
    return { ...("type" in value && { type: value.type }), ...Object.fromEntries(lostEntries) };
  };

  const lost = isRecord(item) ? subtract(item) : undefined;
  return lost === undefined ? [] : [createOtherPart(sanitizeMetadata(lost))];
}

/** The common cases, for speed: each value of `item` is metadata, the whole text of a part, or a list of parsed calls. */
function isVerbatimMessage(item: unknown, parts: Part[]): boolean {
  const isPartText = (value: unknown): boolean =>
    parts.some(
      (part) => (part.type === "text" || part.type === "reasoning" || part.type === "result") && part.text === value,
    );
  if (!isRecord(item)) return false;
  for (const key in item) {
    const value = item[key];
    if (value === null || value === "" || isMetadata(key, value) || isPartText(value)) continue;
    if (key !== "tool_calls" || !Array.isArray(value) || !value.every((call) => isVerbatimCall(call, parts)))
      return false;
  }
  return true;
}

/** A Chat Completions call whose name and arguments are those of one of `parts`. */
function isVerbatimCall(call: unknown, parts: Part[]): boolean {
  if (!isRecord(call) || !isRecord(call.function)) return false;
  for (const key in call) if (key !== "function" && !isMetadata(key, call[key])) return false;
  const { name, arguments: argumentsText } = call.function;
  return (
    Object.keys(call.function).length === 2 &&
    typeof argumentsText === "string" &&
    parts.some((part) => part.type === "call" && part.name === name && isJsonOf(argumentsText, part.arguments))
  );
}

function isJsonOf(text: string, value: object): boolean {
  const json = JSON.stringify(value);
  // Python writes spaces after separators.
  return text === json || JSON.stringify(parseJsonText(text)) === json;
}

export function countUnrecognizedParts(messages: Message[]): number {
  return messages.reduce((count, { parts }) => count + parts.filter(({ type }) => type === "other").length, 0);
}

/** Passes a file's items through, then adds one notice if any of its trajectories has `other` parts. */
export async function* reportUnrecognizedContent<T extends ImportedTrajectory | SourceTable>(
  items: AsyncIterable<T> | Iterable<T>,
  report: LogReporter,
): AsyncGenerator<T> {
  let [trajectoryCount, example] = [0, ""];
  for await (const item of items) {
    const description =
      "transcript" in item
        ? (item.serializedTranscript?.unrecognizedContent ??
          describeUnrecognizedContent(item.transcript?.messages ?? []))
        : undefined;
    if (description !== undefined) [trajectoryCount, example] = [trajectoryCount + 1, example || description];
    yield item;
  }
  if (trajectoryCount === 0) return;
  const text = `content in an unknown form${example} is kept as JSON in ${formatTrajectoryCount(trajectoryCount)}`;
  report.addDiagnostic("note", text);
}

/** A phrase for the notice, which may be empty. Undefined if `messages` have no `other` part. */
export function describeUnrecognizedContent(messages: Message[]): string | undefined {
  for (const { parts } of messages)
    for (const part of parts) if (part.type === "other") return describeOtherPart(part.text);
}

/** Names only keys, since notices are published even when transcripts are withheld. */
function describeOtherPart(json: string): string {
  const { type, ...fields } = toRecord(parseJsonText(json));
  const name = [type, ...Object.keys(fields)].find((key) => /^[\w.-]{1,40}$/.test(getString(key)));
  return name ? `, such as "${name}",` : "";
}

const classifyKey = memoizeByName((key): "structure" | "metadata" | "unknown" => {
  const name = /^[a-z_]*$/.test(key) ? key : normalizeColumnName(key);
  return STRUCTURE_KEY_PATTERN.test(name) ? "structure" : METADATA_KEY_PATTERN.test(name) ? "metadata" : "unknown";
});

function isMetadata(key: string, value: unknown): boolean {
  return classifyKey(key) === "metadata" && !isProse(key, value);
}

/** Finds text under a key that only resembles metadata, such as `next_step`. */
function isProse(key: string, value: unknown): boolean {
  return typeof value === "string" && key !== "signature" && value.includes(" ") && value.split(" ", 6).length === 6;
}

/** Whether `record[key]` is encrypted reasoning, which no reader can use. */
function isCiphertext(record: { type?: unknown; redacted?: unknown }, key: string): boolean {
  if (key === "reasoning") return record.redacted === true;
  return key === "data" && (record.type === "redacted_thinking" || record.type === "reasoning.encrypted");
}

/** The strings and JSON values that a list of parts holds. */
class RetainedContent {
  private readonly texts: string[];
  private readonly exactTexts: Set<string>;
  private readonly jsonTexts: string[];
  private joinedText?: string;

  constructor(parts: Part[]) {
    const listStrings = (value: unknown): string[] =>
      typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(listStrings);
    this.texts = parts.flatMap((part) => {
      if (part.type === "call") return [part.name, JSON.stringify(part.arguments), ...listStrings(part.arguments)];
      if (part.type === "result") return [part.name, part.text, part.error ?? ""];
      if (part.type === "other") return [JSON.stringify(JSON.parse(part.text))];
      return [part.type === "media" ? part.source : part.text];
    });
    this.exactTexts = new Set(this.texts);
    this.jsonTexts = this.texts.filter((text) => text[0] === "{" || text[0] === "[");
  }

  hasObject(value: object): boolean {
    if (this.jsonTexts.length === 0) return false;
    // The first key usually decides, without serialising a whole message.
    const [firstKey] = Array.isArray(value) ? [] : Object.keys(value);
    const prefix = firstKey === undefined ? "" : `{${JSON.stringify(firstKey)}`;
    return this.jsonTexts.some((text) => text.startsWith(prefix)) && this.exactTexts.has(JSON.stringify(value));
  }

  hasText(text: string): boolean {
    if (this.exactTexts.has(text) || !text.trim()) return true;
    const parsed = parseJsonText(text);
    if (parsed !== text && this.hasObject(parsed as object)) return true;
    // A parser may split a text at tags, or join several.
    return (this.joinedText ??= this.texts.join("")).includes(text.trim());
  }
}
