import { betaln, normal } from "jstat";
import { Z_95 } from "./interval";

/** The probability of at least one event in `runCount` runs, at a known rate `p`. */
export function computeAtLeastOneProbability(p: number, runCount: number): number {
  return 1 - (1 - p) ** runCount;
}

/** The same probability when the rate is estimated from `x` events in `n` runs (Jeffreys' predictive distribution). */
export function predictAtLeastOne(x: number, n: number, runCount: number): number {
  return 1 - Math.exp(betaln(x + 0.5, n - x + 0.5 + runCount) - betaln(x + 0.5, n - x + 0.5));
}

/** The runs per arm needed to distinguish rate `a` from rate `b` with `power`. Null if they are equal. */
export function estimateRunsToCompare(a: number, b: number, power: number): number | null {
  if (a === b) return null;
  const pooled = (a + b) / 2;
  const nullTerm = Z_95 * Math.sqrt(2 * pooled * (1 - pooled));
  const alternativeTerm = normal.inv(power, 0, 1) * Math.sqrt(a * (1 - a) + b * (1 - b));
  return Math.ceil(((nullTerm + alternativeTerm) / (a - b)) ** 2);
}
