import { studentt } from "jstat";

export interface Interval {
  lo: number;
  hi: number;
}

/** The form in `--json` output. It omits other properties of `interval`. */
export function serializeInterval(interval: Interval | null): Record<string, number> | null {
  return interval && { lo: interval.lo, hi: interval.hi };
}

/** A value with its two 95% CIs: `these` holds the scenarios fixed, and `like` is clustered by scenario. */
export interface Estimate {
  estimate: number | null;
  these: Interval | null;
  like: Interval | null;
}

export const UNDEFINED_ESTIMATE: Estimate = { estimate: null, these: null, like: null };

/** The significance level of a 95% interval. */
export const ALPHA = 0.05;
export const Z_95 = 1.959963984540054;

export function getTCritical(df: number): number {
  return studentt.inv(0.975, df);
}

export function computeWilsonInterval(p: number, n: number, critical: number): Interval {
  const k = critical ** 2 / n;
  const halfWidth = Math.sqrt(k * p * (1 - p) + k ** 2 / 4);
  return { lo: p === 0 ? 0 : (p + k / 2 - halfWidth) / (1 + k), hi: p === 1 ? 1 : (p + k / 2 + halfWidth) / (1 + k) };
}

/** The interval of a − b, from each rate's own limits and their correlation r (Newcombe's method). */
export function combineIntervals(a: number, limitsA: Interval, b: number, limitsB: Interval, r: number): Interval {
  const computeMargin = (u: number, v: number): number => Math.sqrt(u ** 2 + v ** 2 - 2 * r * u * v);
  return {
    lo: Math.max(-1, a - b - computeMargin(a - limitsA.lo, limitsB.hi - b)),
    hi: Math.min(1, a - b + computeMargin(limitsA.hi - a, b - limitsB.lo)),
  };
}

/** With fewer than five scenarios, the between-scenario variance is too uncertain for the primary interval. */
export function selectPrimaryInterval(value: Estimate, scenarioCount: number): "these" | "like" {
  return value.like && scenarioCount >= 5 ? "like" : "these";
}
