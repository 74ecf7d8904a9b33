// The in-memory equivalent of the k and n that `buildEstimateQuery` computes in SQL.
import { INCLUDED_STATUSES, type Status } from "../study/columns";

/** Whether a run is flagged. Null if rates exclude the run. */
export type Flag = boolean | null;

export interface FlagCounts {
  /** Flagged runs. */
  k: number;
  /** Included runs, flagged or not. */
  n: number;
  excluded: number;
}

/** Null if `score` is not a number or `status` is excluded. Omit `status` to include every status. */
export function getFlag(score: unknown, threshold: number, status?: Status): Flag {
  const isIncluded = status === undefined || INCLUDED_STATUSES.includes(status);
  return typeof score === "number" && isIncluded ? score >= threshold : null;
}

export function countFlags(flags: readonly Flag[]): FlagCounts {
  const n = flags.filter((flag) => flag !== null).length;
  return { k: flags.filter(Boolean).length, n, excluded: flags.length - n };
}
