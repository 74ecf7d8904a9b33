import type { Value } from "../../study/columns";
import { MAX_TABLE_CELLS, MAX_TABLE_COLUMNS } from "../../util/limits";
import { formatCount } from "../../util/format";
import { CORE_COLUMN_ALIASES, parseMetricName, normalizeColumnName } from "../column-aliases";

/** A table as read from its file, before column roles are assigned. */
export interface SourceTable {
  path: string;
  /** Replaces `path` in the ids of its rows, so that they do not depend on how `path` was shortened. */
  idSalt?: string;
  columnNames: string[];
  columns: Value[][];
  /** The line number of each row, for messages. */
  lineNumbers: number[];
  /** Set for delimited text, where it is evidence of the decimal mark. */
  delimiter?: string;
}

/** In a long table, the column that names the metric and the one that holds its value. */
export const METRIC_COLUMN_NAMES = [
  "metric",
  "dim",
  "dimension",
  "measure",
  "variable",
  "metric_name",
  "scorer",
  "name",
];
export const VALUE_COLUMN_NAMES = ["value", "score"];

const KNOWN_COLUMN_NAMES = new Set([
  ...Object.values(CORE_COLUMN_ALIASES).flat(),
  ...METRIC_COLUMN_NAMES.slice(0, -1),
  ...VALUE_COLUMN_NAMES,
]);

export function countKnownColumns(columnNames: string[]): number {
  return columnNames.map(normalizeColumnName).filter((name) => KNOWN_COLUMN_NAMES.has(name) || parseMetricName(name))
    .length;
}

export function validateTableSize(rowCount: number, columnCount: number): void {
  if (columnCount > MAX_TABLE_COLUMNS)
    throw new Error(`the table is over the limit of ${formatCount(MAX_TABLE_COLUMNS)} columns`);
  // A row costs about as much as five cells, however few it has.
  if (rowCount * Math.max(columnCount, 5) > MAX_TABLE_CELLS)
    throw new Error(`the table is over the limit of ${formatCount(MAX_TABLE_CELLS)} cells`);
}

/** pandas and R write their row numbers under no heading, or under one of these. */
export function isRowIndexColumn(columnName: string): boolean {
  return /^(|Unnamed: \d+|\.\.\.1|__index_level_\d+__|index|_row)$/.test(columnName);
}
