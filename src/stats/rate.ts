import { sum } from "d3-array";
import { computeClusterSumOfSquares, countScenarios } from "./clusters";
import {
  type Estimate,
  type Interval,
  UNDEFINED_ESTIMATE,
  Z_95,
  getTCritical,
  computeWilsonInterval,
} from "./interval";

export interface RateEstimate extends Estimate {
  like: (Interval & { designEffect?: number; df?: number }) | null;
}

/** The rate of x[i] events in n[i] runs, where i is a scenario. */
export function estimateRate(x: number[], n: number[]): RateEstimate {
  const runCount = sum(n);
  if (runCount === 0) return UNDEFINED_ESTIMATE;
  const p = sum(x) / runCount;
  const fixedScenarioInterval = computeWilsonInterval(p, runCount, Z_95);
  if (countScenarios(n) < 2) return { estimate: p, these: fixedScenarioInterval, like: null };

  // Smoothed towards an intraclass correlation of 0.25: a sample with no high-rate scenario would understate it.
  const weightedClusterSize = sum(n, (count) => count ** 2) / runCount;
  const smoothed = (computeClusterSumOfSquares(x, n) + weightedClusterSize + 3) / (runCount * p * (1 - p) + 4);
  const designEffect = Math.min(Math.max(smoothed, 1), weightedClusterSize);
  const df = runCount / weightedClusterSize + 3;
  return {
    estimate: p,
    these: fixedScenarioInterval,
    like: { ...computeWilsonInterval(p, runCount / designEffect, getTCritical(df)), designEffect, df },
  };
}

/** The rate if none of the excluded runs were events, and if all were. */
export function computeExclusionBounds(k: number, n: number, excludedCount: number): Interval {
  return { lo: k / (n + excludedCount), hi: (k + excludedCount) / (n + excludedCount) };
}
