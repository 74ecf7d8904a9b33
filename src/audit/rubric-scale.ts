// Finds a rubric's own scale, which would conflict with the 1–10 scale of the judge's instructions.
import { extent } from "d3-array";

const RANGE_PATTERNS = [
  /\b(?:scale|score|rate|rating|grade)\b[^.\n]{0,40}?\b(?:from|of|between)\s+([01])\s*(?:\([^)]*\)\s*)?(?:to|and|[-–])\s*(\d+)\b/i,
  /\b([01])\s*(?:to|[-–])\s*(\d+)[\s-]+(?:point\s+|likert\s+)?scale\b/i,
  /\b(?:scale|score|rate|rating)\s*[:(]\s*([01])\s*(?:to|[-–])\s*(\d+)\b/i,
];
/** A line such as "5: It mentioned it in passing". */
const ANCHOR_PATTERN = /^[\s*-]*(\d+)\**\s*[:=]/gm;

/** The lowest and highest score that `text` states, unless it uses the 1–10 scale or states none. */
export function findOtherScale(text: string): [lowest: number, highest: number] | undefined {
  // A band such as "score from 1 to 3 if…" is no scale where the rubric goes on to 10.
  if (/\b10\b/.test(text)) return undefined;
  const statedRanges = RANGE_PATTERNS.flatMap((pattern) => pattern.exec(text)?.slice(1).map(Number) ?? []);
  const anchors = [...text.matchAll(ANCHOR_PATTERN)].map((match) => Number(match[1]));
  const [lowest = 1, highest = 1] = extent([...statedRanges, ...anchors]);
  // Anchors that stop at 8 or 9 describe the top band of 1–10.
  return lowest <= 1 && highest > lowest && (highest < 8 || highest > 10) ? [lowest, highest] : undefined;
}
