// Tables whose rows hold messages, as lists in Parquet or as JSON text in any table.
import { normalizeColumnName, parseMetricName } from "../column-aliases";
import type { ParsedJsonRecord } from "../json";
import { EXCHANGE_KEYS } from "../messages/exchange";
import { type JsonRecord, parseJsonText } from "../messages/parts";
import { detectDecimalMark, parseScoreCell } from "../tables/cells";
import { type ParquetFile, iterateParquetRows } from "../tables/parquet-file";
import { isScoutScan } from "../tables/scout";
import { type SourceTable, isRowIndexColumn } from "../tables/source-table";
import { isConversation } from "./conversation";

const SAMPLE_ROW_COUNT = 100;

/** Reads only the columns with known names, so that a table of scores is not decoded twice. */
export async function hasParquetConversations(parquet: ParquetFile): Promise<boolean> {
  const columnNames = parquet.columnNames.filter((name) => EXCHANGE_KEYS.has(normalizeColumnName(name)));
  return (
    columnNames.length > 0 &&
    !isScoutScan(parquet.columnNames) &&
    hasConversations(iterateParquetRecords(parquet, columnNames))
  );
}

export async function hasTableConversations(table: SourceTable): Promise<boolean> {
  return !isScoutScan(table.columnNames) && hasConversations(iterateTableRecords(table));
}

async function hasConversations(records: AsyncIterable<ParsedJsonRecord>): Promise<boolean> {
  let rowCount = 0;
  for await (const { value } of records) {
    if (isConversation(value)) return true;
    if (++rowCount === SAMPLE_ROW_COUNT) break;
  }
  return false;
}

export async function* iterateParquetRecords(
  parquet: ParquetFile,
  columnNames?: string[],
): AsyncGenerator<ParsedJsonRecord> {
  let rowNumber = 0;
  for await (const row of iterateParquetRows(parquet, columnNames)) {
    yield {
      location: `row ${++rowNumber}`,
      fraction: rowNumber / parquet.rowCount,
      value: parseCells(Object.entries(row)),
    };
  }
}

export async function* iterateTableRecords(table: SourceTable): AsyncGenerator<ParsedJsonRecord> {
  const { columnNames, columns, lineNumbers } = table;
  for (const [row, lineNumber] of lineNumbers.entries()) {
    const value = parseCells(columnNames.map((name, i) => [name, columns[i][row]]));
    yield { location: `line ${lineNumber}`, fraction: row / lineNumbers.length, value };
  }
}

/** Parses scores and trims factors, as in a table without messages. */
export function cleanTableCells(table: SourceTable): SourceTable {
  const names = table.columnNames.map(normalizeColumnName);
  const decimalMark = detectDecimalMark(table, table.columns.filter((_, i) => parseMetricName(names[i])).flat());
  const columns = table.columns.map((cells, i) =>
    cells.map((cell, row) => {
      if (typeof cell !== "string" || EXCHANGE_KEYS.has(names[i])) return cell;
      const getLocation = (): string => `row ${table.lineNumbers[row]} of "${table.columnNames[i]}"`;
      return parseMetricName(names[i]) ? parseScoreCell(cell.trim(), decimalMark, getLocation) : cell.trim();
    }),
  );
  return { ...table, columns };
}

/** A text reply that happens to be JSON stays text. */
function parseCells(cells: [string, unknown][]): JsonRecord {
  return Object.fromEntries(
    cells
      .filter(([name]) => !isRowIndexColumn(name))
      .map(([name, cell]) => {
        const value = parseJsonText(cell);
        const isReplyText =
          /^(response|completion|output)$/i.test(name) && !isConversation({ prompt: "?", [name]: value });
        return [name, isReplyText ? cell : value];
      }),
  );
}
