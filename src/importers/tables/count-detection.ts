// Decides whether a table's rows count trials, instead of being one run each.
import { greatest, range } from "d3-array";
import type { Value } from "../../study/columns";
import type { TableRule } from "../../study/config-schema";
import type { CountRule } from "../../study/count-rule-schema";
import { mapDistinct } from "../../study/dictionary";
import { parseMetricName } from "../column-aliases";
import { detectDecimalMark, hasMostlyNumericValues } from "./cells";
import { type Rate, isCount, matchesRate, parseCountCell, parseRateCell } from "./count-cells";
import {
  AVERAGE_PATTERN,
  DISPERSION_PATTERN,
  SETTING_PATTERN,
  WITHIN_RUN_UNIT_PATTERN,
  isDenominatorHeading,
  isRateColumn,
  isTrialCountHeading,
} from "./headings";
import type { TableColumn } from "./table-column";

export interface CountDetection {
  counts: CountRule;
  /** A rate column agrees with the counts in every row. Otherwise the user is asked. */
  isConfirmed: boolean;
}

interface CountColumn {
  column: TableColumn;
  values: Value[];
}

const RUN_ID_PATTERN = /^(uuid|run|rollout|(run|rollout|trajectory|transcript|trial|episode)_id)$/;
/** A few invalid rows must lead to an error that names them, not to a table of runs. */
const MIN_VALID_ROW_FRACTION = 0.5;
/** Bounds the search over triples of columns. */
const MAX_CANDIDATE_COLUMNS = 40;

/** Considers the columns that have no role yet. Undefined if each row is one run. */
export function detectCounts(columns: TableColumn[], rule: TableRule): CountDetection | undefined {
  if (rule.counts !== undefined) return rule.counts ? { counts: rule.counts, isConfirmed: true } : undefined;
  const unassigned = columns.filter(({ role }) => !role);
  const hasRunIds = columns.some(({ role, name }) => role === "epoch" || RUN_ID_PATTERN.test(name));
  const isTrialsHeading = hasRunIds ? isTrialCountHeading : isDenominatorHeading;
  if (!unassigned.some((column) => isTrialsHeading(column.name) || (!hasRunIds && isRateColumn(column))))
    return undefined;

  const numericColumns = unassigned.filter(({ name }) => !DISPERSION_PATTERN.test(name));
  const decimalMark =
    rule.decimal ??
    detectDecimalMark(
      {},
      numericColumns.flatMap(({ distinct }) => distinct),
    );
  const countColumns = numericColumns
    .filter((column) => !isRateColumn(column) && !AVERAGE_PATTERN.test(column.name))
    .filter(({ name }) => isDenominatorHeading(name) || !SETTING_PATTERN.test(name))
    .map((column) => ({ column, values: mapDistinct(column.cells, (cell) => parseCountCell(cell, decimalMark)) }))
    .filter(({ values }) =>
      isTrueForMost(
        values.filter((value) => value !== null),
        isCount,
      ),
    )
    .slice(0, MAX_CANDIDATE_COLUMNS);
  const denominators = countColumns
    .filter(({ column }) => (hasRunIds ? isTrialCountHeading(column.name) : !WITHIN_RUN_UNIT_PATTERN.test(column.name)))
    .filter(({ values }) => values.some((value) => isCount(value) && value > 1))
    .toSorted((a, b) => rankDenominator(b) - rankDenominator(a));
  const rateColumns = numericColumns
    .filter((column) => hasFractions(column) || !countColumns.some((other) => other.column === column))
    .filter(({ distinct }) => distinct.some(parseRateCell))
    .slice(0, MAX_CANDIDATE_COLUMNS);

  const rates = new Map(rateColumns.map((column) => [column, mapDistinct(column.cells, parseRateCell)]));
  const pairs = denominators.map((trials) => ({
    trials,
    events: countColumns.filter((events) => isConfirmedPair(events, trials, rates)),
  }));
  const confirmed = greatest(pairs, ({ events }) => events.length);
  if (confirmed?.events.length) {
    const counts = { events: toHeadings(confirmed.events), trials: confirmed.trials.column.heading };
    return { counts, isConfirmed: !hasRunIds };
  }
  const trials = denominators.find(({ column }) => isDenominatorHeading(column.name));
  if (!trials && !hasRunIds) rejectRatesWithoutTrials(columns, rateColumns);
  const eventColumns = countColumns.filter((events) => trials && canCountEvents(events, trials));
  // With an id for each run, a judge's score is that run's.
  if (hasRunIds && (eventColumns.length === 0 || columns.some(({ name }) => parseMetricName(name)))) return undefined;
  const counts = trials && proposeCountRule(columns, trials, eventColumns, rateColumns);
  return counts && { counts, isConfirmed: false };
}

function hasFractions({ distinct }: TableColumn): boolean {
  return distinct.some((cell) => (parseRateCell(cell)?.value ?? 0) % 1 > 0);
}

function rankDenominator({ column }: CountColumn): number {
  return Number(isDenominatorHeading(column.name)) + Number(isTrialCountHeading(column.name));
}

function isTrueForMost<Item>(items: Item[], predicate: (item: Item, index: number) => boolean): boolean {
  return items.length > 0 && items.filter(predicate).length >= items.length * MIN_VALID_ROW_FRACTION;
}

function toHeadings(columns: { column: TableColumn }[]): string | string[] {
  const headings = columns.map(({ column }) => column.heading);
  return headings.length === 1 ? headings[0] : headings;
}

