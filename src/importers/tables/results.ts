// Parses a table's rows into factors and scores, before rows are grouped into trajectories.
import { group, min, range } from "d3-array";
import { CORE_COLUMNS, STATUSES, type Status, type Table, type Value, isCoreColumn } from "../../study/columns";
import type { TableRule } from "../../study/config-schema";
import { createConstantColumn, listDistinct, mapDistinct, selectRows } from "../../study/dictionary";
import { formatPlural, truncateText } from "../../util/format";
import { toBoolean } from "../field-factors";
import { isSecret, sanitizeError, sanitizeModelName, toFactorValue } from "../fields";
import { type NamedScores, toMetrics } from "../metrics";
import { parseScoreList } from "../score-notation";
import { isErrorValue, parseMetricName, normalizeColumnName, parseStatus } from "../column-aliases";
import { type DecimalMark, normalizeCell, detectDecimalMark, hasOnlyNumericValues, parseScoreCell } from "./cells";
import { createCountQuestionError, toCountRule } from "./count-roles";
import { expandTrials } from "./count-rows";
import { expandScoreColumns, toHashedMetrics } from "./nested-scores";
import { isDatasetPart, parsePartitions } from "./partitions";
import { findSummaryRows } from "./summary-rows";
import type { ParsedTable, TableColumn } from "./table-column";
import { convertScoutScan, isScoutScan } from "./scout";
import type { SourceTable } from "./source-table";
import type { AddNote } from "../notes";

export interface TableResults {
  path: string;
  lineNumbers: number[];
  columns: TableColumn[];
  /** By role, with a value for each row. */
  factors: Table;
  /** Each has a value and a judge for each of its `rows`. */
  scores: (NamedScores & { rows: number[] })[];
  /** What row ids are a hash of. Lists, fractions and percentages are not converted in it, so that ids stay stable. */
  hashedContent: { factors: Table; scores: NamedScores[] };
  /** The rows are the trials of a table of counts, so they cannot be grouped or joined. */
  trialCounts: boolean;
}

/** Normalizes the cells and removes summary rows. */
export function parseTableColumns(input: SourceTable, addNote: AddNote): ParsedTable {
  const {
    columnNames,
    columns: rawColumns,
    lineNumbers,
  } = isScoutScan(input.columnNames) ? convertScoutScan(input) : input;
  const createColumn = (heading: string, cells: Value[]): TableColumn => {
    return { heading, name: normalizeColumnName(heading), cells, distinct: listDistinct(cells), role: "" };
  };
  const columns = columnNames.map((heading, i) => createColumn(heading, mapDistinct(rawColumns[i], normalizeCell)));
  // The Parquet reader has already added its partitions.
  for (const [heading, value] of isDatasetPart(input.path) ? parsePartitions(input.path) : []) {
    if (!input.columnNames.includes(heading))
      columns.push(createColumn(heading, createConstantColumn(value, lineNumbers.length)));
  }
  const summaryRows = findSummaryRows(columns);
  if (summaryRows.size === 0) return { columns, lineNumbers };

  const firstLine = lineNumbers[min(summaryRows)!];
  addNote(`${formatPlural(summaryRows.size, "row")} of totals, averages or remarks excluded, such as row ${firstLine}`);
  const runRows = range(lineNumbers.length).filter((row) => !summaryRows.has(row));
  const rowIndexes = new Int32Array(runRows);
  return {
    columns: columns.map(({ heading, cells }) => createColumn(heading, selectRows(cells, rowIndexes))),
    lineNumbers: runRows.map((row) => lineNumbers[row]),
  };
}

