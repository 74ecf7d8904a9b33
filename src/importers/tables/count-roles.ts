// Assigns the roles in a table whose rows count trials.
import type { CountRule } from "../../study/count-rule-schema";
import { normalizeColumnName, parseMetricName } from "../column-aliases";
import type { AddNote } from "../notes";
import { hasMostlyNumericValues } from "./cells";
import type { CountDetection } from "./count-detection";
import { parseRateCell } from "./count-cells";
import { type TableColumn, findColumn } from "./table-column";
import {
  AVERAGE_PATTERN,
  DISPERSION_PATTERN,
  RATE_PATTERN,
  SETTING_PATTERN,
  isDenominatorHeading,
  isRateColumn,
} from "./headings";
import { METRIC_COLUMN_NAMES } from "./source-table";

/** In a long table of counts, the column that names the event. */
const EVENT_NAME_HEADINGS = [...METRIC_COLUMN_NAMES.filter((name) => name !== "name"), "outcome", "event", "verdict"];

/** The rule that the `countRole` of `columns` amounts to, or undefined if each row is one run. */
export function toCountRule(columns: TableColumn[]): CountRule | undefined {
  const selectHeadings = (role: TableColumn["countRole"]): string | string[] | undefined => {
    const headings = columns.filter(({ countRole }) => countRole === role).map(({ heading }) => heading);
    return headings.length > 1 ? headings : headings[0];
  };
  const [events, rates, trials] = [selectHeadings("events"), selectHeadings("rates"), selectHeadings("trials")];
  return trials === undefined
    ? undefined
    : { ...(events && { events }), ...(rates && { rates }), trials: String(trials) };
}

/** Asks whether the table at `path` holds counts, and gives the set-up for each answer. */
export function createCountQuestionError(counts: CountRule, path: string): Error {
  const formatSetup = (value: string): string => `\`tables: {${toYamlText(path)}: {counts: ${value}}}\``;
  const entries = Object.entries(counts).map(
    ([key, value]) => `${key}: ${Array.isArray(value) ? `[${value.map(toYamlText).join(", ")}]` : toYamlText(value)}`,
  );
  return new Error(
    `${formatCountQuestion(counts)} If so, add ${formatSetup(`{${entries.join(", ")}}`)} to the set-up. If each row is one run, add ${formatSetup("false")}`,
  );
}

/** Quotes all but plain names, so that the rule can be pasted. */
function toYamlText(text: string): string {
  return /^(?!(true|false|null)$)[a-z_][\w./-]*$/i.test(text) ? text : JSON.stringify(text);
}

export function formatCountQuestion({ events, rates, trials }: CountRule): string {
  const formatHeadings = (headings: string | string[]): string => `"${[headings].flat().join('" and "')}"`;
  if (events) return `Does each row count ${formatHeadings(events)} events in "${trials}" trials?`;
  if (rates) return `Does each row give the rate ${formatHeadings(rates)} over "${trials}" trials?`;
  return `Does each row stand for "${trials}" runs with its scores?`;
}

/** Leaves the factors, and the scores of a frequency table, without a role. */
export function assignCountRoles(
  columns: TableColumn[],
  { counts, isConfirmed }: CountDetection,
  addNote: AddNote,
): void {
  const assignCountRole = (heading: string, countRole: TableColumn["countRole"]): void => {
    const column = findColumn(columns, heading);
    if (column.countRole) throw new Error(`"counts" names the column "${heading}" twice`);
    column.countRole = countRole;
    column.isUnconfirmed = !isConfirmed;
    if (countRole === "trials") column.role = "ignore";
    else if (!column.role.startsWith("score_")) column.role = `score_${getEventName(column, columns)}`;
  };
  if (/^\d+$/.test(counts.trials) && !columns.some(({ heading }) => heading === counts.trials)) {
    const cells = columns[0].cells.map(() => counts.trials);
    columns.push({ heading: counts.trials, name: "n", cells, distinct: [counts.trials], role: "" });
  }
  assignCountRole(counts.trials, "trials");
  for (const heading of [counts.events ?? []].flat()) assignCountRole(heading, "events");
  for (const heading of [counts.rates ?? []].flat()) assignCountRole(heading, "rates");
  // These identify a row of counts. In their usual roles they would merge or pair its trials.
  for (const column of columns)
    if (column.role === "id" || column.role === "epoch") column.role = `table_${column.name}`;

  const isNumeric = ({ distinct }: TableColumn): boolean =>
    hasMostlyNumericValues(distinct.map((cell) => parseRateCell(cell)?.value ?? cell));
  const isStatistic = (column: TableColumn): boolean =>
    isRateColumn(column) ||
    isDenominatorHeading(column.name) ||
    [AVERAGE_PATTERN, DISPERSION_PATTERN].some((pattern) => pattern.test(column.name));
  const hasDigitsOnly = ({ distinct }: TableColumn): boolean =>
    !distinct.some((cell) => /\p{L}{3}/u.test(String(cell ?? "")));
  for (const column of columns)
    if (!column.role && isStatistic(column) && hasDigitsOnly(column)) column.role = "ignore";
  if (!counts.events && !counts.rates) return;

  const eventNameColumn = columns.find(
    (column) => !column.role && EVENT_NAME_HEADINGS.includes(column.name) && !isNumeric(column),
  );
  if (eventNameColumn && !columns.some(({ role }) => role === "metric")) eventNameColumn.role = "metric";

  // Another number describes the whole row, so it is no trial's score. It is a factor if rows differ only by it.
  const otherNumbers = columns.filter(
    (column) => !column.role && isNumeric(column) && !SETTING_PATTERN.test(column.name),
  );
  const keyColumns = columns.filter(
    (column) => !column.countRole && column.role !== "ignore" && !otherNumbers.includes(column),
  );
  const countKeys = (keys: TableColumn[]): number =>
    new Set(columns[0].cells.map((_, row) => JSON.stringify(keys.map(({ cells }) => cells[row])))).size;
  const omittedColumns = otherNumbers.filter((column) => {
    const isKey = countKeys([...keyColumns, column]) > countKeys(keyColumns);
    if (isKey) keyColumns.push(column);
    else column.role = "ignore";
    return !isKey;
  });
  if (omittedColumns.length > 0) {
    addNote(
      `excluded, being numbers for a whole row of counts: ${omittedColumns.map(({ heading }) => `"${heading}"`).join(", ")}; the set-up's "counts" can add one to its "events", and "columns" can make one a factor`,
    );
  }
}

/** A generic heading such as `k` takes the name of the table's one rate: `harmful` for `harmful_rate`. */
function getEventName(column: TableColumn, columns: TableColumn[]): string {
  const rateColumns = column.countRole === "rates" ? [column] : columns.filter(isRateColumn);
  const isNamedByRate = rateColumns.length === 1 && (rateColumns[0] === column || /^(k|x|count)$/.test(column.name));
  const rateWords = isNamedByRate ? rateColumns[0].name.split("_").filter((word) => !RATE_PATTERN.test(word)) : [];
  return rateWords.length > 0
    ? normalizeColumnName(rateWords.join("_"))
    : (parseMetricName(column.name) ?? column.name);
}
