import { sum } from "d3-array";
import { computeClusterSumOfSquares, countScenarios } from "./clusters";
import { type Estimate, type Interval, UNDEFINED_ESTIMATE, getTCritical } from "./interval";

export interface MeanEstimate extends Estimate {
  /** The standard error: clustered by scenario where there are several. */
  se: number | null;
}

/**
 * The mean of scores that add up to totals[i] over n[i] runs of scenario i.
 * `squares` is the sum of squared deviations from the mean. With no variation there is no interval.
 */
export function estimateMean(totals: number[], n: number[], squares: number): MeanEstimate {
  const runCount = sum(n);
  if (runCount === 0) return { ...UNDEFINED_ESTIMATE, se: null };
  const estimate = sum(totals) / runCount;
  if (squares <= 0) return { ...UNDEFINED_ESTIMATE, estimate, se: runCount > 1 ? 0 : null };

  const getInterval = (se: number, df: number): Interval => {
    const halfWidth = getTCritical(df) * se;
    return { lo: estimate - halfWidth, hi: estimate + halfWidth };
  };
  const unclusteredSe = Math.sqrt(squares / (runCount - 1) / runCount);
  const fixedScenarioInterval = getInterval(unclusteredSe, runCount - 1);
  const scenarioCount = countScenarios(n);
  if (scenarioCount < 2) return { estimate, these: fixedScenarioInterval, like: null, se: unclusteredSe };

  // Scenario means that happen to be equal would give a zero-width interval around scores that do vary.
  const clusteredSe = Math.sqrt(computeClusterSumOfSquares(totals, n)) / runCount;
  const se = clusteredSe > unclusteredSe * 1e-9 ? clusteredSe : unclusteredSe;
  return { estimate, these: fixedScenarioInterval, like: getInterval(se, scenarioCount - 1), se };
}
