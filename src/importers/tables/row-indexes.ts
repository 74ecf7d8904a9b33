import type { Value } from "../../study/columns";

/** The trajectory index of each table row, or undefined if it has no match. */
export type RowIndexes = (number | undefined)[];

/** If so, no two rows are of one trajectory. */
export function isAscending(rowIndexes: RowIndexes): boolean {
  let previous = -1;
  return rowIndexes.every((rowIndex) => rowIndex === undefined || previous < (previous = rowIndex));
}

export function variesWithinTrajectory(cells: Value[], rowIndexes: RowIndexes): boolean {
  const values = new Map<number, Value>();
  for (const [row, rowIndex] of rowIndexes.entries()) {
    if (rowIndex === undefined || cells[row] === null) continue;
    if ((values.get(rowIndex) ?? cells[row]) !== cells[row]) return true;
    values.set(rowIndex, cells[row]);
  }
  return false;
}
