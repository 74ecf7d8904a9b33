// Finds the rows that hold totals, averages or remarks instead of runs.
import { group, mean, median, range, sum } from "d3-array";
import type { Value } from "../../study/columns";
import { CORE_COLUMN_ALIASES } from "../column-aliases";
import { hasMostlyNumericValues, hasOnlyNumericValues } from "./cells";
import { parseRateCell } from "./count-cells";
import { AVERAGE_PATTERN, DISPERSION_PATTERN, SETTING_PATTERN, isDenominatorHeading, isRateColumn } from "./headings";
import { METRIC_COLUMN_NAMES, isRowIndexColumn } from "./source-table";
import type { TableColumn } from "./table-column";

const FOOTER_LABEL_PATTERN = /^(grand )?(totals?|mean|average|avg|sum|overall)\s*:?$/i;
const TOTAL_LABEL_PATTERN = /^(.+ |sub-?)?(totals?|overall)( \(.*\))?\s*:?$/i;
const STATISTIC_LABEL_PATTERN = /^(.+ )?(mean|average|avg|sum|median)\s*:?$/i;
/** These are also common levels of a factor. */
const POOLED_LABEL_PATTERN = /^[(_]*(all([ _]\w+)?|pooled|combined|aggregate)[)_]*$/i;
/** These count only beside another summary row of their column, or with an empty key. */
const DISPERSION_LABEL_PATTERN = /^(std|sd|stdev|std\.? ?dev|se|sem|stderr|var|variance|min|max|count|n)\.?$/i;
const LABEL_PATTERNS = [TOTAL_LABEL_PATTERN, STATISTIC_LABEL_PATTERN, POOLED_LABEL_PATTERN, DISPERSION_LABEL_PATTERN];
const RECORD_TYPE_COLUMN_PATTERN = /^((record|row|event)_)?(type|kind)$|^event$/;
const FILE_RECORD_PATTERN = /^(run_)?(config|header|meta|metadata|settings|summary|stats)$/i;
const MAX_LABEL_LENGTH = 60;
const MAX_LABELS_PER_COLUMN = 50;
const MAX_FOOTER_ROWS = 20;

const { id, scenario, model, epoch } = CORE_COLUMN_ALIASES;
const KEY_COLUMN_NAMES = [...id, ...scenario, ...model, ...epoch, "seed", "run"];

function isLabel(cell: Value): cell is string {
  return (
    typeof cell === "string" && cell.length <= MAX_LABEL_LENGTH && LABEL_PATTERNS.some((pattern) => pattern.test(cell))
  );
}

/** A scenario can be called "mean" and a condition "all", so a label needs evidence from the rest of its row. */
export function findSummaryRows(columns: TableColumn[]): Set<number> {
  const summaryRows = findFooterRows(columns).union(findFileRecords(columns));
  const trials = columns.find(({ name, distinct }) => isDenominatorHeading(name) && hasMostlyNumericValues(distinct));
  const isKeyColumn = ({ name, heading, distinct }: TableColumn): boolean =>
    KEY_COLUMN_NAMES.includes(name) ||
    isRowIndexColumn(heading) ||
    (!isDenominatorHeading(name) && SETTING_PATTERN.test(name)) ||
    !hasMostlyNumericValues(distinct.map((cell) => parseRateCell(cell)?.value ?? cell));
  // In a table of counts, an empty key is SQL's label for a subtotal.
  const listLabels = ({ distinct }: TableColumn): Value[] =>
    distinct.filter((cell) => isLabel(cell) || (cell === null && trials)).slice(0, MAX_LABELS_PER_COLUMN);
  const labelColumns = columns.filter(
    (column) => !METRIC_COLUMN_NAMES.includes(column.name) && listLabels(column).length > 0 && isKeyColumn(column),
  );
  if (labelColumns.length === 0) return summaryRows;

  const keyColumns = columns.filter(isKeyColumn);
  const measures = columns.filter((column) => !keyColumns.includes(column));
  const allRows = range(columns[0].cells.length);
  const runRows = allRows.filter(
    (row) => !summaryRows.has(row) && !labelColumns.some(({ cells }) => isLabel(cells[row])),
  );
  const completeKeys = keyColumns.filter(
    ({ name, cells }) =>
      KEY_COLUMN_NAMES.includes(name) && runRows.length > 0 && runRows.every((row) => cells[row] !== null),
  );
  const hasEmptyKey = (row: number): boolean => completeKeys.some(({ cells }) => cells[row] === null);

  // From the last column, so that subtotals are removed before the total above them is checked.
  for (const column of labelColumns.toReversed()) {
    const { cells } = column;
    const memberRows = runRows.filter((row) => cells[row] !== null && !summaryRows.has(row));
    const findMembers = createMemberFinder(
      memberRows,
      keyColumns.filter((other) => other !== column && !isRowId(other, runRows)),
    );
    const isNumericKey = hasOnlyNumericValues([...new Set(memberRows.map((row) => cells[row]))]);
    const labels = new Set(listLabels(column));
    const rowsByLabel = group(
      allRows.filter((row) => labels.has(cells[row])),
      (row) => cells[row],
    );
    const selectSummaryRows = (label: Value, rows: number[]): number[] => {
      const text = String(label);
      const isPooled = label === null || POOLED_LABEL_PATTERN.test(text);
      if (label !== null && rows.every(hasEmptyKey)) return rows;
      if (!isPooled && isNumericKey && KEY_COLUMN_NAMES.includes(column.name)) return rows;
      if (DISPERSION_LABEL_PATTERN.test(text)) return [];
      if (trials && !isPooled && TOTAL_LABEL_PATTERN.test(text)) return rows;
      if (trials) {
        const totalRows = rows.filter((row) => isSumOfCounts(row, findMembers(row), trials, measures));
        // A total of one member equals it, which is evidence only beside a total of several.
        if (
          totalRows.some((row) => findMembers(row).length > 1) &&
          (label !== null || totalRows.length === rows.length)
        )
          return totalRows;
      }
      return label !== null && areAggregates(rows, findMembers, measures) ? rows : [];
    };
    const foundRows = [...rowsByLabel].flatMap(([label, rows]) => selectSummaryRows(label, rows));
    const hasStatistic = foundRows.some((row) => STATISTIC_LABEL_PATTERN.test(String(cells[row])));
    const dispersionRows = [...rowsByLabel].flatMap(([label, rows]) =>
      hasStatistic && DISPERSION_LABEL_PATTERN.test(String(label)) ? rows : [],
    );
    for (const row of [...foundRows, ...dispersionRows]) summaryRows.add(row);
  }
  return summaryRows.size < allRows.length ? summaryRows : findFooterRows(columns);
}

