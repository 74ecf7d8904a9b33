// Expands each row of a count table into its trials.
import { cumsum, group, sum } from "d3-array";
import type { Value } from "../../study/columns";
import type { TableRule } from "../../study/config-schema";
import { listDistinct, selectRows } from "../../study/dictionary";
import { formatCount, formatPlural, truncateText } from "../../util/format";
import { MAX_TRAJECTORIES } from "../../util/limits";
import { normalizeColumnName } from "../column-aliases";
import type { AddNote } from "../notes";
import { detectDecimalMark } from "./cells";
import { deriveEventCount, isCount, parseCountCell, parseRateCell } from "./count-cells";
import { type TrialGroup, layOutTrials } from "./count-overlap";
import type { ParsedTable, TableColumn } from "./table-column";
import { validateTableSize } from "./source-table";

/** Validates the counts, and groups rows that count different events in the same trials. */
function readTrialGroups({ columns, lineNumbers }: ParsedTable, rule: TableRule): TrialGroup[] {
  const trials = columns.find(({ countRole }) => countRole === "trials")!;
  const eventColumns = columns.filter(({ countRole }) => countRole === "events" || countRole === "rates");
  const metricNames = columns.find(({ role }) => role === "metric")?.cells;
  const unusedOrCounted = columns.filter(({ role, countRole }) => countRole || role === "ignore");
  const decimalMark =
    rule.decimal ??
    detectDecimalMark(
      {},
      unusedOrCounted.flatMap(({ distinct }) => distinct),
    );
  const throwInvalidCell = ({ heading, cells }: TableColumn, row: number, reason: string): never => {
    const content = cells[row] === null ? "is empty" : `holds "${truncateText(String(cells[row]), 40)}"`;
    throw new Error(`row ${lineNumbers[row]} of "${heading}" ${content}, ${reason}`);
  };
  const parseCount = (column: TableColumn, row: number): number | null => {
    const count = parseCountCell(column.cells[row], decimalMark);
    if (count === null || rule.missing?.includes(String(column.cells[row]))) return null;
    return isCount(count) ? count : throwInvalidCell(column, row, "which is not a whole number of 0 or more");
  };
  const rateScales = new Map(eventColumns.map((column) => [column, getRateScale(column)]));
  const readEventCount = (column: TableColumn, row: number, trialCount: number | null): number | null => {
    if (column.countRole === "rates" && (trialCount === 0 || parseCountCell(column.cells[row], ",") === null))
      return null;
    const count = column.countRole === "events" ? parseCount(column, row) : undefined;
    if (count === null) return null;
    if (trialCount === null) return throwInvalidCell(trials, row, `but "${column.heading}" is not`);
    const trialsText = `${formatPlural(trialCount, "trial")} in "${trials.heading}"`;
    if (count !== undefined)
      return count <= trialCount ? count : throwInvalidCell(column, row, `more than the ${trialsText}`);
    const rate = parseRateCell(column.cells[row]);
    return (
      (rate && deriveEventCount(rate, trialCount, rateScales.get(column)!)) ??
      throwInvalidCell(column, row, `which does not determine a whole number of events in the ${trialsText}`)
    );
  };

  const trialGroups = lineNumbers.map((_, row): TrialGroup => {
    const trialCount = parseCount(trials, row);
    if (metricNames?.[row] === null) throw new Error(`row ${lineNumbers[row]} does not name its metric`);
    const getMetricName = ({ role }: TableColumn): string =>
      metricNames
        ? normalizeColumnName(`${metricNames[row]} ${eventColumns.length > 1 ? role.slice("score_".length) : ""}`)
        : role.slice("score_".length);
    const eventCounts = eventColumns.map(
      (column) => [getMetricName(column), readEventCount(column, row, trialCount)] as const,
    );
    return { row, trialCount: trialCount ?? 0, eventCounts: new Map(eventCounts) };
  });
  return metricNames ? mergeMetricRows(trialGroups, columns) : trialGroups;
}

function getRateScale({ heading, name, distinct }: TableColumn): number {
  const isPercentage =
    heading.includes("%") ||
    /pct|perc/.test(name) ||
    distinct.some((cell) => String(cell).includes("%") || (parseRateCell(cell)?.value ?? 0) > 1);
  return isPercentage ? 100 : 1;
}

