import type { Part } from "../study/transcript";
import type { ChatMessage, ModelRequest, Usage } from "./model";
import { type ToolSchema, toPortableSchema } from "./tool-schema";

/** The contents of `ChatMessage.replay`. */
export interface ReplayData {
  /** Signed reasoning is valid only for the model that generated it. */
  model: string;
  /** The reply in the protocol's own form. */
  native: unknown;
  usage: Usage;
}

export interface RequestToolCall {
  id: string;
  name: string;
  arguments: Record<string, unknown>;
}

export type ConversationTurn =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; reasoning: string; calls: RequestToolCall[]; replay?: ReplayData }
  | { role: "tool"; id: string; text: string; failed: boolean };

/** A request in a form that every provider accepts. */
export interface NormalizedConversation {
  id: string;
  /** Some providers accept only one system message, at the start. */
  system: string;
  turns: ConversationTurn[];
  tools: { name: string; description: string; parameters: ToolSchema }[];
  maxTokens: number;
  /** Maps a sanitized tool name back to the name in the request. */
  getOriginalToolName(sentName: string): string;
}

const SAFE_ID_PATTERN = /^[\w-]{1,40}$/;
const SAFE_NAME_PATTERN = /^[a-zA-Z][\w-]{0,63}$/;

/** Some providers reject a request that contains a lone surrogate. */
const toWellFormedText = (text: string): string => text.replace(/\p{Surrogate}/gu, "\uFFFD");

export function sanitizeToolName(name: string): string {
  return SAFE_NAME_PATTERN.test(name)
    ? name
    : name
        .replace(/[^\w-]/g, "_")
        .replace(/^(?![a-zA-Z])/, "tool_")
        .slice(0, 60);
}

/** Returns the first of `baseName`, `baseName_2`, `baseName_3`… that is not in `usedNames`, and adds it. */
export function reserveUniqueName(baseName: string, usedNames: Set<string>): string {
  let name = baseName;
  for (let n = 2; usedNames.has(name); n++) name = `${baseName}_${n}`;
  usedNames.add(name);
  return name;
}

export function collectCallIds(messages: ChatMessage[]): Set<string> {
  return new Set(messages.flatMap(({ parts }) => parts.flatMap((part) => (part.type === "call" ? part.id : []))));
}

function joinTextParts(parts: Part[]): string {
  const texts = parts.flatMap((part) => {
    if (part.type === "media") return `[${part.kind} left out]`;
    return part.type === "text" || part.type === "other" ? part.text : [];
  });
  return toWellFormedText(texts.join("\n\n"));
}

/** Chat Completions and Responses have no error flag for a tool result, so the text must indicate the error. */
function formatToolResult({ text, error }: { text: string; error?: string }): string {
  if (error === undefined) return text;
  const combinedText = [...new Set([text, error])].filter(Boolean).join("\n");
  return /^\W*error/i.test(combinedText) ? combinedText : `Error: ${combinedText}`;
}

/** Keeps `replay` only on messages from `model`. `reservedNames` are tool names that the provider reserves. */
export function normalizeConversation(
  request: ModelRequest,
  model: string | undefined,
  reservedNames: string[] = [],
): NormalizedConversation {
  const isAllowedName = (name: string): boolean => SAFE_NAME_PATTERN.test(name) && !reservedNames.includes(name);
  const names = request.tools.map((tool) => tool.name);
  const usedNames = new Set([...reservedNames, ...names.filter(isAllowedName)]);
  const sentNames = new Map(
    names.map((name) => [name, isAllowedName(name) ? name : reserveUniqueName(sanitizeToolName(name), usedNames)]),
  );
  const getSentName = (name: string): string => sentNames.get(name) ?? sanitizeToolName(name);
  const usedIds = collectCallIds(request.messages);
  const sentIds = new Map<string, string>();

  function toTurns({ role, parts, replay: stored }: ChatMessage): ConversationTurn[] {
    if (role === "system") return [];
    if (role === "user") return [{ role, text: joinTextParts(parts) }];
    if (role === "tool") {
      return parts
        .filter((part) => part.type === "result")
        .map((part) => ({
          role,
          id: sentIds.get(part.id) ?? part.id,
          text: toWellFormedText(formatToolResult(part)),
          failed: part.error !== undefined,
        }));
    }
    const replay =
      model !== undefined && (stored as ReplayData | undefined)?.model === model ? (stored as ReplayData) : undefined;
    const calls = parts
      .filter((part) => part.type === "call")
      .map((part) => {
        // A provider accepts its own call ids, but not always another provider's.
        const id =
          replay || (SAFE_ID_PATTERN.test(part.id) && !sentIds.has(part.id))
            ? part.id
            : reserveUniqueName("call", usedIds);
        sentIds.set(part.id, id);
        return { id, name: getSentName(part.name), arguments: part.arguments };
      });
    const reasoning = parts.flatMap((part) => (part.type === "reasoning" ? part.text : [])).join("\n\n");
    return [{ role, text: joinTextParts(parts), reasoning, calls, replay }];
  }

  return {
    id: request.conversation,
    system: joinTextParts(request.messages.flatMap(({ role, parts }) => (role === "system" ? parts : []))),
    turns: request.messages.flatMap(toTurns),
    tools: request.tools.map(({ name, description, parameters }) => ({
      name: getSentName(name),
      description: toWellFormedText(description),
      parameters: toPortableSchema(parameters),
    })),
    maxTokens: request.maxTokens,
    getOriginalToolName: (sentName) => names.find((name) => sentNames.get(name) === sentName) ?? sentName,
  };
}
