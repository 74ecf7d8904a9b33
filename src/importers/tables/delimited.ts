// Reads CSV and TSV, detecting the delimiter and the header row.
import { greatest } from "d3-array";
import Papa from "papaparse";
import { createColumn, encodeIntegers, mergeRepeatedValues } from "../../study/dictionary";
import type { InputFile } from "../../util/files";
import { MAX_TABLE_BYTES, formatMebibytes } from "../../util/limits";
import { decodeTextFile, detectEncoding, normalizeLineEndings } from "../../util/text";
import { UnsupportedFormatError } from "../trajectory";
import { DelimitedScanner } from "./delimited-scanner";
import { HEADER_SAMPLE_ROWS, type TableHeader, findHeader } from "./header";
import { type SourceTable, validateTableSize } from "./source-table";

const DELIMITERS = [",", ";", "\t", "|"];
const SNIFF_BYTES = 2 ** 18;

type DelimitedLayout = TableHeader & { delimiter: string };

export async function readDelimited(file: InputFile): Promise<SourceTable> {
  const head = await file.read(0, Math.min(SNIFF_BYTES, file.size));
  // Lenient, since `head` can end inside a character and the file may not be text.
  const layout = findLayout(new TextDecoder(detectEncoding(head)).decode(head));
  const hasTableExtension = /\.[ct]sv$/i.test(file.path);
  // Without a table extension, commas alone do not indicate a table.
  const isResultsTable =
    layout && layout.knownColumnCount >= 2 && layout.columnNames.length === layout.width && layout.delimiter !== "|";
  if (!layout || !(hasTableExtension || isResultsTable))
    throw new UnsupportedFormatError(
      hasTableExtension ? "the table has fewer than two columns" : "not a log or a table",
    );
  if (file.size > MAX_TABLE_BYTES)
    throw new Error(
      `the file has ${formatMebibytes(file.size)}, over the limit of ${formatMebibytes(MAX_TABLE_BYTES)} for a table`,
    );

  // Concatenated files can mix line endings.
  return readRows(file.path, normalizeLineEndings(decodeTextFile(await file.read(0, file.size))), layout);
}

/** Searches for the header under each delimiter: titles and decimal commas defeat Papa Parse's detection. */
function findLayout(head: string): DelimitedLayout | undefined {
  const text = normalizeLineEndings(head);
  const layouts = DELIMITERS.flatMap((delimiter): DelimitedLayout[] => {
    const header = findHeader(
      Papa.parse<string[]>(text, { delimiter, newline: "\n", preview: HEADER_SAMPLE_ROWS }).data,
    );
    return header ? [{ ...header, delimiter }] : [];
  });
  return greatest(layouts, ({ knownColumnCount, width }) => knownColumnCount * 10_000 + width);
}

function readRows(path: string, text: string, layout: DelimitedLayout): SourceTable {
  const { delimiter, headerRowIndex, width } = layout;
  validateTableSize(0, layout.columnNames.length);
  let { columnNames } = layout;
  const scanner = new DelimitedScanner(text, delimiter);
  const { texts, textIndexes } = scanner;
  const hasText = (textIndex: number): boolean => texts[textIndex].trim() !== "";
  const isHeading = (columnName: string, i: number): boolean =>
    texts[textIndexes[i]]?.replace("\ufeff", "").trim() === columnName;
  // Indexes in `texts`, where 0 is an empty cell.
  let columns: Int32Array[] = [];
  const lineNumbers: number[] = [];
  for (let lineNumber = 1; scanner.readRow(); lineNumber++) {
    if (lineNumber <= headerRowIndex + 1 || !textIndexes.some(hasText)) continue;
    if (scanner.hasQuoteError)
      throw new Error(`row ${lineNumber} has a quotation mark that is not closed or not doubled`);
    // Concatenated files repeat their header.
    if (layout.columnNames.every(isHeading)) continue;
    const row = lineNumbers.length;
    // R's write.table gives row names no heading at all.
    if (row === 0 && width === columnNames.length + 1 && texts[textIndexes[0]] === "1" && textIndexes.at(-1))
      columnNames = ["", ...columnNames];
    if (textIndexes.length > columnNames.length && textIndexes.slice(columnNames.length).some(hasText)) {
      throw new Error(
        `row ${lineNumber} has ${textIndexes.length} cells under ${columnNames.length} headings; a "${delimiter}" in a value needs quotation marks`,
      );
    }
    validateTableSize(lineNumbers.push(lineNumber), columnNames.length);
    if (row === 0) columns = columnNames.map(() => new Int32Array(1));
    if (row === columns[0].length) columns = columns.map(doubleCapacity);
    for (let i = 0; i < columns.length && i < textIndexes.length; i++) columns[i][row] = textIndexes[i];
  }
  if (lineNumbers.length === 0) throw new UnsupportedFormatError("a table with no rows");
  const toColumn = (cells: Int32Array): string[] => {
    const { distinct, codes } = encodeIntegers(cells.subarray(0, lineNumbers.length), texts.length);
    return createColumn(
      mergeRepeatedValues(
        distinct.map((textIndex) => texts[textIndex]),
        codes,
      ),
    );
  };
  return { path, columnNames, columns: columns.map(toColumn), lineNumbers, delimiter };
}

function doubleCapacity(cells: Int32Array<ArrayBufferLike>): Int32Array {
  return new Int32Array((cells.buffer as ArrayBuffer).transfer(cells.byteLength * 2));
}
