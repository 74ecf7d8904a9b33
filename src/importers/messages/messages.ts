// Parses one message or item, in whichever dialect it is written.
import { MAX_NESTING_DEPTH, createNestingDepthError } from "../../util/limits";
import { type Message, type Part, type Tool, parseMessageMarks } from "../../study/transcript";
import { isRecord } from "../../util/json";
import type { RawMessage, InspectSample } from "../formats/inspect/types";
import { anthropicDialect } from "./anthropic";
import { chatDialect, parseReasoningFields, parseToolCalls } from "./chat";
import { geminiDialect } from "./gemini";
import { correctGeminiReasoning, inspectDialect } from "./inspect";
import {
  type Dialect,
  type JsonRecord,
  type ParsedItem,
  createOtherPart,
  createResultParts,
  createTextParts,
  getString,
  listRecords,
  parseToolOutput,
  toRecord,
} from "./parts";
import { responsesDialect } from "./responses";
import { shareGptDialect } from "./sharegpt";
import { typedPartsDialect } from "./typed-parts";

export { toText } from "./parts";

/** The first that accepts a value parses it. Inspect's is last, since other dialects reuse its type names. */
const DIALECTS: Dialect[] = [
  chatDialect,
  anthropicDialect,
  responsesDialect,
  geminiDialect,
  shareGptDialect,
  typedPartsDialect,
  inspectDialect,
];

/** Bloom and LangChain name the role in `type`. */
const ROLE_TYPE_PATTERN = /^(system|developer|user|human|assistant|ai|tool)$/;

/** Replaces Inspect's attachment references with their content. */
export type AttachmentResolver = <T>(value: T) => T;

export function createAttachmentResolver(
  sample: Pick<InspectSample, "attachments" | "transcript">,
): AttachmentResolver {
  const attachments = sample.attachments ?? sample.transcript?.content ?? {};
  const hasAttachments = Object.keys(attachments).length > 0;
  const resolve = (value: unknown, depth = 0): unknown => {
    if (depth > MAX_NESTING_DEPTH) throw createNestingDepthError();
    if (typeof value === "string") {
      if (!hasAttachments || !(value.startsWith("attachment://") || value.startsWith("tc://"))) return value;
      const key = /^(?:attachment|tc):\/\/(.+)$/.exec(value)?.[1];
      return key !== undefined && Object.hasOwn(attachments, key) ? attachments[key] : value;
    }
    if (Array.isArray(value)) return value.map((item) => resolve(item, depth + 1));
    if (!isRecord(value)) return value;
    const resolved = { ...value };
    for (const key of Object.keys(resolved)) resolved[key] = resolve(resolved[key], depth + 1);
    return resolved;
  };
  return resolve as AttachmentResolver;
}

/** Throws if `value` nests deeper than the limit, as a resolver does, without copying it. */
export function validateNestingDepth(value: unknown, depth = 0): void {
  if (depth > MAX_NESTING_DEPTH) throw createNestingDepthError();
  if (Array.isArray(value)) for (const item of value) validateNestingDepth(item, depth + 1);
  else if (isRecord(value)) for (const key in value) validateNestingDepth(value[key], depth + 1);
}

export function toMessage(raw: RawMessage, parent: number, resolve: AttachmentResolver): Message {
  const { role, parts } = parseItem(resolve(raw));
  return { role, parts, parent, ...parseMessageMarks(raw.metadata) };
}

/** Whether `value` is a message or an item of some dialect, as opposed to a record that has a `role` column. */
export function isMessageItem(value: unknown): boolean {
  if (!isRecord(value)) return false;
  if (getRole(value)) return ["content", "parts", "tool_calls", "function_call"].some((key) => key in value);
  return parseRolelessItem(value) !== undefined;
}

/**
 * An item of no dialect becomes an `other` part. Content-derived trajectory ids hash the result, so it must not
 * change for a message that it already represents in full.
 */
export function parseItem(item: unknown): ParsedItem {
  const role = isRecord(item) && getRole(item);
  const parsed = isRecord(item) && (role ? parseRoleMessage(item, role) : parseRolelessItem(item));
  if (!parsed) return { role: "unknown", parts: [createOtherPart(item)] };
  const mayHaveTags = parsed.role === "assistant" && parsed.parts.some(hasClosingTag);
  return mayHaveTags ? { ...parsed, parts: parsed.parts.flatMap(splitBasicReasoningTags) } : parsed;
}

