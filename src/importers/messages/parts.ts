// The interface of a dialect, and the constructors that all dialects share.
import type { Part, ReasoningKind } from "../../study/transcript";
import { parseExactJson } from "../../util/exact-json";
import { isRecord } from "../../util/json";

export type JsonRecord = Record<string, unknown>;

/** The parts of one source item, and their author. */
export interface ParsedItem {
  role: string;
  parts: Part[];
  /** The item is one of several that make up a reply, and joins the assistant message before it. */
  isFragment?: boolean;
}

/** Each function returns undefined for a value that is not in its dialect. */
export interface Dialect {
  /** Parses a list item that is not a message with `role`. */
  parseItem?(item: JsonRecord, parseContent: ContentParser): ParsedItem | undefined;
  /** Parses one element of a message's content. `parseContent` parses nested content in any dialect. */
  parsePart?(part: JsonRecord, parseContent: ContentParser): Part[] | undefined;
}

export type ContentParser = (content: unknown) => Part[];

export function toText(value: unknown): string {
  return typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
}

export function getString(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function toRecord(value: unknown): JsonRecord {
  return isRecord(value) ? value : {};
}

/** The objects in `value`, if it is a list. */
export function listRecords(value: unknown): JsonRecord[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** Parses a string that holds a JSON object or array. Returns any other value unchanged. */
export function parseJsonText(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return parseExactJson(value);
  } catch {
    return value;
  }
}

export function createTextParts(text: unknown): Part[] {
  return getString(text) ? [{ type: "text", text: getString(text) }] : [];
}

export function createReasoningParts(kind: ReasoningKind, text: unknown): Part[] {
  return getString(text).trim() ? [{ type: "reasoning", kind, text: getString(text) }] : [];
}

export function createRedactedPart(): Part {
  return { type: "reasoning", kind: "redacted", text: "" };
}

export function createOtherPart(value: unknown): Part {
  return { type: "other", text: JSON.stringify(value, null, 2) };
}

/** `source` is a URL, or base64 data if `mediaType` is given. */
export function createMediaPart(kind: string, source: unknown, mediaType?: unknown): Part {
  return { type: "media", kind, source: (mediaType ? `data:${mediaType};base64,` : "") + toText(source) };
}

export function toArguments(value: unknown): JsonRecord {
  return isRecord(value) ? value : value === undefined || value === null ? {} : { arguments: value };
}

/** `rawArguments` is an object or its JSON text. Invalid JSON is kept as text, with an error. */
export function createCallPart(id: unknown, name: unknown, rawArguments: unknown, parseError?: unknown): Part {
  let [value, error] = [rawArguments, parseError ? toText(parseError) : undefined];
  if (typeof rawArguments === "string") {
    try {
      value = parseExactJson(rawArguments || "{}");
    } catch {
      error = "The arguments are not valid JSON";
    }
  }
  return { type: "call", id: toText(id), name: toText(name), arguments: toArguments(value), error };
}

/** Joins the text in `content` into one result, which precedes the other parts. `error` is a message or a flag. */
export function createResultParts(id: unknown, name: unknown, content: Part[], error?: unknown): Part[] {
  const text = content
    .filter((part) => part.type === "text")
    .map((part) => part.text)
    .join("\n");
  const errorText = error === true ? "Tool error" : (error ?? false) === false ? undefined : toText(error);
  return [
    { type: "result", id: toText(id), name: toText(name), text, error: errorText },
    ...content.filter((part) => part.type !== "text"),
  ];
}

/** A tool returns text, content parts or any JSON value. */
export function parseToolOutput(output: unknown, parseContent: ContentParser): Part[] {
  if (typeof output === "string") return createTextParts(output);
  const parts = parseContent(output);
  const hasTypedParts = [output].flat().some((part) => isRecord(part) && typeof part.type === "string");
  const isContent = hasTypedParts && parts.some(({ type }) => type !== "other");
  return isContent || parts.length === 0 ? parts : createTextParts(toText(output));
}
