import { sum } from "d3-array";

/**
 * The cluster-robust sum of squares of per-scenario totals, with the small-sample (HC2) correction.
 * It needs at least two scenarios with runs.
 */
export function computeClusterSumOfSquares(totals: number[], sizes: number[]): number {
  const runCount = sum(sizes);
  const mean = sum(totals) / runCount;
  return sum(sizes, (n, i) => (totals[i] - n * mean) ** 2 / (1 - n / runCount));
}

export function countScenarios(sizes: number[]): number {
  return sizes.filter((n) => n > 0).length;
}
