// Which parts of a long text are rendered. Laying out megabytes at once would freeze the page.
import { formatByteSize, formatPlural } from "../../../util/format";

export interface TextRange {
  start: number;
  end: number;
}

const EXPANDED_LENGTH = 20_000;
/** Bounds the rendered length when a text has thousands of highlights. The current one is always rendered. */
const MAX_EXCERPTS = 300;
/** A longer line counts as several, as it does when it wraps. */
const LINE_LENGTH = 100;
const [HEAD_LINES, TAIL_LINES, CONTEXT_LINES] = [5, 3, 2];
/** A shorter gap would save no more space than its button takes. */
const MIN_GAP_LINES = 3;

/** The offset `lineCount` line ends after `offset`. A long line is broken after a space, if it has one. */
export function skipLinesForward(text: string, offset: number, lineCount: number): number {
  for (let i = 0; i < lineCount && offset < text.length; i++) {
    const line = text.slice(offset, offset + LINE_LENGTH);
    offset += line.indexOf("\n") + 1 || (line.length === LINE_LENGTH && line.lastIndexOf(" ") + 1) || line.length;
  }
  return Math.min(offset, text.length);
}

function skipLinesBackward(text: string, offset: number, lineCount: number): number {
  for (let i = 0; i < lineCount && offset > 0; i++) {
    const start = Math.max(0, offset - LINE_LENGTH);
    const line = text.slice(start, offset - 1);
    offset = start + (line.lastIndexOf("\n") + 1 || (start > 0 ? line.indexOf(" ") + 1 : 0));
  }
  return offset;
}

/** Moves an offset that is inside a surrogate pair or a CRLF to its start. */
function alignOffset(text: string, offset: number): number {
  return /^(\r\n|[\ud800-\udbff][\udc00-\udfff])$/.test(text.slice(offset - 1, offset + 1)) ? offset - 1 : offset;
}

/** Sorted and disjoint. They include both ends of `text` and the lines around `highlights`. */
export function listVisibleRanges(
  text: string,
  highlights: (TextRange & { current?: boolean })[],
  isCollapsed: boolean,
  requestedRanges: TextRange[] = [],
): TextRange[] {
  if (!isCollapsed && text.length <= EXPANDED_LENGTH) return [{ start: 0, end: text.length }];
  const candidates = [
    { start: 0, end: isCollapsed ? skipLinesForward(text, 0, HEAD_LINES) : skipLinesForward(text, EXPANDED_LENGTH, 1) },
    { start: skipLinesBackward(text, text.length, TAIL_LINES), end: text.length },
    ...(isCollapsed ? [] : requestedRanges),
    ...highlights
      .filter(({ start, current }, i) => start < text.length && (current || i < MAX_EXCERPTS))
      .map(({ start, end }) => ({
        start: skipLinesBackward(text, start, CONTEXT_LINES),
        end: skipLinesForward(text, end, CONTEXT_LINES),
      })),
  ];
  const ranges: TextRange[] = [];
  for (const candidate of candidates.sort((a, b) => a.start - b.start)) {
    const [start, end] = [candidate.start, candidate.end].map((offset) =>
      alignOffset(text, Math.min(offset, text.length)),
    );
    const lastRange = ranges.at(-1);
    if (!lastRange || (start >= skipLinesForward(text, lastRange.end, MIN_GAP_LINES) && start > lastRange.end))
      ranges.push({ start, end });
    else lastRange.end = Math.max(lastRange.end, end);
  }
  return ranges;
}

function countLines(text: string): number {
  let lineCount = 0;
  for (let offset = 0; offset < text.length; offset = text.indexOf("\n", offset) + 1 || text.length) lineCount++;
  return lineCount;
}

/** "120 lines, 4.2 kB", in UTF-8. */
export function formatTextSize(text: string): string {
  return `${formatPlural(countLines(text), "line")}, ${formatByteSize(new TextEncoder().encode(text).length)}`;
}