function getRole({ role, type, content }: JsonRecord): string {
  // Some harnesses add a role to Responses items.
  if (/_call(_output)?$|^reasoning$/.test(getString(type)) && !content) return "";
  return getString(role) || (ROLE_TYPE_PATTERN.test(getString(type)) ? getString(type) : "");
}

function parseRolelessItem(item: JsonRecord): ParsedItem | undefined {
  for (const dialect of DIALECTS) {
    const parsed = dialect.parseItem?.(item, parseContent);
    if (parsed) return parsed;
  }
}

function parseRoleMessage(message: JsonRecord, role: string): ParsedItem {
  const content = message.content ?? message.parts ?? message.text;
  let parts = parseContent(content);
  if (/^(tool|function|ipython|observation)$/i.test(role) && !parts.some(({ type }) => type === "result")) {
    const error = isRecord(message.error) ? message.error.message : message.error || undefined;
    parts = createResultParts(
      message.tool_call_id,
      message.function ?? message.name ?? message.tool_name,
      parseToolOutput(content, parseContent),
      error ?? message.tool_error ?? message.is_error,
    );
  }
  parts = [
    ...parseReasoningFields(message, parseContent),
    ...parts,
    ...(typeof message.refusal === "string" ? [{ type: "text" as const, text: message.refusal }] : []),
    ...parseToolCalls(message),
  ];
  return { role, parts: correctGeminiReasoning(message, parts) };
}

function parseContent(content: unknown): Part[] {
  // The common cases, for speed.
  if (typeof content === "string" || content === undefined) return createTextParts(content);
  // `flatMap` is several times as slow.
  const parts: Part[] = [];
  for (const item of Array.isArray(content) ? content : [content]) for (const part of parsePart(item)) parts.push(part);
  return parts;
}

function parsePart(part: unknown): Part[] {
  if (typeof part === "string") return createTextParts(part);
  for (const dialect of DIALECTS) {
    const parts = dialect.parsePart?.(toRecord(part), parseContent);
    if (parts) return parts;
  }
  return part === null || (toRecord(part).type === "text" && toRecord(part).text === null)
    ? []
    : [createOtherPart(part)];
}

function hasClosingTag(part: Part): boolean {
  return part.type === "text" && part.text.includes("</");
}

/**
 * Content-derived trajectory ids hash the result of this split, so its tag list must not change.
 * `classifyInlineReasoning` handles all other tags once the id has been computed.
 */
function splitBasicReasoningTags(part: Part): Part[] {
  if (part.type !== "text" || !hasClosingTag(part)) return [part];
  const parts: Part[] = [];
  let offset = 0;
  for (const { 0: openingTag, 1: tag, index } of part.text.matchAll(/<(think|thinking|scratchpad)>/gi)) {
    if (index < offset) continue;
    const closeOffset = part.text.indexOf(`</${tag}>`, index);
    if (closeOffset < 0) break;
    if (!part.text.slice(index + openingTag.length, closeOffset).trim()) continue;
    parts.push({ type: "text", text: part.text.slice(offset, index) });
    offset = closeOffset + tag.length + 3;
    parts.push({ type: "reasoning", kind: "inline", text: part.text.slice(index, offset) });
  }
  parts.push({ type: "text", text: part.text.slice(offset) });
  return parts.filter((splitPart) => splitPart.type !== "text" || splitPart.text !== "");
}

export function toTools(raw: unknown[] | undefined, resolve: AttachmentResolver): Tool[] {
  const tools = (raw ?? [])
    .filter(isRecord)
    .flatMap((tool) => {
      const declarations = tool.functionDeclarations ?? tool.function_declarations;
      return declarations ? listRecords(declarations) : [tool];
    })
    .map((tool) => (isRecord(tool.function) ? tool.function : tool))
    .map((tool) => [String(tool.name ?? tool.type), tool] as const);
  return [...new Map(tools)].map(([name, tool]) => ({
    name,
    description: String(resolve(tool.description ?? "")),
    parameters: resolve(tool.parameters ?? tool.input_schema ?? null),
  }));
}
