import { range, sum } from "d3-array";
import { studentt } from "jstat";
import { type Interval, getTCritical } from "./interval";

/** A 95% interval for a difference, with the two-sided p-value that agrees with it. */
export interface TestResult extends Interval {
  p: number;
  df?: number;
}

/** a − b. `a` and `b` are the values that were subtracted, which pairing may have weighted. */
export interface Difference {
  a: number | null;
  b: number | null;
  difference: number | null;
  these: TestResult | null;
  like: TestResult | null;
}

export const NO_DIFFERENCE: Difference = { a: null, b: null, difference: null, these: null, like: null };

export function computeTwoSidedP(t: number, df: number): number {
  return Math.min(1, 2 * studentt.cdf(-Math.abs(t), df));
}

export function runTTest(difference: number, variance: number, df: number): TestResult {
  const se = Math.sqrt(variance);
  const halfWidth = getTCritical(df) * se;
  return { lo: difference - halfWidth, hi: difference + halfWidth, p: computeTwoSidedP(difference / se, df), df };
}

/** The indexes of the scenarios that have runs on both sides. */
export function listSharedScenarios(na: number[], nb: number[]): number[] {
  return range(na.length).filter((i) => na[i] > 0 && nb[i] > 0);
}

/** Pairing discards unshared scenarios, so it is used only while at least half of each side's runs remain. */
export function canPair(na: number[], nb: number[]): boolean {
  const sharedIndexes = listSharedScenarios(na, nb);
  return sharedIndexes.length > 0 && [na, nb].every((n) => 2 * sum(sharedIndexes, (i) => n[i]) >= sum(n));
}
