// The status that a table gives each trajectory.
import { INCLUDED_STATUSES, type Status, type Value } from "../../study/columns";
import type { TableResults } from "./results";
import type { RowIndexes } from "./row-indexes";

export function isIncluded(status: Value): boolean {
  return status === null || INCLUDED_STATUSES.includes(status as Status);
}

/** The table's status for each trajectory, and `rowIndexes` without the rows whose scores are not merged. */
export function collectStatuses(
  { factors }: TableResults,
  rowIndexes: RowIndexes,
): { byRow: Map<number, Value>; scoredRowIndexes: RowIndexes } {
  const statuses = factors.get("status");
  const byRow = new Map<number, Value>();
  if (!statuses) return { byRow, scoredRowIndexes: rowIndexes };
  for (const [row, rowIndex] of rowIndexes.entries()) {
    if (rowIndex !== undefined && (!byRow.has(rowIndex) || isIncluded(statuses[row])))
      byRow.set(rowIndex, statuses[row]);
  }
  // Where one judge failed and another did not, the trajectory counts and the failed judge's scores do not.
  const scoredRowIndexes = rowIndexes.map((rowIndex, row) =>
    isIncluded(statuses[row]) || !isIncluded(byRow.get(rowIndex!) ?? null) ? rowIndex : undefined,
  );
  return { byRow, scoredRowIndexes };
}
