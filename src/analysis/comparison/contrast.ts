// The difference between two sets of scores: test selection, and the wording of the result.
import {
  INTERVAL_NAMES,
  formatDecimal,
  formatP,
  formatRange,
  formatPercentagePoints,
} from "../../query/format-estimates";
import { type ScenarioCounts, compareSharedRates, compareUnsharedRates } from "../../stats/compare-rates";
import { type ScenarioScores, compareSharedMeans, compareUnsharedMeans } from "../../stats/compare-means";
import { type Difference, canPair, listSharedScenarios } from "../../stats/difference";
import { ALPHA } from "../../stats/interval";
import { formatPlural } from "../../util/format";
import { type ScenarioAggregates, type ScoreAggregate, poolAggregates } from "../health/score-aggregates";

export interface Contrast extends Difference {
  fisherP: number | null;
  paired: boolean;
  /** The number of scenarios tested: those shared if paired, or else the smaller side's count. */
  scenarios: number;
  /** The number of scenarios that pairing excluded, since only one side ran them. */
  dropped: number;
}

const EMPTY_AGGREGATE: ScoreAggregate = { n: 0, k: 0, total: 0, squares: 0 };

export function computeContrast(first: ScenarioAggregates, second: ScenarioAggregates, isRate: boolean): Contrast {
  // If any run has no scenario, each side is treated as one cluster.
  const clustered = !first.has(null) && !second.has(null);
  const names = [...new Set([...first.keys(), ...second.keys()])].sort();
  const [a, b] = [first, second].map((side): ScenarioCounts & ScenarioScores => {
    const parts = clustered
      ? names.map((name) => side.get(name) ?? EMPTY_AGGREGATE)
      : [poolAggregates([...side.values()])];
    const getFieldValues = (key: keyof ScoreAggregate): number[] => parts.map((part) => part[key]);
    return {
      x: getFieldValues("k"),
      n: getFieldValues("n"),
      totals: getFieldValues("total"),
      squares: getFieldValues("squares"),
    };
  });
  if (!canPair(a.n, b.n)) {
    const difference = isRate ? compareUnsharedRates(a, b) : compareUnsharedMeans(a, b);
    return { ...difference, fisherP: null, paired: false, scenarios: Math.min(first.size, second.size), dropped: 0 };
  }
  const scenarios = listSharedScenarios(a.n, b.n).length;
  const difference = isRate ? compareSharedRates(a, b) : compareSharedMeans(a, b);
  return { fisherP: null, ...difference, paired: true, scenarios, dropped: a.n.length - scenarios };
}

export function formatDifference(value: number, isRate: boolean): string {
  return isRate ? formatPercentagePoints(value) : `${value > 0 ? "+" : ""}${formatDecimal(value)}`;
}

export function describeDifference(value: number, isRate: boolean): string {
  return `${formatDifference(value, isRate)}${isRate ? " points" : ""}`;
}

export function isBorderline({ these, fisherP }: Pick<Contrast, "these" | "fisherP">): boolean {
  return these !== null && fisherP !== null && these.p < ALPHA !== fisherP < ALPHA;
}

/** The kinds of interval that the contrast has, the primary one first. */
export function listIntervalKinds(result: Contrast): ("these" | "like")[] {
  return (result.scenarios >= 5 ? (["like", "these"] as const) : (["these", "like"] as const)).filter(
    (kind) => result[kind],
  );
}

/** The p-value that Holm's correction adjusts: Fisher's for one scenario, or else the primary interval's. */
export function getPrimaryP(result: Contrast): number {
  return result.fisherP ?? result[listIntervalKinds(result)[0]]!.p;
}

/** `general`, `these` and `local` are clear: on new scenarios too, on these only, or with too few scenarios to tell. */
export type ConclusionKind = "empty" | "untestable" | "borderline" | "unclear" | "general" | "these" | "local";

export function classifyContrast(result: Contrast): ConclusionKind {
  const { difference, these, like, scenarios } = result;
  if (difference === null) return "empty";
  if (!these) return "untestable";
  if (isBorderline(result)) return "borderline";
  const clusteredTest = scenarios >= 5 ? like : null;
  if (clusteredTest && clusteredTest.p < ALPHA) return "general";
  return these.p >= ALPHA ? "unclear" : clusteredTest ? "these" : "local";
}

export function formatConclusion(result: Contrast, names: string[]): string {
  const higher = `${names[result.difference! > 0 ? 0 : 1]} is higher`;
  return {
    empty: "One side has nothing to count.",
    untestable: "The scores are too few, or vary too little, for a test.",
    borderline: "Borderline: the two tests fall on either side of 0.05.",
    unclear: "No clear difference.",
    general: `${higher}, on these scenarios and on new ones like them.`,
    these: `${higher} on these scenarios. On new ones like them there is no clear difference.`,
    local: `${higher} here. There are too few scenarios to speak for others.`,
  }[classifyContrast(result)];
}

/** A line for each interval. */
export function describeTests(result: Contrast, isRate: boolean, includeP: boolean): string[] {
  return listIntervalKinds(result).map((kind) => {
    const test = result[kind]!;
    const smallSampleNote =
      kind === "like" && result.scenarios < 5 ? ` (rough: ${formatPlural(result.scenarios, "scenario")})` : "";
    const fisherText = result.fisherP === null ? "" : `; Fisher's exact ${formatP(result.fisherP)}`;
    const range = formatRange(test, (value) => formatDifference(value, isRate));
    return `${INTERVAL_NAMES[kind]}: ${range}${smallSampleNote}${includeP ? `, ${formatP(test.p)}${fisherText}` : ""}`;
  });
}
