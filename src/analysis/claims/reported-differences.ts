// Significance tests on reported counts, for a study with no trajectories.
import { groups, sum } from "d3-array";
import { getClaimCounts, getClaimFactorValues } from "../../query/claims";
import { formatMeasureLabel } from "../../query/format-estimates";
import { parseFilter } from "../../query/filter/parse";
import { getConjuncts } from "../../query/filter/syntax";
import { requireMeasure } from "../../query/slice";
import { type SharedDifference, compareSharedRates } from "../../stats/compare-rates";
import { adjustHolm } from "../../stats/holm";
import { estimateRunsToCompare } from "../../stats/sample-size";
import type { Manifest } from "../../study/manifest";
import type { Claim } from "../../study/config-schema";
import { isBorderline } from "../comparison/contrast";
import { ALPHA } from "../../stats/interval";

export const SUPPORT_LABELS = {
  supported: "supported",
  alone: "only if tested alone",
  borderline: "borderline",
  unclear: "no clear difference",
};

interface ReportedCount {
  claim: Claim;
  k: number;
  n: number;
  values: Map<string, string>;
}

export interface ReportedDifference extends SharedDifference {
  /** The one factor in which the two figures differ. */
  factor: string;
  /** The higher rate first. */
  pair: [ReportedCount, ReportedCount];
  label: string;
  /** What the two figures have in common. */
  within: string;
  adjustedP: number;
  support: keyof typeof SUPPORT_LABELS;
  /** The runs per side that detect a true difference of this size with 80% power. */
  runsNeeded: number | null;
}

/** The differences among one source's figures for one measure. They are adjusted together. */
export interface DifferenceFamily {
  source: string;
  measure: string;
  differences: ReportedDifference[];
}

export function computeReportedDifferences(
  manifest: Manifest,
  claims = manifest.setup.claims ?? [],
): DifferenceFamily[] {
  const figures = claims.flatMap((claim) => toReportedCount(manifest, claim) ?? []);
  return groups(
    figures,
    ({ claim }) => claim.source ?? "",
    ({ measure }) => measure,
  )
    .flatMap(([source, measures]) =>
      measures.map(([measure, members]) => ({ source, measure, differences: compareFigures(members) })),
    )
    .filter(({ differences }) => differences.length > 0);
}

/** Undefined unless the claim is a count, in a slice that only names factor values. */
function toReportedCount(manifest: Manifest, claim: Claim): (ReportedCount & { measure: string }) | undefined {
  const counts = claim.versus === undefined && getClaimCounts(claim);
  try {
    const values = getClaimFactorValues(claim);
    if (!counts || values.size !== getConjuncts(parseFilter(claim.where ?? "")).length) return undefined;
    return { claim, ...counts, values, measure: formatMeasureLabel(requireMeasure(manifest, claim)) };
  } catch {
    // A reviewer's claim may name a metric that the study has since lost.
    return undefined;
  }
}

function compareFigures(figures: ReportedCount[]): ReportedDifference[] {
  const pairs = figures.flatMap((a, i) => figures.slice(i + 1).flatMap((b) => computeDifference(a, b) ?? []));
  const adjusted = adjustHolm(pairs.map(({ fisherP }) => fisherP!));
  const differences = pairs.map((pair, i): ReportedDifference => {
    const unadjustedSupport = isBorderline(pair) ? "borderline" : pair.fisherP! < ALPHA ? "alone" : "unclear";
    return {
      ...pair,
      adjustedP: adjusted[i],
      support: unadjustedSupport === "alone" && adjusted[i] < ALPHA ? "supported" : unadjustedSupport,
    };
  });
  return groups(
    differences,
    ({ factor }) => factor,
    ({ within }) => within,
  ).flatMap(([, members]) => members.flatMap(([, rows]) => rows));
}

/** Only figures that differ in exactly one factor are compared. */
function computeDifference(
  ...figures: [ReportedCount, ReportedCount]
): Omit<ReportedDifference, "adjustedP" | "support"> | undefined {
  const pair = figures.sort((a, b) => b.k / b.n - a.k / a.n);
  const [a, b] = pair;
  const names = [...a.values.keys()];
  const differingFactors = names.filter((name) => a.values.get(name) !== b.values.get(name));
  if (
    differingFactors.length !== 1 ||
    sum(names, (name) => +b.values.has(name)) !== Math.max(names.length, b.values.size)
  ) {
    return undefined;
  }
  const [factor] = differingFactors;
  return {
    ...compareSharedRates({ x: [a.k], n: [a.n] }, { x: [b.k], n: [b.n] }),
    factor,
    pair,
    label: pair.map(({ values }) => values.get(factor)!.replace(/^\d+$/, `${factor} $&`)).join(" vs "),
    within: names.flatMap((name) => (name === factor ? [] : a.values.get(name)!)).join(", "),
    runsNeeded: estimateRunsToCompare(a.k / a.n, b.k / b.n, 0.8),
  };
}
