import { group } from "d3-array";
import { type LocatedQuote, type TextSpan, findQuotes } from "../../../study/quotes";
import type { Transcript } from "../../../study/transcript";
import type { TextHighlight } from "../../components/controls/text-segments";
import type { HighlightProvider } from "../../components/transcript/highlight-provider";

/** A judge's quote. `number` is its 1-based index across all judgments, used by the `quote` parameter. */
export interface CitedQuote extends LocatedQuote {
  judgment: number;
  number: number;
}

export function listCitedQuotes({ messages, judgments }: Transcript): CitedQuote[] {
  return judgments
    .flatMap(({ quotes }, judgment) => findQuotes(messages, quotes).map((quote) => ({ ...quote, judgment })))
    .map((quote, i) => ({ ...quote, number: i + 1 }));
}

/** Highlights `quotes` and `hits`. Without `target.quote`, the first hit in `target.message` is current. */
export function createHighlightProvider(
  quotes: CitedQuote[],
  hits: TextSpan[],
  target: { message?: number; quote?: number },
): HighlightProvider {
  const currentHit = target.quote ? undefined : hits.find(({ message }) => message === target.message);
  const spans = [
    ...quotes.flatMap(({ spans, number }) =>
      spans.map((span) => ({ ...span, kind: "quote" as const, current: number === target.quote })),
    ),
    ...hits.map((span) => ({ ...span, kind: "hit" as const, current: span === currentHit })),
  ];
  return createSpanProvider(spans);
}

export function createSpanProvider(spans: (TextSpan & TextHighlight)[]): HighlightProvider {
  const byMessage = group(spans, ({ message }) => message);
  return ({ message, part, text }) =>
    byMessage.get(message)?.filter((span) => span.part === part && span.text === text) ?? [];
}
