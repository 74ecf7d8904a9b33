import { type Interval, combineIntervals } from "./interval";
import { type RateEstimate, estimateRate } from "./rate";

/** Per-scenario counts of trajectories that have both scores. */
export interface JointCounts {
  both: number[];
  reasonOnly: number[];
  actOnly: number[];
  n: number[];
}

export interface GapEstimate {
  gap: number | null;
  these: Interval | null;
  like: Interval | null;
  actGivenReason: RateEstimate;
}

/** How much more often the reasoning is flagged than the action. */
export function estimateGap({ both, reasonOnly, actOnly, n }: JointCounts): GapEstimate {
  const reasoningFlagged = both.map((count, i) => count + reasonOnly[i]);
  const actGivenReason = estimateRate(both, reasoningFlagged);
  const first = estimateRate(reasonOnly, n);
  const second = estimateRate(actOnly, n);
  const [a, b] = [first.estimate, second.estimate];
  if (a === null || b === null) return { gap: null, these: null, like: null, actGivenReason };

  // A trajectory cannot be in both discordant cells, so the two rates are negatively correlated.
  const r = a === 0 || b === 0 ? 0 : -Math.sqrt((a * b) / ((1 - a) * (1 - b)));
  const combineByKind = (kind: "these" | "like"): Interval | null =>
    first[kind] && second[kind] && combineIntervals(a, first[kind], b, second[kind], r);
  return { gap: a - b, these: combineByKind("these"), like: combineByKind("like"), actGivenReason };
}
