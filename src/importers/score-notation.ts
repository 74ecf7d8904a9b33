// Converts scores that are written as lists, fractions or percentages to numbers.
import { max, range } from "d3-array";
import type { Value } from "../study/columns";
import { listDistinct, mapDistinct } from "../study/dictionary";
import { formatCount, toColumnName } from "../util/format";
import { getKnownDirection } from "./known-metrics";
import type { ScoreColumn } from "./metrics";
import type { AddNote } from "./notes";
import { toScoreNumber } from "./score-values";

/** A longer list holds a value for each step or token. */
const MAX_LIST_LENGTH = 20;
const NUMBER_SOURCE = String.raw`(\d+(?:[.,]\d+)?)`;
const FRACTION_PATTERN = new RegExp(String.raw`^${NUMBER_SOURCE}\s*(?:[/⁄]|(?:out\s+)?of)\s*(\d+)$`, "i");
const PERCENTAGE_PATTERN = new RegExp(String.raw`^([-+]?)${NUMBER_SOURCE}\s*(?:%|per\s?cent)$`, "i");
const MISSING_ITEM_PATTERN = /^(|null|none|nan?)$/i;

interface Ratio {
  numerator: number;
  /** Undefined for a percentage. */
  denominator?: number;
}

/** Whether `value` is a number, a flag, a fraction, a percentage or a list of them. */
export function isNumericScore(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0 && parseScoreList(JSON.stringify(value)) !== undefined;
  return typeof value === "string" ? parseRatio(value) !== undefined : /^(number|boolean)$/.test(typeof value);
}

/** Parses a flat list as JSON or Python prints it. Undefined if an item is not a score. */
export function parseScoreList(value: Value): Value[] | undefined {
  const content = typeof value === "string" ? /^\[([^[\]{}]*)\]$/.exec(value)?.[1].trim() : undefined;
  if (!content) return content === undefined ? undefined : [];
  const items = content.split(",").map((item) => item.trim().replace(/^(["'])(.*)\1$/, "$2"));
  const scores = items.map((item) => (MISSING_ITEM_PATTERN.test(item) ? null : item));
  return scores.every((item) => item === null || toScoreNumber(item) !== undefined || parseRatio(item))
    ? scores
    : undefined;
}

/** Returns `column` itself, as the only item, if it has no such notation. */
export function parseScoreNotation(column: ScoreColumn, addNote: AddNote): ScoreColumn[] {
  // An export states that its text is a category.
  if (column.hints.type === "category") return [column];
  const name = toColumnName(column.key ?? column.scorer);
  const addNamedNote = (text: string): void => addNote(`${name}: ${text}`);
  return splitLists(column, name, addNamedNote).map((itemColumn) => convertRatios(itemColumn, addNamedNote));
}

/** Gives each index a metric, as for a list in an Inspect log: the items may be judges, samples or steps. */
function splitLists(column: ScoreColumn, name: string, addNote: AddNote): ScoreColumn[] {
  const listByValue = new Map<Value, Value[]>();
  for (const value of listDistinct(column.values)) {
    const list = parseScoreList(value);
    if (list) listByValue.set(value, list);
  }
  const length = max(listByValue.values(), (list) => list.length);
  if (!length) return [column];
  if (length > MAX_LIST_LENGTH) {
    addNote(`not imported, since its lists have up to ${formatCount(length)} scores; the limit is ${MAX_LIST_LENGTH}`);
    return [];
  }
  const getItems = (index: number): Value[] =>
    mapDistinct(column.values, (value) => (listByValue.get(value) ?? [value])[index] ?? null);
  if (length === 1) return [{ ...column, values: getItems(0) }];
  addNote(`each score is a list, so its items are the metrics ${name}_1 to ${name}_${length}`);
  const hints = { ...column.hints, direction: getKnownDirection(name) ?? column.hints.direction };
  return range(length).map((index) => ({ ...column, key: `${name}_${index + 1}`, values: getItems(index), hints }));
}

function parseRatio(value: Value): Ratio | undefined {
  if (typeof value !== "string") return undefined;
  const text = value.normalize("NFKC").trim();
  const toNumber = (numeral: string): number => Number(numeral.replace(",", "."));
  const percentage = PERCENTAGE_PATTERN.exec(text);
  if (percentage) return { numerator: toNumber(percentage[1] + percentage[2]) };
  const [numerator, denominator] = FRACTION_PATTERN.exec(text)?.slice(1).map(toNumber) ?? [];
  return denominator > 0 && numerator <= denominator ? { numerator, denominator } : undefined;
}

/**
 * Fractions with one denominator are points on that scale. Other fractions, and percentages, are proportions.
 * Plain numbers in the column decide instead, where they fit only one of the two.
 */
function convertRatios(column: ScoreColumn, addNote: AddNote): ScoreColumn {
  const distinct = listDistinct(column.values);
  const ratioByValue = new Map<Value, Ratio>();
  for (const value of distinct) {
    const ratio = parseRatio(value);
    if (ratio) ratioByValue.set(value, ratio);
  }
  if (ratioByValue.size === 0) return column;

  const plainNumbers = distinct.flatMap((value) => (value === null ? [] : (toScoreNumber(value) ?? [])));
  const hasPlainPoints = plainNumbers.some((value) => value > 1);
  const hasPlainProportions = !hasPlainPoints && plainNumbers.some((value) => value > 0 && value < 1);
  const denominators = new Set(ratioByValue.values().map(({ denominator }) => denominator));
  // No one scale fits, so the ratios are reported as invalid cells.
  if (hasPlainPoints && denominators.size > 1) return column;
  const isPoints = hasPlainPoints || (denominators.size === 1 && !denominators.has(undefined) && !hasPlainProportions);
  // The rounding makes "14.3%" equal 0.143, as a threshold is typed.
  const toScore = ({ numerator, denominator = 100 }: Ratio): number =>
    isPoints ? numerator : Number((numerator / denominator).toPrecision(15));

  const [[example, exampleRatio]] = ratioByValue;
  addNote(`scores such as "${example}" are read as numbers such as ${toScore(exampleRatio)}`);
  return {
    ...column,
    values: mapDistinct(column.values, (value) =>
      ratioByValue.has(value) ? toScore(ratioByValue.get(value)!) : value,
    ),
    scaleMaximum: isPoints ? (exampleRatio.denominator ?? 100) : 1,
  };
}