/** `tests_passed` out of `total` describes one run. Out of `n_runs`, it counts runs. */
function canCountEvents(events: CountColumn, trials: CountColumn): boolean {
  const { name } = events.column;
  const isWithinRun = WITHIN_RUN_UNIT_PATTERN.test(name) && !isTrialCountHeading(trials.column.name);
  return events !== trials && !isTrialCountHeading(name) && !isWithinRun;
}

function isConfirmedPair(
  events: CountColumn,
  trials: CountColumn,
  rates: Map<TableColumn, (Rate | undefined)[]>,
): boolean {
  if (!canCountEvents(events, trials)) return false;
  const rows = range(events.values.length).filter(
    (row) => isCount(events.values[row]) && isCount(trials.values[row]) && trials.values[row] !== 0,
  );
  const [eventCounts, trialCounts] = [events.values, trials.values] as number[][];
  if (!isTrueForMost(rows, (row) => eventCounts[row] <= trialCounts[row])) return false;
  return [...rates].some(([rateColumn, cells]) => {
    if (rateColumn === events.column || rateColumn === trials.column) return false;
    const ratedRows = rows.filter((row) => cells[row]);
    // Rates of only 0% and 100% agree with many pairs by chance, so both headings must then be explicit.
    const isInformative = ratedRows.some((row) => eventCounts[row] > 0 && eventCounts[row] < trialCounts[row]);
    const explicitHeadingCount = Number(isRateColumn(rateColumn)) + Number(isDenominatorHeading(trials.column.name));
    return (
      ratedRows.length >= rows.length * MIN_VALID_ROW_FRACTION &&
      explicitHeadingCount >= (isInformative ? 1 : 2) &&
      [1, 100].some((scale) =>
        ratedRows.every((row) => matchesRate(eventCounts[row], trialCounts[row], cells[row]!, scale)),
      )
    );
  });
}

/** Read as runs, a rate for each model would get an interval as if its sample were the rows. */
function rejectRatesWithoutTrials(columns: TableColumn[], rateColumns: TableColumn[]): void {
  const rate = rateColumns.find(isRateColumn);
  const describesRuns = columns.some(
    (column) =>
      ["id", "scenario", "sample"].includes(column.role) || (!isRateColumn(column) && parseMetricName(column.name)),
  );
  if (!rate || describesRuns || new Set(listRowKeys(columns)).size < rate.cells.length) return;
  throw new Error(
    `"${rate.heading}" seems to be a rate over several runs, and no column gives their number; for 100 in each row, set "counts: {rates: ${rate.heading}, trials: 100}" for this table, or "counts: false" to read each row as one run`,
  );
}

/** The likeliest reading of a table that has a `trials` column and no rate that confirms a pair. */
function proposeCountRule(
  columns: TableColumn[],
  trials: CountColumn,
  eventColumns: CountColumn[],
  rateColumns: TableColumn[],
): CountRule | undefined {
  const { heading, name } = trials.column;
  const candidates = eventColumns.filter(({ column }) => !isDenominatorHeading(column.name) || column.name === "count");
  if (isFrequencyTable(columns, trials, candidates)) return { trials: heading };
  // Beside judges' scores, "total" is more likely their sum.
  if (!isTrialCountHeading(name) && candidates.filter(({ column }) => parseMetricName(column.name)).length > 1)
    return undefined;
  const isWithinTrials = (value: Value, row: number): boolean => Number(value) <= Number(trials.values[row]);
  const events = candidates.filter(({ values }) =>
    isTrialCountHeading(name) ? isTrueForMost(values, isWithinTrials) : values.every(isWithinTrials),
  );
  if (events.length > 0) return { events: toHeadings(events), trials: heading };
  const rates = rateColumns.filter(isRateColumn).map((column) => ({ column }));
  if (rates.length > 0) return { rates: toHeadings(rates), trials: heading };
  const average = columns.find((column) => !column.role && AVERAGE_PATTERN.test(column.name));
  if (average && isTrialCountHeading(name)) {
    throw new Error(
      `each row seems to give "${average.heading}" over "${heading}" runs, whose scores cannot be recovered; import a table with a row for each run, or set "counts: false" for this table to read each row as one run`,
    );
  }
  return undefined;
}

/** The text and the settings in each row. */
function listRowKeys(columns: TableColumn[]): string[] {
  const keyColumns = columns.filter(
    (column) =>
      column.role !== "ignore" &&
      !isRateColumn(column) &&
      (!hasMostlyNumericValues(column.distinct) || SETTING_PATTERN.test(column.name)),
  );
  return columns[0].cells.map((_, row) => JSON.stringify(keyColumns.map(({ cells }) => cells[row])));
}

/** Whether each group has a row for each value of one score, with the number of runs that got it. */
function isFrequencyTable(columns: TableColumn[], trials: CountColumn, candidates: CountColumn[]): boolean {
  if (candidates.length !== 1 || !/^(n|count|freq|frequency)$/.test(trials.column.name)) return false;
  const [{ column: score, values }] = candidates;
  const keys = listRowKeys(columns);
  const keysWithScore = new Set(keys.map((key, row) => `${key}${values[row]}`));
  const isScore = parseMetricName(score.name) !== undefined || values.every((value) => value === 0 || value === 1);
  return (
    isScore && new Set(trials.values).size > 1 && new Set(keys).size < keys.length && keysWithScore.size === keys.length
  );
}
