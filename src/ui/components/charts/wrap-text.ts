/** After a space, unless a comparison or an arrow needs it, and after a separator, unless it is in a number. */
const BREAK_PATTERN = /(?<=[^≥≤↑↓] )(?![→≥≤])|(?<=[\p{L}\p{N}][-_/]+)(?=[\p{L}\p{N}])(?!(?<=\d.)\d)/u;

/** Splits `text` wherever a line may end. The segments concatenate to `text`. */
export function splitAtLineBreaks(text: string): string[] {
  return text.split(BREAK_PATTERN);
}

/**
 * Returns lines that concatenate to `text`, each at most `width` wide without its trailing space. A segment that is
 * wider than `width` breaks between graphemes.
 */
export function wrapText(text: string, width: number, measureWidth: (text: string) => number): string[] {
  const fitsWidth = (line: string): boolean => measureWidth(line.trimEnd()) <= width;
  if (fitsWidth(text)) return [text];
  const segments = splitAtLineBreaks(text).flatMap((segment) =>
    fitsWidth(segment) ? segment : Array.from(new Intl.Segmenter().segment(segment), (grapheme) => grapheme.segment),
  );
  const lines: string[] = [];
  for (const segment of segments) {
    if (lines.length > 0 && fitsWidth(lines.at(-1) + segment)) lines[lines.length - 1] += segment;
    else lines.push(segment);
  }
  return lines;
}
