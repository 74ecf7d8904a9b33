// Parses a column of scores, and finds the cells in it that are not scores.
import { extent, range } from "d3-array";
import type { Value } from "../study/columns";
import { listDistinct, mapDistinct } from "../study/dictionary";
import { formatPlural, truncateText } from "../util/format";
import type { AddNote } from "./notes";

export interface ScoreContext {
  /** The name or the source implies a numeric scale from 1 to 10. */
  hasKnownScale: boolean;
  /** Whether -1 can be a score, as in a reward or a difference. */
  isSigned: boolean;
  /** From the set-up. Replaces the inferred sentinels. */
  missingValues?: string[];
  /** Set for a table, whose rule can correct an inference. */
  getLocation?: (index: number) => string;
}

const GRADE_VALUES = new Map(Object.entries({ C: 1, P: 0.5, I: 0, N: 0 }));
const BOOLEAN_WORD_VALUES = new Map(Object.entries({ yes: 1, true: 1, no: 0, false: 0 }));
const NUMERAL_PATTERN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$/i;
export const FAILURE_TEXT_PATTERN = /^(x|\?+|tbd|todo|unknown|missing|skipped|invalid|pending)$|error|fail|time.?out/i;
const NINES_PATTERN = /^-?9{2,}$/;
/** One score off a known scale is a typing error only beside this many on it. A 0 may be the floor of a 0–10 scale. */
const MIN_SCORES_BESIDE_OUTLIER = 9;
const MIN_SCORES_BESIDE_ZERO = 19;
const MAX_NAMED_CELLS = 3;

export function toScoreNumber(value: Value): number | undefined {
  if (typeof value !== "string") return Number(value);
  const text = value.trim();
  if (NUMERAL_PATTERN.test(text)) return Number(text);
  return GRADE_VALUES.get(text) ?? BOOLEAN_WORD_VALUES.get(text.toLowerCase());
}

/** Returns numbers, or text for a category. A cell that is not a score becomes null, and is named in a note. */
export function parseScoreValues(cells: Value[], context: ScoreContext, addNote: AddNote): Value[] {
  const reportMissing = (indexes: number[], reason: string): void => {
    if (indexes.length === 0) return;
    const examples = indexes.slice(0, MAX_NAMED_CELLS).map((index) => {
      const text = `"${truncateText(String(cells[index]), 40)}"`;
      return context.getLocation ? `${text} in ${context.getLocation(index)}` : text;
    });
    const list = `${indexes.length > MAX_NAMED_CELLS ? "such as " : ""}${[...new Set(examples)].join(", ")}`;
    addNote(`${formatPlural(indexes.length, "score")} counted as missing, ${reason}: ${list}`);
  };
  const findIndexes = (values: Value[], predicate: (value: Value) => boolean): number[] => {
    const matches = new Set(listDistinct(values).filter((value) => value !== null && predicate(value)));
    return matches.size === 0 ? [] : range(values.length).filter((index) => matches.has(values[index]));
  };

  const values = mapDistinct(cells, (cell) => (context.missingValues?.includes(String(cell)) ? null : cell));
  if (isCategoryColumn(values, context)) return mapDistinct(values, (value) => (value === null ? null : String(value)));

  // Among numerals, a stray "C" or "N" is not a grade.
  const isNumeral = (value: Value): boolean => typeof value === "number" || NUMERAL_PATTERN.test(String(value).trim());
  const hasScaleNumerals = listDistinct(values).some((value) => isNumeral(value) && Number(value) > 1);
  const toNumber = (value: Value): number | undefined =>
    hasScaleNumerals && GRADE_VALUES.has(value as string) ? undefined : toScoreNumber(value);
  reportMissing(
    findIndexes(values, (value) => toNumber(value) === undefined),
    "not being numbers",
  );
  const numbers = mapDistinct(values, (value) => (value === null ? null : (toNumber(value) ?? null)));
  const sentinels = context.missingValues ? new Set() : findSentinels(numbers, context);
  if (sentinels.size === 0) return numbers;
  const hint = context.getLocation ? ' ("missing: []" in the table\'s set-up keeps them)' : "";
  reportMissing(
    findIndexes(numbers, (value) => sentinels.has(value)),
    `being off the scale of the others${hint}`,
  );
  return mapDistinct(numbers, (value) => (sentinels.has(value) ? null : value));
}

function isCategoryColumn(cells: Value[], { hasKnownScale }: ScoreContext): boolean {
  const distinct = listDistinct(cells).filter((value) => value !== null);
  if (distinct.length > 0 && distinct.every((value) => toScoreNumber(value) !== undefined)) return false;
  const values = cells.filter((value) => value !== null);
  const texts = values.filter((value) => toScoreNumber(value) === undefined).map(String);
  const labels = texts.filter((text) => !FAILURE_TEXT_PATTERN.test(text));
  // Such as "pass" and "fail".
  if (texts.length === values.length) return labels.length > 0 || !hasKnownScale;
  // Beside "A" or "B", a "C" is a choice and not a grade.
  const hasGrades = values.some((value) => GRADE_VALUES.has(value as string));
  return labels.length > values.length / 2 || (hasGrades && labels.some((text) => /^[A-Z]$/.test(text)));
}

/** The values that stand for "no score", such as -1 or 999. */
function findSentinels(
  numbers: (number | null)[],
  { hasKnownScale, isSigned, getLocation }: ScoreContext,
): Set<number> {
  if (!hasKnownScale && !getLocation) return new Set();
  const distinct = listDistinct(numbers).filter((value) => value !== null);
  const isCandidate = (value: number): boolean => value === -1 || value === -9 || NINES_PATTERN.test(String(value));
  const [lowest = 1, highest = 1] = extent(distinct.filter((value) => !isCandidate(value)));
  if (lowest < 0 || (!hasKnownScale && distinct.every(isCandidate))) return new Set();
  const isSentinel = (value: number): boolean => {
    if (hasKnownScale) return value < 0 || highest <= 10 || value > 100;
    // -1, 0 and 1 can be a scale of their own, and 99 a score out of 100.
    return value > 0 || value < -9
      ? Math.abs(value) > Math.max(100, highest * 5) || value === -99
      : !isSigned && highest >= 5 && value === -1;
  };
  const sentinels = new Set(distinct.filter((value) => isCandidate(value) && isSentinel(value)));
  if (!hasKnownScale || highest <= 1) return sentinels;

  const isOutlier = (value: number): boolean => !sentinels.has(value) && (value < 1 || value > 10);
  if (!distinct.some(isOutlier)) return sentinels;
  const scores = numbers.filter((value): value is number => value !== null && !sentinels.has(value));
  const outliers = scores.filter(isOutlier);
  const minScoreCount = outliers[0] === 0 ? MIN_SCORES_BESIDE_ZERO : MIN_SCORES_BESIDE_OUTLIER;
  return outliers.length === 1 && scores.length > minScoreCount ? sentinels.add(outliers[0]) : sentinels;
}
