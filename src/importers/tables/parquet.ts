// Reads a Parquet file as a table.
import { range, sum } from "d3-array";
import type { Value } from "../../study/columns";
import { listDistinct, mapDistinct } from "../../study/dictionary";
import type { InputFile } from "../../util/files";
import { isRecord } from "../../util/json";
import { normalizeColumnName, parseMetricName } from "../column-aliases";
import { UnsupportedFormatError } from "../trajectory";
import { openParquetFile } from "./parquet-file";
import { RecordTableBuilder, toCellValue } from "./records";
import { isScoutScan, isImportedScoutColumn } from "./scout";
import { type SourceTable, validateTableSize } from "./source-table";

export async function readParquetTable(input: InputFile): Promise<SourceTable> {
  const parquet = await openParquetFile(input);
  const isScan = isScoutScan(parquet.columnNames);
  // A Scout scan can embed every transcript, so only the needed columns are read.
  const columnNames = isScan ? parquet.columnNames.filter(isImportedScoutColumn) : parquet.columnNames;
  if (parquet.rowCount === 0) throw new UnsupportedFormatError("a table with no rows");
  validateTableSize(parquet.rowCount, columnNames.length);
  await parquet.validateSize(columnNames);

  const columns: [string, Value[]][] = [];
  // One column at a time, so that only its encoded form is retained.
  for (const name of columnNames) {
    const rowGroups = await Array.fromAsync(parquet.iterateRowGroups([name]), ([chunk]) => chunk);
    const values = mapDistinct(concatenate(rowGroups), (value) => value);
    // A score with several dimensions stays in one cell, as in Inspect's data frames.
    const isStruct = !isScan && !parseMetricName(normalizeColumnName(name)) && listDistinct(values).some(isRecord);
    if (isStruct) columns.push(...flattenStructColumn(name, values));
    else columns.push([name, mapDistinct(values, toCellValue)]);
  }
  if (columns.length === 0) throw new UnsupportedFormatError("a table with no columns");
  validateTableSize(parquet.rowCount, columns.length);
  // A top-level column takes precedence over a field of `metadata` with its name.
  const table = new Map([...columns, ...columns.filter(([name]) => columnNames.includes(name))]);
  return {
    path: input.path,
    columnNames: [...table.keys()],
    columns: [...table.values()],
    lineNumbers: range(1, columns[0][1].length + 1),
  };
}

/** Several times as fast as `flat`. */
function concatenate(chunks: unknown[][]): unknown[] {
  const values = new Array<unknown>(sum(chunks, ({ length }) => length));
  let index = 0;
  for (const chunk of chunks) for (const value of chunk) values[index++] = value;
  return values;
}

/** Gives a struct's fields the column names that they would have in JSON Lines. */
function flattenStructColumn(name: string, values: unknown[]): [string, Value[]][] {
  const builder = new RecordTableBuilder("");
  for (const value of values) builder.add(value === null ? {} : { [name]: value }, "");
  const { columnNames, columns } = builder.toSourceTable();
  const table = columnNames.map((columnName, i): [string, Value[]] => [columnName, columns[i]]);
  // A null struct inside this one leaves an empty column beside those of its fields.
  return table.filter(([, cells]) => cells.some((cell) => cell !== null));
}