/** In a long table, rows with equal factors and trial counts describe the same trials, unless a metric repeats. */
function mergeMetricRows(trialGroups: TrialGroup[], columns: TableColumn[]): TrialGroup[] {
  const factorColumns = columns.filter(({ role, countRole }) => !countRole && role !== "metric" && role !== "ignore");
  const getKey = ({ row, trialCount }: TrialGroup): string =>
    JSON.stringify([trialCount, factorColumns.map(({ cells }) => cells[row])]);
  return [...group(trialGroups, getKey).values()].flatMap((equalGroups) => {
    const eventCounts = equalGroups.flatMap((trialGroup) => [...trialGroup.eventCounts]);
    const merged = { ...equalGroups[0], eventCounts: new Map(eventCounts) };
    return merged.eventCounts.size === eventCounts.length ? [merged] : equalGroups;
  });
}

/** Returns a wide table with a row for each trial, and true or false for each event. */
export function expandTrials(table: ParsedTable, rule: TableRule, addNote: AddNote): ParsedTable {
  const rowGroups = readTrialGroups(table, rule);
  const { trialGroups, isPartition, createEventColumns } = layOutTrials(rowGroups, addNote);
  const trialCount = sum(trialGroups, (trialGroup) => trialGroup.trialCount);
  const { heading } = table.columns.find(({ countRole }) => countRole === "trials")!;
  if (trialCount === 0 || trialCount > MAX_TRAJECTORIES) {
    throw new Error(
      `"${heading}" sums to ${formatPlural(trialCount, "trial")}; a study holds from 1 to ${formatCount(MAX_TRAJECTORIES)} trajectories`,
    );
  }
  const metricNames = [...new Set(trialGroups.flatMap(({ eventCounts }) => [...eventCounts.keys()]))];
  const keptColumns = table.columns.filter(
    ({ role, countRole }) => !countRole && role !== "ignore" && role !== "metric",
  );
  validateTableSize(trialCount, keptColumns.length + metricNames.length);

  addNote(
    `${formatPlural(table.lineNumbers.length, "row")} of counts read as ${formatPlural(
      sum(rowGroups, (rowGroup) => rowGroup.trialCount),
      "trial",
    )}, from "${heading}"`,
  );
  const emptyGroups = rowGroups.filter((trialGroup) => trialGroup.trialCount === 0);
  if (emptyGroups.length > 0)
    addNote(
      `${formatPlural(emptyGroups.length, "row")} with no trials excluded, such as row ${table.lineNumbers[emptyGroups[0].row]}`,
    );

  const trialRows = new Int32Array(trialCount);
  const groupOffsets = cumsum(trialGroups, (trialGroup) => trialGroup.trialCount).map(
    (end, i) => end - trialGroups[i].trialCount,
  );
  for (const [i, { row, trialCount: count }] of trialGroups.entries())
    trialRows.fill(row, groupOffsets[i], groupOffsets[i] + count);
  const createColumn = (column: Omit<TableColumn, "cells" | "distinct">, cells: Value[]): TableColumn => {
    return { ...column, cells, distinct: listDistinct(cells) };
  };
  const expandEvents = (name: string): Value[] => {
    const events = new Array<Value>(trialCount).fill(null);
    const earlierNames = isPartition ? metricNames.slice(0, metricNames.indexOf(name)) : [];
    for (const [i, { eventCounts, trialCount: count }] of trialGroups.entries()) {
      const eventCount = eventCounts.get(name);
      // A long table omits the outcomes that never occurred.
      if (eventCount === null || (eventCount === undefined && !isPartition)) continue;
      const start = groupOffsets[i] + sum(earlierNames, (earlierName) => eventCounts.get(earlierName));
      events.fill(false, groupOffsets[i], groupOffsets[i] + count).fill(true, start, start + (eventCount ?? 0));
    }
    return events;
  };
  return {
    lineNumbers: Array.from(trialRows, (row) => table.lineNumbers[row]),
    columns: [
      ...keptColumns.map((column) => createColumn(column, selectRows(column.cells, trialRows))),
      ...createEventColumns(),
      ...metricNames.map((name) =>
        createColumn({ heading: name, name, role: `score_${name}`, countRole: "events" }, expandEvents(name)),
      ),
    ],
  };
}
