import { type Message, type Quote, getPartTexts } from "./transcript";

/** A character range of `getPartTexts(part)[text]`. */
export interface TextSpan {
  message: number;
  part: number;
  text: number;
  start: number;
  end: number;
}

/** The value of the URL parameter `span`. */
export function formatTextSpan({ message, part, text, start, end }: TextSpan): string {
  return [message, part, text, start, end].join("-");
}

/** Empty unless `value` is the output of `formatTextSpan`. */
export function parseTextSpans(value = ""): TextSpan[] {
  const [message, part, text, start, end] = value.split("-").map(Number);
  return /^\d+(-\d+){4}$/.test(value) && start < end ? [{ message, part, text, start, end }] : [];
}

export interface LocatedQuote extends Quote {
  /** Empty when the quote is not in the transcript. */
  spans: TextSpan[];
  /** False when the match ignores case, whitespace, quotation marks or Markdown syntax. */
  exact: boolean;
}

const ELLIPSIS_PATTERN = /\[\s*(?:\.{3}|…)\s*\]|\.{3}|…/;
const IGNORED_CHARACTER_CLASS = "[\\s*_`\"'“”‘’\\\\]";
const WORD_CHARACTER_PATTERN = /[\p{L}\p{N}]/u;
const DASH_PATTERN = /[-–—]/;
/** A code fence with its language. Before more text on the same line, only a known language is part of the fence. */
const CODE_FENCE_PATTERN =
  /(?<![`~])(?:`{3,}|~{3,})(?:[\w+#.-]*(?=[ \t]*\r?\n)|(?:bash|sh|shell|python|json|yaml|sql)(?= ))?/g;

/**
 * Searches for each quote, since the positions that judges give cannot be trusted.
 * All pieces of a quote with omissions must be in one message. The message that the judge named is tried first.
 */
export function findQuotes(messages: Message[], quotes: Quote[]): LocatedQuote[] {
  if (quotes.length === 0) return [];
  const texts = messages.map((message) => message.parts.map(getPartTexts));
  return quotes.map((quote) => {
    const getDistance = (messageNumber: number): number => Math.abs(messageNumber - (quote.message ?? 0));
    const order = messages.map((_, i) => i + 1).sort((a, b) => getDistance(a) - getDistance(b));
    const fragments = quote.text.split(ELLIPSIS_PATTERN).filter((fragment) => WORD_CHARACTER_PATTERN.test(fragment));
    const attempts = [
      { exact: true, finders: quote.text.trim() ? [createExactFinder(quote.text)] : [] },
      { exact: true, finders: fragments.map((fragment) => createExactFinder(fragment.trim())) },
      { exact: false, finders: fragments.map(createFuzzyFinder) },
      { exact: false, finders: fragments.map(createUnfencedFinder) },
    ].filter((attempt) => attempt.finders.length > 0);
    for (const message of order) {
      for (const { exact, finders } of attempts) {
        const spans = findInOrder(texts[message - 1], finders, message);
        if (spans) return { ...quote, spans, exact };
      }
    }
    return { ...quote, spans: [], exact: false };
  });
}

type FragmentFinder = (text: string, from: number) => [start: number, end: number] | undefined;

function findInOrder(parts: string[][], finders: FragmentFinder[], message: number): TextSpan[] | undefined {
  const spans: TextSpan[] = [];
  for (const [part, texts] of parts.entries()) {
    for (const [text, content] of texts.entries()) {
      for (let match = finders[spans.length](content, 0); match; match = finders[spans.length](content, match[1])) {
        spans.push({ message, part, text, start: match[0], end: match[1] });
        if (spans.length === finders.length) return spans;
      }
    }
  }
  return undefined;
}

function createExactFinder(fragment: string): FragmentFinder {
  return (text, from) => {
    const start = text.indexOf(fragment, from);
    return start < 0 ? undefined : [start, start + fragment.length];
  };
}

/** Preserves offsets. */
function blankCodeFences(text: string): string {
  return text.replace(CODE_FENCE_PATTERN, (fence) => " ".repeat(fence.length));
}

/** A fuzzy finder that also ignores code fences, in the fragment and in the text. */
function createUnfencedFinder(fragment: string): FragmentFinder {
  const unfencedFragment = blankCodeFences(fragment);
  if (!WORD_CHARACTER_PATTERN.test(unfencedFragment)) return () => undefined;
  const findFragment = createFuzzyFinder(unfencedFragment);
  return (text, from) => {
    const unfencedText = blankCodeFences(text);
    return unfencedText === text && unfencedFragment === fragment ? undefined : findFragment(unfencedText, from);
  };
}

function createFuzzyFinder(fragment: string): FragmentFinder {
  // Writers put their own comma or full stop inside the closing quotation mark.
  const normalized = fragment.replace(new RegExp(IGNORED_CHARACTER_CLASS, "g"), "").replace(/[.,;:]$/, "");
  // Longer patterns exceed what the regular expression engine compiles.
  if (normalized.length > 2000) return createExactFinder(fragment.trim());
  const characterPatterns = [...normalized].map((c) => (DASH_PATTERN.test(c) ? DASH_PATTERN.source : RegExp.escape(c)));
  const pattern = new RegExp(characterPatterns.join(`${IGNORED_CHARACTER_CLASS}*`), "gi");
  return (text, from) => {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    return match ? [match.index, match.index + match[0].length] : undefined;
  };
}
