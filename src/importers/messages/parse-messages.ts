// Parses a whole conversation: joins items into turns, runs the conservation check, and links results to calls.
import { type Message, type MessageMarks, type Part, parseMessageMarks } from "../../study/transcript";
import { isRecord } from "../../util/json";
import { countUnrecognizedParts, findUnparsedContent } from "./conservation";
import { type AttachmentResolver, createAttachmentResolver, parseItem } from "./messages";
import { getString, listRecords, toRecord } from "./parts";
import { linkToolResults } from "./tool-results";

const ROLE_ALIASES: [RegExp, string][] = [
  [/^(assistant|model|ai|gpt|bot|agent|chatgpt)$/i, "assistant"],
  [/^(user|human)$/i, "user"],
  [/^(tool|ipython|observation)$/i, "tool"],
  [/^system$/i, "system"],
];

/** Models, and `reasoning_details` formats, whose API returns a summary in place of the reasoning. */
const SUMMARIZING_MODEL_PATTERN = /claude(?!-3[-.]7)|gemini|^openai-responses/i;

export interface ParsedMessages {
  messages: Message[];
  /** The conservation check's result: the number of `other` parts, which hold the content that was not understood. */
  unrecognizedCount: number;
}

/** One message, with the source items that it was made of. */
export interface Turn extends MessageMarks {
  role: string;
  parts: Part[];
  items: unknown[];
}

/**
 * Converts messages or items in any dialect to one conversation. Null and false items are dropped, and a tool result
 * with no id answers the oldest open call.
 */
export function parseMessages(
  items: unknown[],
  resolve: AttachmentResolver = createAttachmentResolver({}),
): ParsedMessages {
  const messages = mergeBranches([normalizeTurns(parseTurns(resolve(items)), null)]);
  return { messages, unrecognizedCount: countUnrecognizedParts(messages) };
}

/** Content-derived trajectory ids hash these turns, so corrections belong in `normalizeTurns`. */
export function parseTurns(items: unknown[]): Turn[] {
  const turns: Turn[] = [];
  let isAwaitingReply = false;
  for (const item of items) {
    if (item === null || item === undefined || item === false) continue;
    const { role, parts, isFragment = false } = parseItem(item);
    const { metadata } = toRecord(item);
    const marks = metadata ? parseMessageMarks(toRecord(metadata)) : {};
    const previous = turns.at(-1);
    const continuesReply =
      (isFragment || isAwaitingReply) &&
      role === "assistant" &&
      previous?.role === "assistant" &&
      previous.subAgent === marks.subAgent &&
      !previous.prefill &&
      !marks.compaction;
    if (continuesReply) {
      previous.parts.push(...parts);
      previous.items.push(item);
    } else turns.push({ role, parts, items: [item], ...marks });
    isAwaitingReply = isFragment && parts.every(({ type }) => type === "reasoning");
  }
  return turns;
}

/** `model` is the run's model, which decides whether its reasoning is a summary. */
export function normalizeTurns(turns: Turn[], model: string | null): Turn[] {
  const normalized = turns.map((turn) => {
    const hasOnlyResults = turn.parts[0]?.type === "result" && !turn.parts.some(({ type }) => type === "text");
    const role = ROLE_ALIASES.find(([pattern]) => pattern.test(turn.role))?.[1] ?? turn.role;
    const isSummary = turn.items.some((item) => hasSummarizedReasoning(item, model));
    const parts = turn.parts.map((part): Part =>
      isSummary && part.type === "reasoning" && part.kind === "raw" ? { ...part, kind: "summary" } : part,
    );
    const unparsedParts = turn.items.flatMap((item) => findUnparsedContent(item, turn.parts));
    return { ...turn, role: hasOnlyResults && role === "user" ? "tool" : role, parts: [...parts, ...unparsedParts] };
  });
  return linkToolResults(normalized);
}

function hasSummarizedReasoning(item: unknown, model: string | null): boolean {
  if (!isRecord(item) || item.reasoning_kind) return false;
  const details = listRecords(item.reasoning_details);
  // Harnesses also use a bare `reasoning` for a scratchpad that they extracted.
  if (item.reasoning && details.length === 0) return false;
  if (details.length > 0 && details.every(({ type }) => type !== "reasoning.text")) return true;
  return SUMMARIZING_MODEL_PATTERN.test(getString(item.model) || model || getString(details[0]?.format));
}

/** Merges branches into one tree, in which they share their common prefix. */
export function mergeBranches(branches: Turn[][]): Message[] {
  if (branches.length === 1)
    return branches[0].map(({ role, parts, items: _items, ...marks }, parent) => ({ role, parts, parent, ...marks }));
  const messages: Message[] = [];
  const messageNumbers = new Map<string, number>();
  for (const branch of branches) {
    let parent = 0;
    for (const { role, parts, items, ...marks } of branch) {
      const key = `${parent} ${toRecord(items[0]).id ?? JSON.stringify(items)}`;
      if (!messageNumbers.has(key)) messageNumbers.set(key, messages.push({ role, parts, parent, ...marks }));
      parent = messageNumbers.get(key)!;
    }
  }
  return messages;
}
