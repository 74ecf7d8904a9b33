import { FilterError } from "../../query/filter/syntax";
import { getErrorMessage } from "../../util/errors";
import { escapeInvisibleCharacters } from "../../util/format";

export interface OutputOptions {
  json?: boolean;
}

/** Logs are untrusted, and a terminal interprets their control characters. */
export function sanitizeLine(text: string): string {
  return escapeInvisibleCharacters(text).replaceAll("\n", " ");
}

/** Prints `data` with `--json`, and otherwise the result of `getLines`. */
export function printResult({ json }: OutputOptions, data: unknown, getLines: () => string[]): void {
  process.stdout.write(`${json ? JSON.stringify(data, null, 2) : getLines().map(sanitizeLine).join("\n")}\n`);
}

export function printWarning(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${sanitizeLine(text)}\n`);
}

/** Overwrites the current line of standard error. Does nothing unless that is a terminal. */
export function printProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${sanitizeLine(text).slice(0, process.stderr.columns - 1)}`);
}

export function reportFatalError(error: unknown): void {
  const locationPrefix = error instanceof FilterError ? `in the filter, at character ${error.range.start + 1}: ` : "";
  printWarning(`gramscope: ${locationPrefix}${getErrorMessage(error)}`);
  process.exitCode = 1;
}

/** Rows as aligned columns. It updates `widths`, so that further calls can continue the table. */
export function formatTable(rows: string[][], widths: number[] = []): string[] {
  const cells = rows.map((row) => row.map(sanitizeLine));
  for (const i of cells[0].keys())
    widths[i] = cells.reduce((maxWidth, row) => Math.max(maxWidth, Math.min(row[i].length, 80)), widths[i] ?? 0);
  return cells.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i]))
      .join("  ")
      .trimEnd(),
  );
}

/** Prefixes the message of any error from `action` with `context`. */
export async function withErrorContext<T>(context: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (cause) {
    throw new Error(`${context}: ${getErrorMessage(cause)}`, { cause });
  }
}
