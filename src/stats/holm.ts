import { range, sort } from "d3-array";

/** Holm's multiple-comparison adjustment. The result is in the order of `p`. */
export function adjustHolm(p: number[]): number[] {
  const adjusted = [...p];
  let runningMax = 0;
  for (const [rank, i] of sort(range(p.length), (i) => p[i]).entries()) {
    runningMax = Math.max(runningMax, (p.length - rank) * p[i]);
    adjusted[i] = Math.min(1, runningMax);
  }
  return adjusted;
}
