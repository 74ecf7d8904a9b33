// A result under each alternative analytic choice, and whether its conclusion changes.
import { sum } from "d3-array";
import type { Database } from "../../query/database";
import { createSlice } from "../../query/slice";
import { type Estimate, type Interval, selectPrimaryInterval } from "../../stats/interval";
import { estimateMean } from "../../stats/mean";
import { estimateRate } from "../../stats/rate";
import type { Manifest } from "../../study/manifest";
import type { ResultQualification } from "../../study/qualification-schema";
import { type CheckedClaim, getReportedText } from "../claims/claims";
import { type Comparison, hasOneJudge } from "../comparison/comparison";
import { classifyContrast, computeContrast } from "../comparison/contrast";
import { type MeasuredSide, getSideFilter } from "../comparison/strata";
import { poolAggregates } from "../health/score-aggregates";
import { type Alternative, type ChoiceKind, type CountedSide, countSide, listAlternatives } from "./alternatives";

/** The result under one set of choices. */
export interface Specification extends Estimate {
  kind: ChoiceKind;
  label: string;
  /** Null for a single rate or mean, and for an untested difference. It belongs to the interval of `intervalKind`. */
  p: number | null;
  /** What each side counts. `k` is null for a mean. For the bounds of the exclusions, it includes the imputed runs. */
  sides: { filter: string; metric: string; k: number | null; n: number }[];
  threshold: number | null;
  allStatuses: boolean;
  /** A lower-case phrase. Null if this choice leaves nothing to test. */
  conclusion: string | null;
  changesConclusion: boolean;
}

export interface Robustness {
  /** The baseline, then each alternative. */
  specifications: Specification[];
  /** The baseline's primary interval. It is used throughout, so that a change of interval is not taken for one of conclusion. */
  intervalKind: "these" | "like";
  /** For a claim about one rate or mean, the reported value. */
  reported?: number;
  /** Why a kind of choice has no alternatives, or only some. */
  notes: string[];
  qualifications: ResultQualification[];
}

type Evaluation = Estimate & Pick<Specification, "p" | "conclusion">;

export async function assessComparisonRobustness(comparison: Comparison): Promise<Robustness> {
  const { sides, contrast: baseline, untested, qualifications } = comparison;
  const intervalKind = selectPrimaryInterval({ ...baseline, estimate: baseline.difference }, baseline.scenarios);
  const evaluate = ([a, b]: CountedSide[]): Evaluation => {
    const contrast = computeContrast(a.aggregates, b.aggregates, a.measure.threshold !== null);
    const { difference, these, like } = contrast;
    if (untested === "overlap") return { estimate: difference, these: null, like: null, p: null, conclusion: null };
    const estimate = { estimate: difference, these, like };
    if (!these || !hasOneJudge([a, b])) return { ...estimate, p: null, conclusion: null };
    const higher = `${difference! > 0 ? "A" : "B"} is higher`;
    const conclusions: Record<string, string> = {
      borderline: "borderline",
      unclear: "no clear difference",
      these: `${higher} on these scenarios only`,
    };
    const conclusion = conclusions[classifyContrast({ ...contrast, scenarios: baseline.scenarios })] ?? higher;
    return { ...estimate, p: (contrast[intervalKind] ?? these).p, conclusion };
  };

  return { ...(await evaluateAlternatives(sides, sides, evaluate)), intervalKind, qualifications };
}

/**
 * A claimed difference is assessed as a comparison. For one rate or mean, the conclusion is whether the reported value
 * is in the 95% interval. Undefined for a claim that cannot be checked.
 */
export async function assessClaimRobustness(
  database: Database,
  manifest: Manifest,
  { claim, recomputed, comparison, allStatuses, qualifications }: CheckedClaim,
): Promise<Robustness | undefined> {
  if (comparison) return assessComparisonRobustness(comparison);
  if (!recomputed) return undefined;
  const [cell] = recomputed.cells;
  const claimSide = { slice: createSlice(manifest, { q: claim.where }), keys: recomputed.keys[0] };
  const slice = createSlice(manifest, { q: getSideFilter(claimSide), allStatuses, stratifyBy: [] });
  const intervalKind = selectPrimaryInterval(cell, cell.scenarios);
  const reported = parseReportedRange(getReportedText(claim));
  const evaluate = ([side]: CountedSide[]): Evaluation => {
    const value = estimateSide(side);
    if (value.estimate === null) return { ...value, p: null, conclusion: null };
    const { lo, hi } = value[intervalKind] ?? value.these ?? { lo: value.estimate, hi: value.estimate };
    const isConsistent = lo <= reported.hi && reported.lo <= hi;
    const relation = isConsistent ? "consistent with" : lo > reported.hi ? "above" : "below";
    return { ...value, p: null, conclusion: `${relation} the reported ${getReportedText(claim)}` };
  };
  const side = await countSide({ database, slice, measure: cell.measure });
  const assessment = await evaluateAlternatives([side], [claimSide], evaluate);
  return { ...assessment, intervalKind, reported: (reported.lo + reported.hi) / 2, qualifications };
}

/** The values that round to `text`, which is a percentage, a mean or k/n. */
function parseReportedRange(text: string): Interval {
  const [k, n] = text.split("/").map(Number);
  if (text.includes("/")) return { lo: k / n, hi: k / n };
  const scale = text.endsWith("%") ? 100 : 1;
  const halfUnit = 0.5 * 10 ** -(/\.(\d+)/.exec(text)?.[1].length ?? 0);
  return { lo: (parseFloat(text) - halfUnit) / scale, hi: (parseFloat(text) + halfUnit) / scale };
}

function estimateSide({ aggregates, measure }: CountedSide): Estimate {
  const pooled = poolAggregates([...aggregates.values()]);
  // If any run has no scenario, the side is one cluster.
  const parts = aggregates.has(null) ? [pooled] : [...aggregates.values()];
  const [sizes, events, totals] = (["n", "k", "total"] as const).map((key) => parts.map((part) => part[key]));
  const { estimate, these, like } =
    measure.threshold === null ? estimateMean(totals, sizes, pooled.squares) : estimateRate(events, sizes);
  return { estimate, these, like };
}

async function evaluateAlternatives(
  sides: CountedSide[],
  filterSides: Pick<MeasuredSide, "slice" | "keys">[],
  evaluate: (sides: CountedSide[]) => Evaluation,
): Promise<Pick<Robustness, "specifications" | "notes">> {
  const sets = await listAlternatives(sides);
  const baseline: Alternative = { kind: "baseline", label: "as analysed", terms: [], sides };
  const baselineConclusion = evaluate(sides).conclusion;
  const specifications = [baseline, ...sets.flatMap((set) => set.alternatives)].map((alternative): Specification => {
    const evaluation = evaluate(alternative.sides);
    const [{ measure, slice }] = alternative.sides;
    return {
      ...evaluation,
      kind: alternative.kind,
      label: alternative.label,
      sides: alternative.sides.map((side, i) => ({
        filter: getSideFilter(filterSides[i], alternative.terms),
        metric: side.measure.metric.name,
        k: measure.threshold === null ? null : sum(side.aggregates.values(), ({ k }) => k),
        n: sum(side.aggregates.values(), ({ n }) => n),
      })),
      threshold: measure.threshold,
      allStatuses: slice.allStatuses,
      changesConclusion:
        baselineConclusion !== null && evaluation.conclusion !== null && evaluation.conclusion !== baselineConclusion,
    };
  });
  return { specifications, notes: sets.flatMap(({ note }) => note ?? []) };
}
