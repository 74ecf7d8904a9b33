import type { ResultQualification } from "../study/qualification-schema";
import { describeQualifications } from "../study/qualification-text";

/** Spreadsheets evaluate a cell that starts like a formula, even after spaces and in full-width characters. */
const FORMULA_PATTERN = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER_PATTERN = /^[-+]?\d+(\.\d+)?(e[-+]?\d+)?%?$/i;
/** Where the list separator is a semicolon, a spreadsheet starts a new cell after one, whatever the quotes. */
const INNER_FORMULA_PATTERN = /([;\t\n])(?=[ "]*[=+@]|[ "]*-\S*[(|!])/g;

function formatCsvCell(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "object") return formatCsvCell(JSON.stringify(value));
  const text = String(value);
  if (typeof value !== "string" || NUMBER_PATTERN.test(text)) return text;
  return (FORMULA_PATTERN.test(text) ? "'" : "") + text.replace(INNER_FORMULA_PATTERN, "$1'");
}

/** Minimal RFC 4180 quoting. `Papa.unparse` also quotes a cell with a leading or trailing space. */
function quoteCsvCell(text: string): string {
  return /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Formats `rows` as CSV. Text that a spreadsheet would evaluate gets a leading apostrophe. */
export function formatCsvLines(rows: readonly (readonly unknown[])[]): string {
  return rows.map((row) => `${row.map((value) => quoteCsvCell(formatCsvCell(value))).join(",")}\n`).join("");
}

/** A whole file, with the byte-order mark that makes Excel read it as UTF-8. */
export function toCsv(header: readonly string[], rows: readonly (readonly unknown[])[]): string {
  return `\ufeff${formatCsvLines([header])}${formatCsvLines(rows)}`;
}

/** The column that qualifies each row of a table of results. Empty when there is nothing to state. */
export function getQualificationColumn(qualifications: ResultQualification[]): Record<string, string> {
  return qualifications.length > 0 ? { gramscope_caveats: describeQualifications(qualifications) } : {};
}
