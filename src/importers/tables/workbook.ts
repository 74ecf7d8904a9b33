// Reads each worksheet of an .xlsx workbook as a table.
import { range } from "d3-array";
import { zipSync } from "fflate";
import readXlsxFile from "read-excel-file/universal";
import type { Value } from "../../study/columns";
import { getErrorMessage } from "../../util/errors";
import { isUnsafeInteger } from "../../util/exact-json";
import type { InputFile } from "../../util/files";
import { MAX_TABLE_BYTES, formatMebibytes } from "../../util/limits";
import { CORE_COLUMN_ALIASES, normalizeColumnName } from "../column-aliases";
import { type LogReporter, UnsupportedFormatError } from "../trajectory";
import { HEADER_SAMPLE_ROWS, findHeader } from "./header";
import { type SourceTable, validateTableSize } from "./source-table";
import { type MergedRange, readMergedRanges, validateSheetExtent } from "./workbook-xml";

export function isWorkbook(members: InputFile[]): boolean {
  return members.some(({ path }) => path === "xl/workbook.xml");
}

/** A workbook with several tables names each `<path>#<sheet>`. */
export async function readWorkbook(file: InputFile, members: InputFile[], report: LogReporter): Promise<SourceTable[]> {
  const parts = await readXmlParts(members);
  const getXml = (path: string): string => new TextDecoder().decode(parts[path]);
  for (const path of Object.keys(parts)) if (path.startsWith("xl/worksheets/")) validateSheetExtent(getXml(path));
  // Given the compressed file, the library would inflate it in workers of its own and without our size limits.
  const sheets = await readXlsxFile(zipSync(parts, { level: 0 }).buffer as ArrayBuffer, {
    parseNumber: (text) => (isUnsafeInteger(text) ? text : Number(text)),
  }).catch((cause) => {
    throw new Error(`the workbook is damaged: ${getErrorMessage(cause)}`, { cause });
  });

  const mergedRanges = readMergedRanges(getXml);
  const results = sheets.map(({ sheet, data }, sheetIndex) => {
    const rows = data.map((row) => row.map(toCellValue));
    return { sheet, isEmpty: rows.length === 0, table: toSourceTable(file.path, rows, mergedRanges[sheetIndex] ?? []) };
  });
  const tables = results.flatMap(({ sheet, table }) => (table ? { sheet, table } : []));
  if (tables.length === 0) throw new UnsupportedFormatError("no sheet of the workbook has a header with rows below it");
  const skippedSheets = results.filter(({ table, isEmpty }) => !table && !isEmpty).map(({ sheet }) => `"${sheet}"`);
  if (skippedSheets.length > 0)
    report.addDiagnostic("note", `sheets without a table excluded: ${skippedSheets.join(", ")}`);
  if (tables.length === 1) return [tables[0].table];

  return tables.map(({ sheet, table }) => {
    const path = `${file.path}#${sheet}`;
    const hasTwin = tables.some(
      (other) => other.table !== table && String(other.table.columnNames) === String(table.columnNames),
    );
    const namesModel = table.columnNames.some((name) =>
      [...CORE_COLUMN_ALIASES.model, "sheet"].includes(normalizeColumnName(name)),
    );
    if (!hasTwin || namesModel) return { ...table, path };
    // Sheets with equal headings and no model column are usually one for each model.
    const sheetColumn = table.lineNumbers.map(() => sheet);
    return { ...table, path, columnNames: [...table.columnNames, "sheet"], columns: [...table.columns, sheetColumn] };
  });
}

async function readXmlParts(members: InputFile[]): Promise<Record<string, Uint8Array>> {
  const xmlMembers = members.filter(({ path }) => /^xl\/(_rels\/|worksheets\/)?[^/]+\.(xml|rels)$/.test(path));
  const byteCount = xmlMembers.reduce((total, { size }) => total + size, 0);
  if (byteCount > MAX_TABLE_BYTES) {
    throw new Error(
      `the workbook decompresses to ${formatMebibytes(byteCount)}, over the limit of ${formatMebibytes(MAX_TABLE_BYTES)} for a table; save the sheet as CSV`,
    );
  }
  const parts: Record<string, Uint8Array> = {};
  for (const member of xmlMembers) parts[member.path] = await member.read(0, member.size);
  return parts;
}

/** A date becomes ISO 8601 text. Excel stores no time zone, so the text has none. */
function toCellValue(cell: unknown): Value {
  if (!(cell instanceof Date)) return (cell ?? null) as Value;
  // A serial date is a fraction of a day, which can fall a millisecond short of the second.
  const roundedDate = new Date(Math.round(cell.getTime() / 1000) * 1000);
  return roundedDate.toJSON()?.replace(/(T00:00:00)?\.000Z$/, "") ?? null;
}

function toSourceTable(path: string, rows: Value[][], mergedRanges: MergedRange[]): SourceTable | undefined {
  const header = findHeader(rows.slice(0, HEADER_SAMPLE_ROWS).map((row) => row.map((cell) => String(cell ?? ""))));
  if (!header) return undefined;
  const { columnNames, headerRowIndex } = header;
  // pandas merges the repeated values of an index, and people do the same by hand. Only the first cell has the value.
  for (const { column, firstRow, lastRow } of mergedRanges.filter((merged) => merged.firstRow > headerRowIndex)) {
    for (const row of rows.slice(firstRow + 1, lastRow + 1)) row[column] = rows[firstRow][column] ?? null;
  }
  const isDataRow = (row: Value[]): boolean =>
    row.some((cell) => cell !== null) && columnNames.some((name, column) => String(row[column] ?? "") !== name);
  const rowIndexes = range(headerRowIndex + 1, rows.length).filter((rowIndex) => isDataRow(rows[rowIndex]));
  if (rowIndexes.length === 0) return undefined;
  validateTableSize(rowIndexes.length, columnNames.length);
  const columns = columnNames.map((_, column) => rowIndexes.map((rowIndex) => rows[rowIndex][column] ?? null));
  return { path, columnNames, columns, lineNumbers: rowIndexes.map((rowIndex) => rowIndex + 1) };
}