/** Throws if the table looks like counts and nothing confirms it. */
export function readTableResults(
  sourceTable: SourceTable,
  parsedTable: ParsedTable,
  rule: TableRule,
  addNote: AddNote,
): TableResults {
  const counts = toCountRule(parsedTable.columns);
  if (counts && parsedTable.columns.some(({ isUnconfirmed }) => isUnconfirmed))
    throw createCountQuestionError(counts, sourceTable.path);
  const { columns, lineNumbers } = counts ? expandTrials(parsedTable, rule, addNote) : parsedTable;
  const isScore = ({ role }: TableColumn): boolean => role === "value" || role.startsWith("score_");
  const decimalMark =
    rule.decimal ??
    detectDecimalMark(
      sourceTable,
      columns.filter(isScore).flatMap(({ distinct }) => distinct),
    );
  const formatCellLocation = ({ heading }: TableColumn, row: number): string =>
    `row ${lineNumbers[row]} of "${heading}"`;
  const parseScores = (column: TableColumn): Value[] =>
    mapDistinct(column.cells, (cell, row) => parseScoreCell(cell, decimalMark, () => formatCellLocation(column, row)));

  const factors: Table = new Map();
  const omittedColumns: string[] = [];
  for (const column of columns.filter((other) => !isScore(other) && other.role !== "ignore")) {
    const values =
      column.role === "metric"
        ? column.cells
        : isCoreColumn(column.role)
          ? mapDistinct(column.cells, (cell, row) =>
              parseCoreValue(column.role, cell, rule, formatCellLocation(column, row)),
            )
          : toFactorValues(column, rule.decimal ?? detectDecimalMark(sourceTable, column.distinct) ?? decimalMark);
    const nearDuplicates =
      column.role === "status" || column.role === "metric" ? undefined : findNearDuplicates(values);
    if (nearDuplicates)
      addNote(
        `"${column.heading}" has both "${nearDuplicates[0]}" and "${nearDuplicates[1]}", which count as different values`,
      );
    if (values) factors.set(column.role, values);
    else if (column.role !== "error") omittedColumns.push(`"${column.heading}"`);
  }
  if (omittedColumns.length > 0)
    addNote(`excluded, holding long text, URLs or credentials: ${omittedColumns.join(", ")}`);
  addStatus(factors, columns);

  const allRows = range(lineNumbers.length);
  const getJudgeValues = (metric: string): Value[] | undefined =>
    factors.get(`judge_${metric}`) ?? factors.get("judge");
  const readScores = (column: TableColumn, convert: typeof toMetrics, report: AddNote): TableResults["scores"] => {
    const values = parseScores(column);
    const parts =
      column.role === "value"
        ? splitByMetric(factors.get("metric")!, lineNumbers)
        : [[column.role.replace(/^score_/, ""), allRows] as const];
    return parts.flatMap(([name, rows]) => {
      const selectRowValues = (cells: Value[]): Value[] => (rows === allRows ? cells : rows.map((row) => cells[row]));
      const judges =
        getJudgeValues(name) && !rule.judge
          ? selectRowValues(getJudgeValues(name)!)
          : createConstantColumn(rule.judge ?? null, rows.length);
      const scoreColumns = expandScoreColumns(name, selectRowValues(values), judges).map((scoreColumn) => ({
        ...scoreColumn,
        missingValues: rule.missing,
        getLocation: (index: number) => `row ${lineNumbers[rows[index]]}`,
      }));
      return convert(scoreColumns, report).map((metricScores) => ({ ...metricScores, rows }));
    });
  };
  const scoreColumns = columns.filter(isScore);
  const listColumns = columns.filter(({ role, distinct }) => role === "scores" && distinct.some(parseScoreList));
  const scores = [...scoreColumns, ...listColumns].flatMap((column) => readScores(column, toMetrics, addNote));
  const hasNotation =
    scoreColumns.some(({ distinct }) =>
      distinct.some((cell) => typeof cell === "string" && /[[/⁄%％]|of|cent/i.test(cell)),
    ) || listColumns.length > 0;
  const literalScores = hasNotation
    ? scoreColumns.flatMap((column) => readScores(column, toHashedMetrics, () => {}))
    : scores;
  for (const { metric } of [...scores, ...literalScores]) factors.delete(`judge_${metric.name}`);
  const hashedContent = { factors: new Map(factors), scores: literalScores };
  for (const { role } of listColumns) factors.delete(role);
  // The roles feed the chart of reasoning against action, which needs both scores of each single trial.
  if (columns.filter(({ countRole }) => countRole).length > 1) for (const { metric } of scores) metric.role = null;
  return {
    path: sourceTable.path,
    lineNumbers,
    columns,
    factors,
    scores,
    hashedContent,
    trialCounts: counts !== undefined,
  };
}

/** Two values that differ only in case, Unicode form or a trailing period. */
function findNearDuplicates(values: Value[] | undefined): [string, string] | undefined {
  const seen = new Map<string, string>();
  for (const label of listDistinct(values ?? [])) {
    if (typeof label !== "string") continue;
    const normalized = label.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    if (seen.has(normalized)) return [seen.get(normalized)!, label];
    seen.set(normalized, label);
  }
  return undefined;
}

function splitByMetric(names: Value[], lineNumbers: number[]): [string, number[]][] {
  const missingIndex = names.indexOf(null);
  if (missingIndex >= 0) throw new Error(`row ${lineNumbers[missingIndex]} does not name its metric`);
  const normalizedNames = mapDistinct(
    names,
    (name) => parseMetricName(normalizeColumnName(String(name))) ?? normalizeColumnName(String(name)),
  );
  return [...group(lineNumbers.keys(), (row) => normalizedNames[row])];
}

function parseCoreValue(role: string, cell: Value, rule: TableRule, location: string): Value {
  if (cell === null) return null;
  const text = String(cell);
  const throwInvalidValue = (expected: string): never => {
    throw new Error(`${location} holds "${truncateText(text, 40)}", which is not ${expected}`);
  };
  if (role === "status") {
    const mapped = Object.entries(rule.status ?? {}).find(([label]) => label.toLowerCase() === text.toLowerCase());
    return (
      mapped?.[1] ??
      parseStatus(text) ??
      throwInvalidValue(`one of ${STATUSES.join(", ")}; the set-up's "status" can say which it means`)
    );
  }
  const type = CORE_COLUMNS[role as keyof typeof CORE_COLUMNS];
  if (type === "boolean") return toBoolean(cell) ?? throwInvalidValue("true or false");
  if (type === "number") return /^\d{1,9}([.,]0+)?$/.test(text) ? parseInt(text) : throwInvalidValue("a whole number");
  if (role === "status_reason") return sanitizeError(text);
  return role === "log" && /^(\/|~|\w+:[\\/])/.test(text) ? text.split(/[\\/]/).at(-1)! : sanitizeModelName(text);
}

/** Undefined if the column holds long text, URLs or credentials. */
function toFactorValues(
  { name, cells, distinct }: TableColumn,
  decimalMark: DecimalMark | undefined,
): Value[] | undefined {
  const nonNullValues = distinct.filter((cell) => cell !== null);
  if (nonNullValues.some((cell) => toFactorValue(cell) === null || isSecret(name, cell))) return undefined;
  const isFlag = nonNullValues.every((cell) => /^(true|false)$/i.test(String(cell)));
  if (isFlag) return mapDistinct(cells, (cell) => (cell === null ? null : toBoolean(cell)!));
  // "007" is a name, and version 4.10 is not version 4.1.
  const isNumericFactor =
    hasOnlyNumericValues(nonNullValues) &&
    !nonNullValues.some((cell) => /^0\d/.test(String(cell))) &&
    (decimalMark || !nonNullValues.join("").includes(","));
  const toNumber = (cell: Value): Value => parseScoreCell(cell, decimalMark, String);
  if (
    isNumericFactor &&
    new Set(nonNullValues.map(toNumber)).size === nonNullValues.length &&
    !nonNullValues.map(toNumber).some((cell) => typeof cell === "string")
  )
    return mapDistinct(cells, toNumber);
  return mapDistinct(cells, (cell) => (cell === null ? null : String(toFactorValue(cell))));
}

/** Derives `status` from the `error` and `limit` columns of Inspect's and Scout's tables. */
function addStatus(factors: Table, columns: TableColumn[]): void {
  const getTextColumn = (role: string): Value[] | undefined =>
    columns.find((column) => column.role === role && !hasOnlyNumericValues(column.distinct))?.cells;
  const [errors, limits] = [getTextColumn("error"), getTextColumn("limit")];
  if (factors.has("status") || !errors) return;
  const statuses = errors.map((error, row): Status =>
    isErrorValue(error) ? "error" : isErrorValue(limits?.[row]) ? "cut_off" : "ok",
  );
  factors.set("status", statuses);
  factors.set(
    "status_reason",
    errors.map((error) => (isErrorValue(error) ? sanitizeError(String(error)) : null)),
  );
  for (const role of ["error", "limit"]) factors.delete(role);
}
