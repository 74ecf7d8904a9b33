// Prints a query's rows a batch at a time, so that memory does not grow with the result.
import type { QueryRow } from "../../../query/database";
import type { ResultQualification } from "../../../study/qualification-schema";
import { type OutputOptions, formatTable, sanitizeLine } from "../../node/output";
import { warnOfQualifications } from "./qualified-output";

/** Prints what `printQualified` would for all of `batches`, except that a later batch can widen a column. */
export async function printRowBatches(
  options: OutputOptions,
  qualifications: ResultQualification[],
  batches: AsyncIterable<QueryRow[]>,
): Promise<void> {
  const footerLines = warnOfQualifications(options, qualifications);
  for await (const text of options.json ? formatJsonArray(batches) : formatTextTable(batches, footerLines))
    await new Promise((resolve) => process.stdout.write(text, resolve));
}

async function* formatJsonArray(batches: AsyncIterable<QueryRow[]>): AsyncGenerator<string> {
  let isEmpty = true;
  for await (const rows of batches) {
    yield (isEmpty ? "[" : ",") + JSON.stringify(rows, null, 2).slice("[".length, -"\n]".length);
    isEmpty = false;
  }
  yield isEmpty ? "[]\n" : "\n]\n";
}

async function* formatTextTable(batches: AsyncIterable<QueryRow[]>, footerLines: string[]): AsyncGenerator<string> {
  const formatCell = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  const columnWidths: number[] = [];
  let isEmpty = true;
  for await (const rows of batches) {
    const cells = rows.map((row) => Object.values(row).map(formatCell));
    yield `${formatTable(isEmpty ? [Object.keys(rows[0]), ...cells] : cells, columnWidths).join("\n")}\n`;
    isEmpty = false;
  }
  yield [...(isEmpty ? ["No rows."] : []), ...footerLines].map((line) => `${sanitizeLine(line)}\n`).join("");
}
