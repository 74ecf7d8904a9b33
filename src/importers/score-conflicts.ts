// The one rule for a further score of a run, whether a log, a table or a study gives it: no score is overwritten.
import type { Value } from "../study/columns";

interface JudgedScore {
  value: Value;
  judge: Value;
}

export interface RowScore extends JudgedScore {
  row: number;
}

/** For judges and targets. Null can be any model. A provider prefix is ignored where one name lacks it. */
export function isSameModel(first: Value, second: Value): boolean {
  if (first === null || second === null || first === second) return true;
  // A stored study can have untrimmed names.
  const [firstPath, secondPath] = [first, second].map((name) => `/${String(name).trim()}`);
  return firstPath.endsWith(secondPath) || secondPath.endsWith(firstPath);
}

export function isSameScore(first: JudgedScore, second: JudgedScore): boolean {
  return first.value === second.value && isSameModel(first.judge, second.judge);
}

/**
 * Counts the `incoming` scores whose row has another value or judge in `stored`. If there is one, all repeated scores
 * belong in the next round's metric: a metric of only the differences would be biased.
 */
export function countScoreConflicts(
  stored: { values: Value[]; judges: Value[] } | undefined,
  incoming: RowScore[],
): number {
  return incoming.filter((score) => {
    const value = stored?.values[score.row] ?? null;
    return value !== null && !isSameScore({ value, judge: stored!.judges[score.row] ?? null }, score);
  }).length;
}

/** `sabotage` for round 1, then `sabotage_2`, `sabotage_3` and so on. */
export function getRoundName(name: string, round: number): string {
  return round === 1 ? name : `${name}_${round}`;
}
