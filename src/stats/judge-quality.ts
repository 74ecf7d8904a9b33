import { mean, range, sum } from "d3-array";
import { computeHypergeometricPmf } from "./fisher";
import type { Interval } from "./interval";

/** Of `total` trajectories with one verdict, a reviewer labelled a random `labelled` and found `positive`. */
export interface LabelledStratum {
  total: number;
  labelled: number;
  positive: number;
}

export interface EstimateWithInterval extends Interval {
  estimate: number;
}

/** A judge's accuracy on these trajectories, with the reviewer's labels as ground truth. */
export interface JudgeQuality {
  precision: EstimateWithInterval | null;
  recall: EstimateWithInterval | null;
  kappa: EstimateWithInterval | null;
  correctedRate: EstimateWithInterval | null;
}

/** Binary search for the smallest count in 0..`maxCount` that satisfies a monotonic `predicate`, else `maxCount + 1`. */
function findFirstMatch(maxCount: number, predicate: (count: number) => boolean): number {
  let [lo, hi] = [0, maxCount + 1];
  while (lo < hi) {
    const middle = (lo + hi) >> 1;
    if (predicate(middle)) hi = middle;
    else lo = middle + 1;
  }
  return lo;
}

/** A stratum's positive rate, with exact hypergeometric limits: a fully labelled stratum has zero width. */
function estimatePositiveRate({ total, labelled, positive }: LabelledStratum): EstimateWithInterval | null {
  if (labelled === 0) return null;
  const computeCdf = (h: number, positiveCount: number): number =>
    sum(range(h + 1), (count) => computeHypergeometricPmf(count, total, positiveCount, labelled));
  // A tail of exactly 2.5% is outside, whichever way it rounds.
  const tail = 0.025 + 1e-9;
  const minPositives = findFirstMatch(total, (positiveCount) => 1 - computeCdf(positive - 1, positiveCount) > tail);
  const maxPositives = findFirstMatch(total, (positiveCount) => computeCdf(positive, positiveCount) <= tail) - 1;
  const estimate = positive / labelled;
  return { estimate, lo: Math.min(estimate, minPositives / total), hi: Math.max(estimate, maxPositives / total) };
}

export function estimateJudgeQuality(flagged: LabelledStratum, unflagged: LabelledStratum): JudgeQuality {
  const [a, b] = [estimatePositiveRate(flagged), estimatePositiveRate(unflagged)];
  const partial = { precision: a, recall: null, kappa: null, correctedRate: null };
  if (flagged.total === 0) return { ...partial, correctedRate: b };
  if (unflagged.total === 0) return { ...partial, correctedRate: a };
  if (!a || !b) return partial;

  const w = flagged.total / (flagged.total + unflagged.total);
  const computeCorrectedRate = (flaggedPositiveRate: number, unflaggedPositiveRate: number): number =>
    w * flaggedPositiveRate + (1 - w) * unflaggedPositiveRate;
  const estimateWithInterval = (
    statistic: (flaggedPositiveRate: number, unflaggedPositiveRate: number) => number,
  ): EstimateWithInterval => ({
    estimate: statistic(a.estimate, b.estimate),
    lo: statistic(a.lo, b.hi),
    hi: statistic(a.hi, b.lo),
  });
  const estimate = computeCorrectedRate(a.estimate, b.estimate);
  const computeMargin = (end: "lo" | "hi"): number =>
    Math.hypot(w * (a.estimate - a[end]), (1 - w) * (b.estimate - b[end]));
  return {
    precision: a,
    recall:
      estimate === 0
        ? null
        : estimateWithInterval(
            (flaggedPositiveRate, unflaggedPositiveRate) =>
              flaggedPositiveRate &&
              (w * flaggedPositiveRate) / computeCorrectedRate(flaggedPositiveRate, unflaggedPositiveRate),
          ),
    kappa: estimateWithInterval(
      (flaggedPositiveRate, unflaggedPositiveRate) =>
        (2 * w * (1 - w) * (flaggedPositiveRate - unflaggedPositiveRate)) /
        (w + computeCorrectedRate(flaggedPositiveRate, unflaggedPositiveRate) * (1 - 2 * w)),
    ),
    correctedRate: {
      estimate,
      lo: Math.max(0, estimate - computeMargin("lo")),
      hi: Math.min(1, estimate + computeMargin("hi")),
    },
  };
}

/** Quadratic weighted kappa between two judges' scores of the same trajectories. On 0 and 1 it is Cohen's kappa. */
export function computeWeightedKappa(a: number[], b: number[]): number | null {
  if (a.every((score, i) => score === a[0] && b[i] === a[0])) return null;
  const [meanA, meanB] = [mean(a)!, mean(b)!];
  const covariance = mean(a, (score, i) => (score - meanA) * (b[i] - meanB))!;
  const varianceSum = mean(a, (score, i) => (score - meanA) ** 2 + (b[i] - meanB) ** 2)!;
  return (2 * covariance) / (varianceSum + (meanA - meanB) ** 2);
}