/** JSON Lines often has its settings on the first line and its summary on the last, each with a type of its own. */
function findFileRecords(columns: TableColumn[]): Set<number> {
  const types = columns.find(({ name }) => RECORD_TYPE_COLUMN_PATTERN.test(name))?.cells ?? [];
  const isFileRecord = (row: number): boolean =>
    FILE_RECORD_PATTERN.test(String(types[row])) && types.indexOf(types[row]) === types.lastIndexOf(types[row]);
  // A run fills the key, so a type of task that is called "summary" is kept.
  const keys = columns.filter(({ name }) => [...id, ...scenario].includes(name));
  const hasKey = (row: number): boolean => keys.some(({ cells }) => cells[row] !== null);
  return new Set(types.length > 2 ? [0, types.length - 1].filter((row) => isFileRecord(row) && !hasKey(row)) : []);
}

/** A row number differs between a summary and each of its members. */
function isRowId({ heading, name, cells }: TableColumn, rows: number[]): boolean {
  return (isRowIndexColumn(heading) || name === "id") && new Set(rows.map((row) => cells[row])).size === rows.length;
}

/** The members of a row agree with it in each of `keyColumns` where it has a value that is not a label. */
function createMemberFinder(memberRows: number[], keyColumns: TableColumn[]): (row: number) => number[] {
  const indexes = new Map<string, Map<string, number[]>>();
  return (row) => {
    const fixedColumns = keyColumns.filter(({ cells }) => cells[row] !== null && !isLabel(cells[row]));
    const getKey = (keyRow: number): string => JSON.stringify(fixedColumns.map(({ cells }) => cells[keyRow]));
    const indexName = JSON.stringify(fixedColumns.map(({ heading }) => heading));
    if (!indexes.has(indexName)) indexes.set(indexName, group(memberRows, getKey));
    return indexes.get(indexName)!.get(getKey(row)) ?? [];
  };
}

function isSumOfCounts(row: number, members: number[], trials: TableColumn, measures: TableColumn[]): boolean {
  const parseCount = (cell: Value): number => Number(String(cell).replace(/[,.\s](?=\d{3}\b)/g, ""));
  const isSum = ({ cells }: TableColumn): boolean =>
    parseCount(cells[row]) === sum(members, (member) => parseCount(cells[member]));
  const counts = measures.filter(
    (column) =>
      column !== trials &&
      Number.isInteger(parseCount(column.cells[row])) &&
      !isRateColumn(column) &&
      ![AVERAGE_PATTERN, DISPERSION_PATTERN].some((pattern) => pattern.test(column.name)),
  );
  return members.length > 0 && isSum(trials) && (counts.length === 0 || counts.some(isSum));
}

/** Whether each of `rows` holds the sum, mean or median of its members, and some members differ. */
function areAggregates(rows: number[], findMembers: (row: number) => number[], measures: TableColumn[]): boolean {
  let isInformative = false;
  const matchesMembers = (row: number, { cells }: TableColumn): boolean => {
    const cell = parseRateCell(cells[row]);
    if (!cell) return true;
    const values = findMembers(row).flatMap((member) => parseRateCell(cells[member])?.value ?? []);
    isInformative ||= new Set(values).size > 1;
    const tolerance = (Number.isInteger(cell.value) ? 0 : cell.roundingError) + 1e-9;
    return [sum(values), mean(values), median(values)].some((value) => Math.abs(value! - cell.value) <= tolerance);
  };
  return (
    rows.every((row) => findMembers(row).length > 0 && measures.every((column) => matchesMembers(row, column))) &&
    // A level of a factor has repeated runs. A summary has one row for its members.
    new Set(rows.map(findMembers)).size === rows.length &&
    isInformative
  );
}

/** Trailing rows that hold a total or a lone comment. */
function findFooterRows(columns: TableColumn[]): Set<number> {
  const footerRows = new Set<number>();
  for (let row = columns[0].cells.length - 1; row > 0 && footerRows.size < MAX_FOOTER_ROWS; row--) {
    const [first, ...others] = columns.map(({ cells }) => cells[row]).filter((cell) => cell !== null);
    const isTotal = FOOTER_LABEL_PATTERN.test(String(first)) && (others.length === 0 || hasOnlyNumericValues(others));
    const isComment = others.length === 0 && /^[^\p{L}\p{N}]|\S\s+\S|:/u.test(String(first));
    if (!isTotal && !isComment) break;
    footerRows.add(row);
  }
  return footerRows;
}
