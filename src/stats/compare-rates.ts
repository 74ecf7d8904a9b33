import { sum } from "d3-array";
import { normal } from "jstat";
import {
  type Difference,
  NO_DIFFERENCE,
  type TestResult,
  listSharedScenarios,
  runTTest,
  computeTwoSidedP,
} from "./difference";
import { computeFisherP } from "./fisher";
import { type Interval, Z_95, combineIntervals, getTCritical, computeWilsonInterval } from "./interval";
import { estimateRate } from "./rate";

/** x[i] events in n[i] runs of scenario i. */
export interface ScenarioCounts {
  x: number[];
  n: number[];
}

export interface SharedDifference extends Difference {
  /** Only for a single scenario or environment. */
  fisherP: number | null;
}

/** Rounding in the weights must not turn equal rates into a difference. */
const RATE_TOLERANCE = 1e-12;

/** Newcombe's interval, on Student's t where `df` is given. Its p is the level at which a limit touches zero. */
function runNewcombeTest(a: number, na: number, b: number, nb: number, df?: number): TestResult {
  const getInterval = (critical: number): Interval =>
    combineIntervals(a, computeWilsonInterval(a, na, critical), b, computeWilsonInterval(b, nb, critical), 0);
  const interval = df === undefined ? getInterval(Z_95) : { ...getInterval(getTCritical(df)), df };
  if (Math.abs(a - b) < RATE_TOLERANCE) return { ...interval, p: 1 };

  let [lowerCritical, upperCritical] = [0, 1e4];
  for (let step = 0; step < 60; step++) {
    const middle = (lowerCritical + upperCritical) / 2;
    const { lo, hi } = getInterval(middle);
    if (lo > 0 || hi < 0) lowerCritical = middle;
    else upperCritical = middle;
  }
  return {
    ...interval,
    p: df === undefined ? 2 * normal.cdf(-lowerCritical, 0, 1) : computeTwoSidedP(lowerCritical, df),
  };
}

/** Compares two rates on the scenarios that both sides ran. The arrays are aligned by scenario. */
export function compareSharedRates(first: ScenarioCounts, second: ScenarioCounts): SharedDifference {
  const sharedIndexes = listSharedScenarios(first.n, second.n);
  if (sharedIndexes.length === 0) return { ...NO_DIFFERENCE, fisherP: null };

  // Both sides get the same weight for a scenario, so that unequal allocation does not bias the difference.
  const harmonic = sharedIndexes.map((i) => (2 * first.n[i] * second.n[i]) / (first.n[i] + second.n[i]));
  const total = sum(harmonic);
  const weights = harmonic.map((h) => h / total);
  const [sideA, sideB] = [first, second].map(({ x, n }) => {
    const rates = sharedIndexes.map((i) => x[i] / n[i]);
    const effectiveSize = 1 / sum(sharedIndexes, (i, j) => weights[j] ** 2 / n[i]);
    return { rates, size: effectiveSize, value: sum(rates, (value, j) => harmonic[j] * value) / total };
  });
  const [a, b] = [sideA.value, sideB.value];
  const difference = Math.abs(a - b) < RATE_TOLERANCE ? 0 : a - b;
  const fixedScenarioInterval = runNewcombeTest(a, sideA.size, b, sideB.size);
  if (sharedIndexes.length === 1) {
    const [i] = sharedIndexes;
    const fisherP = computeFisherP(first.x[i], first.n[i], second.x[i], second.n[i]);
    return { a, b, difference, these: fixedScenarioInterval, like: null, fisherP };
  }

  // `squares / total` is a variance floor: equal per-scenario differences must not give a zero-width interval.
  const squares = sum(weights, (w) => w ** 2);
  const betweenVariance = sum(
    weights,
    (w, j) => (w ** 2 * (sideA.rates[j] - sideB.rates[j] - difference) ** 2) / (1 - w),
  );
  const paired = runTTest(difference, betweenVariance + squares / total, 1 / squares);
  const clusteredInterval = {
    lo: Math.max(-1, Math.min(paired.lo, fixedScenarioInterval.lo)),
    hi: Math.min(1, Math.max(paired.hi, fixedScenarioInterval.hi)),
    p: Math.max(paired.p, fixedScenarioInterval.p),
    df: paired.df,
  };
  return { a, b, difference, these: fixedScenarioInterval, like: clusteredInterval, fisherP: null };
}

/** Compares two rates that come from different scenarios. The arrays need not be aligned. */
export function compareUnsharedRates(first: ScenarioCounts, second: ScenarioCounts): Difference {
  const [rateA, rateB] = [estimateRate(first.x, first.n), estimateRate(second.x, second.n)];
  const [a, b] = [rateA.estimate, rateB.estimate];
  if (a === null || b === null) return { ...NO_DIFFERENCE, a, b };

  const [na, nb] = [sum(first.n), sum(second.n)];
  const [clusteredA, clusteredB] = [rateA.like, rateB.like];
  const clusteredInterval =
    clusteredA &&
    clusteredB &&
    runNewcombeTest(
      a,
      na / clusteredA.designEffect!,
      b,
      nb / clusteredB.designEffect!,
      Math.min(clusteredA.df!, clusteredB.df!),
    );
  return { a, b, difference: a - b, these: runNewcombeTest(a, na, b, nb), like: clusteredInterval };
}
