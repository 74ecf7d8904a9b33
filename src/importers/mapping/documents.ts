// Reads a mapped or attached file as JSON values.
import type { Value } from "../../study/columns";
import { mapDistinct } from "../../study/dictionary";
import { getErrorMessage } from "../../util/errors";
import type { InputFile } from "../../util/files";
import { MAX_ENTRY_BYTES, formatMebibytes } from "../../util/limits";
import { decodeTextFile } from "../../util/text";

import { decompressFile } from "../compression";
import { type ParsedJsonRecord, iterateJsonRecords } from "../json";
import { isMessageList } from "../messages/exchange";
import { detectDecimalMark, hasOnlyNumericValues, normalizeCell, parseScoreCell } from "../tables/cells";
import { readDelimited } from "../tables/delimited";
import { readParquetTable } from "../tables/parquet";

const JSON_LINES_PATTERN = /\.(jsonl|ndjson)(\.gz|\.zst)?$/i;
const JSON_PATTERN = /\.(jsonl?|ndjson)(\.gz|\.zst)?$/i;
const TABLE_PATTERN = /\.([ct]sv|parquet)(\.gz|\.zst)?$/i;

export interface FileDocument {
  /** A JSON value, a list of lines or rows, or text. */
  value: unknown;
  /** One message for each line that is not valid JSON. */
  errors: string[];
}

export function isJsonPath(path: string): boolean {
  return JSON_PATTERN.test(path);
}

export function isJsonLinesPath(path: string): boolean {
  return JSON_LINES_PATTERN.test(path);
}

export function isTablePath(path: string): boolean {
  return TABLE_PATTERN.test(path);
}

export async function readText(input: InputFile): Promise<string> {
  const file = await decompressFile(input);
  validateDocumentSize(file);
  return decodeTextFile(await file.read(0, file.size));
}

/** JSON is detected by content, since harnesses use extensions such as .traj and .log. */
export async function readDocument(input: InputFile): Promise<FileDocument> {
  const file = await decompressFile(input);
  validateDocumentSize(file);
  if (!isTablePath(input.path) && !isJsonPath(input.path) && !(await startsAsJson(file)))
    return { value: await readText(file), errors: [] };
  const records = await Array.fromAsync(iterateFileRecords(file, input.path));
  const values = records.filter(({ error }) => !error).map(({ value }) => value);
  const isList =
    records.length !== 1 || (isJsonLinesPath(input.path) && !Array.isArray(values[0])) || isTablePath(input.path);
  const errors = records.filter(({ error }) => error).map(describeRecordError);
  return { value: isList ? values : values[0], errors };
}

/** Streams the lines of JSON Lines, the rows of a table, or the items of a file that is one JSON list. */
export async function* iterateLines(input: InputFile): AsyncGenerator<ParsedJsonRecord> {
  let [previous, recordCount]: [ParsedJsonRecord | undefined, number] = [undefined, 0];
  for await (const record of iterateFileRecords(await decompressFile(input), input.path)) {
    if (previous) yield previous;
    [previous, recordCount] = [record, recordCount + 1];
  }
  // A line that is a list of messages is one run.
  if (recordCount === 1 && Array.isArray(previous!.value) && !isMessageList(previous!.value))
    yield* toRecords(previous!.value);
  else if (previous) yield previous;
}

export function toRecords(values: unknown[]): ParsedJsonRecord[] {
  return values.map((value, index) => ({ location: `record ${index + 1}`, fraction: index / values.length, value }));
}

export function describeRecordError({ location, error }: ParsedJsonRecord): string {
  return `${location} cannot be read: ${getErrorMessage(error)}`;
}

export async function startsAsJson(file: InputFile): Promise<boolean> {
  return /^\s*(\{\s*"|\[\s*[{["])/.test(new TextDecoder().decode(await file.read(0, Math.min(1024, file.size))));
}

async function* iterateFileRecords(file: InputFile, path: string): AsyncGenerator<ParsedJsonRecord> {
  if (file.size === 0) throw new Error("the file is empty");
  if (!isTablePath(path)) return yield* iterateJsonRecords(file);
  const table = await (/\.parquet$/i.test(path) ? readParquetTable : readDelimited)(file);
  const { columnNames, lineNumbers, delimiter } = table;
  const columns = delimiter ? table.columns.map((cells) => parseTextColumn(cells, delimiter)) : table.columns;
  for (const [row, lineNumber] of lineNumbers.entries()) {
    const cells = columnNames.map((name, index) => [name, columns[index][row]]);
    yield { location: `row ${lineNumber}`, fraction: row / lineNumbers.length, value: Object.fromEntries(cells) };
  }
}

/** A column of flags or numbers gets that type, so that expressions can compare it. Any other is only trimmed. */
function parseTextColumn(rawCells: Value[], delimiter: string): Value[] {
  const cells = mapDistinct(rawCells, normalizeCell);
  const distinct = [...new Set(cells)].filter((cell) => cell !== null);
  if (distinct.every((cell) => /^(true|false)$/i.test(String(cell))))
    return cells.map((cell) => cell && /^t/i.test(String(cell)));
  const decimalMark = detectDecimalMark({ delimiter }, distinct);
  // "007" is a name, and "1,234" is ambiguous without a decimal mark.
  const isNumeric =
    hasOnlyNumericValues(distinct) &&
    !distinct.some((cell) => /^0\d/.test(String(cell)) || (!decimalMark && String(cell).includes(",")));
  return isNumeric
    ? mapDistinct(cells, (cell) => parseScoreCell(cell, decimalMark, String))
    : rawCells.map((cell) => (String(cell).includes("\n") ? cell : String(cell).trim() || null));
}

function validateDocumentSize({ size }: InputFile): void {
  if (size > MAX_ENTRY_BYTES)
    throw new Error(`the file is over the limit of ${formatMebibytes(MAX_ENTRY_BYTES)} for a file that is read whole`);
}
