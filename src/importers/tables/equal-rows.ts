// Compares the rows of two tables by content. A row without a UUID takes its id from the whole table, so ids do not
// reveal that two versions of a table overlap.
import { group } from "d3-array";
import type { Table } from "../../study/columns";

export const RUN_KEY_COLUMNS = ["scenario", "sample", "task", "model", "condition", "epoch", "log"];
const UNCOMPARED_COLUMNS = ["id", "shard", "status_reason"];

/** Some rows of a table that has one row per trajectory. */
export interface TableRows {
  table: Table;
  rows: number[];
}

export interface RowComparison {
  /** Maps a later row index to the earlier one with equal factors and scores. Each earlier row is used once. */
  equalRows: Map<number, number>;
  /** Two rows that have no equal differ only in their results. */
  hasOtherResults: boolean;
  /** Some rows have equal factors, and some run key has a different row on each side. */
  hasConflict: boolean;
  sharedColumns: string[];
}

export function createKeyGetter(table: Table, names: string[]): (row: number) => string {
  const columns = names.map((name) => table.get(name) ?? []);
  return (row) => columns.map((values) => values[row]).join("\0");
}

export function hasValues({ table, rows }: TableRows, name: string): boolean {
  const values = table.get(name);
  return values !== undefined && rows.some((row) => values[row] !== null);
}

/** Compares the columns that have a value on both sides. `outcomeColumns` are results, like the scores. */
export function compareRows(earlier: TableRows, later: TableRows, outcomeColumns: string[]): RowComparison {
  const sharedColumns = [...later.table.keys()].filter(
    (name) => !UNCOMPARED_COLUMNS.includes(name) && hasValues(earlier, name) && hasValues(later, name),
  );
  const hasSharedKey = (names: string[], earlierRows: number[], laterRows: number[]): boolean => {
    const keys = new Set(earlierRows.map(createKeyGetter(earlier.table, names)));
    const getKey = createKeyGetter(later.table, names);
    return laterRows.some((row) => keys.has(getKey(row)));
  };

  const unmatchedByContent = group(earlier.rows.toReversed(), createKeyGetter(earlier.table, sharedColumns));
  const getContentKey = createKeyGetter(later.table, sharedColumns);
  const equalRows = new Map<number, number>();
  for (const row of later.rows) {
    const earlierRow = unmatchedByContent.get(getContentKey(row))?.pop();
    if (earlierRow !== undefined) equalRows.set(row, earlierRow);
  }

  const unmatched = [[...unmatchedByContent.values()].flat(), later.rows.filter((row) => !equalRows.has(row))] as const;
  const factorColumns = sharedColumns.filter(
    (name) => !/^(score_|judge|status$)/.test(name) && !outcomeColumns.includes(name),
  );
  const keyColumns = sharedColumns.filter((name) => RUN_KEY_COLUMNS.includes(name));
  return {
    equalRows,
    sharedColumns,
    hasOtherResults: hasSharedKey(factorColumns, ...unmatched),
    hasConflict: hasSharedKey(factorColumns, earlier.rows, later.rows) && hasSharedKey(keyColumns, ...unmatched),
  };
}
