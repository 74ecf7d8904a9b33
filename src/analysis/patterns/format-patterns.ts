import { formatPercent } from "../../query/format-estimates";
import { formatCount, formatPlural, formatTrajectoryCount } from "../../util/format";
import type { Pattern } from "./find-patterns";
import type { PatternResult } from "./patterns";

export function formatPatternCounts({ k, n }: Pattern["a"]): string {
  return `${formatCount(k)}/${formatCount(n)} (${formatPercent(k / n)})`;
}

export function summarizePatterns({ patterns, sides: [a, b], comparableCount }: PatternResult): string {
  if (a.n === 0 || b.n === 0)
    return `Side ${a.n === 0 ? "A" : "B"} has no transcripts, so there is nothing to compare.`;
  if (comparableCount === 0)
    return "The sides share no scenario, so any difference in wording could be the scenarios'.";
  const sides = `${formatTrajectoryCount(a.n)} with ${a.label} from ${formatCount(b.n)} with ${b.label}`;
  return patterns.length === 0
    ? `No phrase clearly separates ${sides}. A pattern in only a few runs cannot be told from chance.`
    : `${formatPlural(patterns.length, "pattern separates", "patterns separate")} ${sides}.`;
}

export function describePatternMethod({ sides: [a, b], heldFactors, sampleSize }: PatternResult): string {
  const held = new Intl.ListFormat("en-GB").format([...heldFactors, "length of text"]);
  const sample =
    sampleSize > 0 && sampleSize < a.n + b.n
      ? ` Candidates came from ${formatCount(sampleSize)} runs; counts are of all.`
      : "";
  return `Compared within ${held}. Each p is corrected for the number of candidates.${sample} A pattern is an association, and may be what the judge reacted to.`;
}
