import { INVISIBLE_CHARACTERS } from "../../../util/format";
import type { TextRange } from "./text-ranges";

export interface TextHighlight extends TextRange {
  /** A judge's quote, a hit of the filter, or a match of the find box. */
  kind: "quote" | "hit" | "match";
  /** Whether this is the highlight that the user navigated to. */
  current?: boolean;
}

export interface TextSegment {
  text: string;
  invisible: boolean;
  highlights: TextHighlight[];
}

/**
 * Splits a range of `text` at the boundaries of `highlights` and invisible characters. The segments concatenate to
 * the range.
 */
export function splitIntoSegments(
  text: string,
  highlights: TextHighlight[],
  { start, end }: TextRange = { start: 0, end: text.length },
): TextSegment[] {
  const invisibleRanges = new Map(
    [...text.slice(start, end).matchAll(INVISIBLE_CHARACTERS)].map(({ index, 0: character }) => [
      start + index,
      start + index + character.length,
    ]),
  );
  const overlapping = highlights.filter((highlight) => highlight.start < end && highlight.end > start);
  const highlightsByStart = Map.groupBy(overlapping, (highlight) => Math.max(start, highlight.start));
  const boundaries = [
    start,
    end,
    ...[...invisibleRanges].flat(),
    ...highlightsByStart.keys(),
    ...overlapping.map((highlight) => Math.min(end, highlight.end)),
  ];
  const splitOffsets = [...new Set(boundaries)].sort((a, b) => a - b);
  let activeHighlights: TextHighlight[] = [];
  return splitOffsets.slice(0, -1).map((offset, i) => {
    activeHighlights = [...activeHighlights, ...(highlightsByStart.get(offset) ?? [])].filter(
      (highlight) => highlight.end > offset,
    );
    return {
      text: text.slice(offset, splitOffsets[i + 1]),
      invisible: invisibleRanges.has(offset),
      highlights: activeHighlights,
    };
  });
}
