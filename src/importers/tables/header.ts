// Finds the header among the first rows of a text table or a worksheet, below any title.
import { greatest, mode } from "d3-array";
import { countKnownColumns } from "./source-table";

const MAX_PREAMBLE_ROWS = 30;
/** The number of rows that `findHeader` needs. */
export const HEADER_SAMPLE_ROWS = MAX_PREAMBLE_ROWS * 2;

export interface TableHeader {
  columnNames: string[];
  /** The number of rows above the header. */
  headerRowIndex: number;
  knownColumnCount: number;
  /** The most common number of cells in a row. */
  width: number;
}

const countNonEmptyCells = (row: string[]): number => row.filter((cell) => cell.trim()).length;

export function findHeader(rows: string[][]): TableHeader | undefined {
  const nonEmptyRows = rows.filter((row) => countNonEmptyCells(row) > 0);
  const width = mode(nonEmptyRows.toReversed(), (row) => row.length) ?? 0;
  const maxNonEmptyCount = Math.max(...nonEmptyRows.filter((row) => row.length === width).map(countNonEmptyCells));
  // A header has at most one empty cell more than the fullest row (the row index's). A title has many.
  const isFull = ({ columnNames }: TableHeader): boolean => countNonEmptyCells(columnNames) >= maxNonEmptyCount - 1;
  const candidates = rows
    .slice(0, MAX_PREAMBLE_ROWS)
    .map((row, headerRowIndex): TableHeader => {
      const columnNames = row.map((cell) => cell.trim());
      return { headerRowIndex, width, columnNames, knownColumnCount: countKnownColumns(columnNames) };
    })
    .filter(
      (header) => countNonEmptyCells(header.columnNames) >= 2 && (isFull(header) || header.knownColumnCount >= 2),
    );
  const first = candidates.find(isFull);
  const best = greatest(candidates, ({ knownColumnCount }) => knownColumnCount);
  if (!first || !best) return best;
  // Data cells can be known names too (a long table's metrics), so a later row must have two more to win.
  return best.knownColumnCount < first.knownColumnCount + 2 ? first : best;
}
