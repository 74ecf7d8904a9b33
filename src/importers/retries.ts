import { group } from "d3-array";
import type { Value } from "../study/columns";
import { formatPlural } from "../util/format";

interface RetryableRun {
  retryKey: string;
  status: Value;
  log: Value;
}

/** A failed run that a retry in another log replaced is not a second trajectory. */
export function removeRetriedRuns<Row extends RetryableRun>(
  rows: Row[],
  addNote: (file: string, text: string) => void,
): Row[] {
  const isFailed = ({ status }: Row): boolean => status === "error" || status === "blocked";
  const retryByRow = new Map<Row, Row>();
  const failedKeys = new Set(rows.filter(isFailed).map(({ retryKey }) => retryKey));
  const candidates = rows.filter(({ retryKey }) => failedKeys.has(retryKey));
  for (const runs of group(candidates, (row) => row.retryKey).values()) {
    const retainedRow = runs.find((row) => !isFailed(row)) ?? runs.at(-1)!;
    for (const row of runs) if (isFailed(row) && row.log !== retainedRow.log) retryByRow.set(row, retainedRow);
  }
  for (const [log, pairs] of group(retryByRow, ([row]) => row.log as string)) {
    const blockedCount = pairs.filter(([row]) => row.status === "blocked").length;
    const runDescription =
      formatPlural(pairs.length, "failed run") + (blockedCount ? ` (${blockedCount} blocked by the provider)` : "");
    addNote(log, `${runDescription} replaced by the retry in ${pairs[0][1].log}`);
  }
  return rows.filter((row) => !retryByRow.has(row));
}
