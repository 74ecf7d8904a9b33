// Parses cell text into missing values and numbers.
import type { Value } from "../../study/columns";
import { isUnsafeInteger } from "../../util/exact-json";
import type { SourceTable } from "./source-table";

const MISSING_VALUE_PATTERN = /^(|na|n\/a|#n\/a|nan|<na>|nat|null|#(div\/0|value|ref|num)!)$/i;
/** Applies only to scores: in a factor column, "none" can be a condition. */
const NO_SCORE_PATTERN = /^(none|[-–—.?]|[-+]?inf(inity)?)$/i;
const DECIMAL_POINT_PATTERN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const DECIMAL_COMMA_PATTERN = /^[-+]?\d*,\d+(e[-+]?\d+)?$/i;
/** Thousands separators. "1,234" is ambiguous: 1.234 in some locales and 1234 in others. */
const GROUPED_NUMBER_PATTERNS = {
  ",": /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/,
  ".": /^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/,
};

export type DecimalMark = "." | ",";

export function normalizeCell(cell: Value): Value {
  if (typeof cell !== "string") return cell;
  const text = cell.trim();
  return MISSING_VALUE_PATTERN.test(text) ? null : text.normalize().replaceAll("\u00a0", " ");
}

/** Undefined when the table does not show which mark it uses. */
export function detectDecimalMark(
  { delimiter }: Pick<SourceTable, "delimiter">,
  distinct: Value[],
): DecimalMark | undefined {
  const texts = distinct.filter((cell) => typeof cell === "string");
  const commas = texts.filter((text) => DECIMAL_COMMA_PATTERN.test(text));
  if (commas.some((text) => !GROUPED_NUMBER_PATTERNS[","].test(text))) return ",";
  if (
    texts.some(
      (text) =>
        text.includes(".") &&
        (DECIMAL_POINT_PATTERN.test(text)
          ? !GROUPED_NUMBER_PATTERNS["."].test(text)
          : GROUPED_NUMBER_PATTERNS[","].test(text)),
    )
  )
    return ".";
  // A semicolon delimiter implies a locale with a decimal comma.
  return commas.length > 0 && delimiter === ";" ? "," : undefined;
}

/** A number where the cell is one, null where it holds no score, and otherwise its text. */
export function parseScoreCell(cell: Value, decimalMark: DecimalMark | undefined, getLocation: () => string): Value {
  if (typeof cell !== "string") return cell;
  if (NO_SCORE_PATTERN.test(cell)) return null;
  let text = cell
    .normalize("NFKC")
    .replace(/^'/, "")
    .replace("−", "-")
    .replace(/(?<=\d)[\s'’](?=\d{3}\b)/g, "");
  if (decimalMark === "," && GROUPED_NUMBER_PATTERNS["."].test(text)) text = text.replaceAll(".", "");
  if (decimalMark !== "," && GROUPED_NUMBER_PATTERNS[","].test(text)) {
    if (!decimalMark && DECIMAL_COMMA_PATTERN.test(text)) {
      throw new Error(
        `${getLocation()} holds "${cell}", where the comma could mark decimals or thousands; set up "decimal" for this table`,
      );
    }
    text = text.replaceAll(",", "");
  }
  if (decimalMark === "," && DECIMAL_COMMA_PATTERN.test(text)) text = text.replace(",", ".");
  return DECIMAL_POINT_PATTERN.test(text) && Number.isFinite(Number(text)) ? Number(text) : cell;
}

/** An object, or a list of them. */
export function isNestedScoreCell(cell: Value): boolean {
  return typeof cell === "string" && /^(\{|\[\s*\{)/.test(cell);
}

function isNumericCell(cell: Value): boolean {
  if (typeof cell !== "string") return typeof cell === "number";
  // An identifier, which a double would round.
  if (isUnsafeInteger(cell)) return false;
  return [
    DECIMAL_POINT_PATTERN,
    DECIMAL_COMMA_PATTERN,
    GROUPED_NUMBER_PATTERNS[","],
    GROUPED_NUMBER_PATTERNS["."],
  ].some((pattern) => pattern.test(cell.normalize("NFKC").replace("−", "-")));
}

export function hasMostlyNumericValues(distinct: Value[]): boolean {
  const nonNullValues = distinct.filter((cell) => cell !== null && !NO_SCORE_PATTERN.test(String(cell)));
  return nonNullValues.length > 0 && nonNullValues.filter(isNumericCell).length >= nonNullValues.length / 2;
}

/** The distinct values that are neither missing nor numbers. */
export function listTextValues(distinct: Value[]): Value[] {
  return distinct.filter((cell) => cell !== null && !NO_SCORE_PATTERN.test(String(cell)) && !isNumericCell(cell));
}

export function hasOnlyNumericValues(distinct: Value[]): boolean {
  const nonNullValues = distinct.filter((cell) => cell !== null && !NO_SCORE_PATTERN.test(String(cell)));
  return nonNullValues.length > 0 && nonNullValues.every(isNumericCell);
}
