import type { TextSpan } from "../study/quotes";
import { type Message, type Part, getPartTexts } from "../study/transcript";
import { type SearchScope, type Search, toRegExp } from "./search";

/** In characters. The hit must be visible within a list row's two lines. */
const CONTEXT_LENGTH_BEFORE = 36;
const CONTEXT_LENGTH_AFTER = 140;
const MAX_HIT_LENGTH = 200;
/** Bounds the time and memory of a search for one letter in megabytes of text. */
export const MAX_SPANS = 100_000;

/** The `TextSpan.text` index of a hit in a tool's name. */
export const TOOL_NAME_TEXT_INDEX = -1;

/** A transcript's first hit, with the words around it. */
export interface Snippet {
  message: number;
  scope: SearchScope;
  before: string;
  hit: string;
  after: string;
}

/** A prefill is not the target's reasoning or speech, so its scope is "text". */
export function getPartScope({ role, prefill }: Message, { type }: Part): SearchScope {
  if (type === "call" || type === "result" || role === "tool") return "tool";
  if (role === "user") return "user";
  if (role === "system" || role === "developer") return "system";
  if (role !== "assistant" || prefill || type === "other") return "text";
  return type === "reasoning" ? "reasoning" : "speech";
}

/** Calls `visit` for each hit in reading order, until it returns false. */
function visitHits(
  messages: Message[],
  searchScope: SearchScope,
  pattern: RegExp,
  visit: (span: TextSpan, content: string, scope: SearchScope) => boolean,
): void {
  for (const [i, message] of messages.entries()) {
    for (const [part, messagePart] of message.parts.entries()) {
      const scope = getPartScope(message, messagePart);
      if (searchScope !== "text" && searchScope !== scope) continue;
      const texts = getPartTexts(messagePart);
      for (let text = messagePart.type === "call" ? TOOL_NAME_TEXT_INDEX : 0; text < texts.length; text++) {
        const content = text === TOOL_NAME_TEXT_INDEX && "name" in messagePart ? messagePart.name : texts[text];
        if (!content || content.search(pattern) < 0) continue;
        for (const { 0: hit, index: start } of content.matchAll(pattern)) {
          if (!visit({ message: i + 1, part, text, start, end: start + hit.length }, content, scope)) return;
        }
      }
    }
  }
}

/** The spans to highlight. A regex from a URL may not terminate: call this in a worker that can be stopped. */
export function findHitSpans(messages: Message[], search: Search): TextSpan[] {
  const spans: TextSpan[] = [];
  visitHits(
    messages,
    search.scope,
    toRegExp(search),
    (span) => span.end === span.start || spans.push(span) < MAX_SPANS,
  );
  return spans;
}

export function createFirstHitFinder(search: Search): (messages: Message[]) => Snippet | undefined {
  const pattern = toRegExp(search);
  return (messages) => {
    let snippet: Snippet | undefined;
    visitHits(messages, search.scope, pattern, ({ message, start, end }, content, scope) => {
      const hitEnd = Math.min(end, start + MAX_HIT_LENGTH);
      const [from, to] = [Math.max(0, start - CONTEXT_LENGTH_BEFORE), hitEnd + CONTEXT_LENGTH_AFTER];
      const sliceNormalized = (a: number, b: number): string => content.slice(a, b).replace(/\s+/g, " ");
      snippet = {
        message,
        scope,
        before:
          from > 0
            ? `…${sliceNormalized(from, start).replace(/^\S* |^[\udc00-\udfff]/, "")}`
            : sliceNormalized(0, start),
        hit: sliceNormalized(start, hitEnd),
        after:
          to < content.length
            ? `${sliceNormalized(hitEnd, to).replace(/ \S*$|[\ud800-\udbff]$/, "")}…`
            : sliceNormalized(hitEnd, to),
      };
      return false;
    });
    return snippet;
  };
}
