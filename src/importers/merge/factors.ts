// Merges every column but the scores. For a trajectory that several sources have, the earliest value is kept.
import { CORE_COLUMNS, type Table, type Value, isCoreColumn, getScoreColumn } from "../../study/columns";
import { WITHHELD_COLUMN } from "../../study/manifest";
import { formatTrajectoryCount } from "../../util/format";
import { unifyValueTypes } from "../field-factors";
import { isWithdrawn } from "../identity";
import { type ConstantField, isInspectLog } from "../import-state";
import { isTableLog } from "../tables/repeated-rows";
import { type MappedMergeSource, toRowRanges } from "./source";
import type { AddNote } from "../notes";

/** A difference in these is expected, or is resolved elsewhere. */
const UNCOMPARED_COLUMNS = ["id", "log", "shard", "judge", "scenario", "simulated", "reasoning_kind", WITHHELD_COLUMN];
/** The placeholder of a withheld value. Equal placeholders in two studies do not imply equal values. */
const PLACEHOLDER_PATTERN = /^withheld \d+$/;

export function mergeFactors(sources: MappedMergeSource[], rowCount: number, addNote: AddNote): Table {
  const createColumn = (): Value[] => new Array<Value>(rowCount).fill(null);
  const table: Table = new Map(Object.keys(CORE_COLUMNS).map((name) => [name, createColumn()]));
  const isWithheld = new Array<boolean>(rowCount).fill(false);

  for (const source of sources) {
    const { targetRows, firstNewRow } = source;
    const [withheld, shards] = [source.imported.table.get(WITHHELD_COLUMN), source.imported.table.get("shard")!];
    // The complete record of a withheld trajectory replaces its placeholders.
    const isRestored = targetRows.map((row, rowIndex) => isWithheld[row] && shards[rowIndex] !== null);
    const isWithdrawal = source.imported.table
      .get("status_reason")!
      .map((status_reason) => !source.isCopyOfLogs && isWithdrawn({ status_reason }));
    const conflicts = new Map<string, number>();

    for (const [name, sourceValues] of listFactorColumns(source)) {
      const column = table.get(name) ?? table.set(name, createColumn()).get(name)!;
      const values = withheld ? renumberPlaceholders(sourceValues, column, source) : sourceValues;
      for (const [rowIndex, row] of targetRows.entries()) {
        const value = values[rowIndex];
        if (row >= firstNewRow) column[row] = value;
        else if (name === "simulated") column[row] ||= value;
        else if (isRestored[rowIndex] && name !== "log") column[row] = value;
        else if (isWithdrawal[rowIndex] && (name === "status" || name === "status_reason")) column[row] = value;
        else if (value === null || withheld?.[rowIndex]) continue;
        else if (column[row] === null && name !== "log") column[row] = value;
        else if (String(column[row]) !== String(value) && !UNCOMPARED_COLUMNS.includes(name)) {
          conflicts.set(name, (conflicts.get(name) ?? 0) + 1);
        }
      }
    }
    for (const [rowIndex, row] of targetRows.entries()) {
      if (row >= firstNewRow || isRestored[rowIndex]) isWithheld[row] = Boolean(withheld?.[rowIndex]);
    }
    for (const [name, conflictCount] of conflicts) {
      addNote(
        `${name} differs in ${source.name} for ${formatTrajectoryCount(conflictCount)}; the earlier value is kept`,
      );
    }
    const restoredCount = isRestored.filter(Boolean).length;
    if (restoredCount > 0)
      addNote(`the withheld text of ${formatTrajectoryCount(restoredCount)} is restored from ${source.name}`);
  }
  if (sources.some(({ imported }) => imported.table.has(WITHHELD_COLUMN))) {
    addNote("only text that was withheld in every input is withheld here; give --withhold again when publishing");
  }
  if (isWithheld.includes(true)) table.set(WITHHELD_COLUMN, isWithheld);
  return table;
}

function listFactorColumns({ imported: { table, metrics } }: MappedMergeSource): [string, Value[]][] {
  const metricColumns = new Set(metrics.flatMap(({ name }) => [getScoreColumn(name), `judge_${name}`]));
  return [...table].filter(([name]) => !metricColumns.has(name) && name !== WITHHELD_COLUMN);
}

function renumberPlaceholders(
  values: Value[],
  column: Value[],
  { targetRows, firstNewRow }: MappedMergeSource,
): Value[] {
  const isPlaceholder = (value: Value): boolean => typeof value === "string" && PLACEHOLDER_PATTERN.test(value);
  const usedValues = new Set(column.filter(isPlaceholder));
  const replacements = new Map<Value, Value>();
  // A trajectory that both studies have shows which placeholders correspond.
  for (const [rowIndex, row] of targetRows.entries()) {
    if (row < firstNewRow && isPlaceholder(values[rowIndex]) && isPlaceholder(column[row])) {
      replacements.set(values[rowIndex], column[row]);
    }
  }
  let placeholderNumber = 1;
  for (const value of new Set(values.filter(isPlaceholder))) {
    if (replacements.has(value)) continue;
    while (usedValues.has(`withheld ${placeholderNumber}`)) placeholderNumber++;
    replacements.set(value, `withheld ${placeholderNumber++}`);
  }
  return values.map((value) => replacements.get(value) ?? value);
}

/**
 * Makes a column of each field that was constant in its source and varies between sources, and returns the others.
 * `retainedRows` are the merged rows that remain, and the returned ranges index into it.
 */
export function mergeConstantFields(
  table: Table,
  sources: MappedMergeSource[],
  retryKeys: Value[],
  retainedRows: number[],
): ConstantField[] {
  const rowCount = retryKeys.length;
  const [isFromLog, isHeaderUnknown] = [new Uint8Array(rowCount), new Uint8Array(rowCount)];
  const fields = new Map<string, { values: Value[]; isFromHeader: boolean }>();
  for (const { provenance, imported, state, targetRows } of sources) {
    const logRecords = new Map(
      provenance.logs.filter((log) => !isTableLog(log)).map((log) => [log.path as Value, log]),
    );
    const [logs, withheld] = [imported.table.get("log")!, imported.table.get(WITHHELD_COLUMN)];
    for (const [rowIndex, row] of targetRows.entries()) {
      const log = logRecords.get(logs[rowIndex]);
      if (!log || withheld?.[rowIndex]) continue;
      isFromLog[row] = 1;
      if (isInspectLog(log) && retryKeys[row] === null) isHeaderUnknown[row] = 1;
    }
    for (const { name, value, isFromHeader, rowRanges } of state.constants) {
      if (isCoreColumn(name)) continue;
      const values = fields.get(name)?.values ?? table.get(name) ?? new Array<Value>(rowCount).fill(null);
      fields.set(name, { values, isFromHeader });
      for (const [start, end] of rowRanges) for (const row of targetRows.slice(start, end)) values[row] ??= value;
    }
  }

  const constants: ConstantField[] = [];
  for (const [name, { values, isFromHeader }] of fields) {
    if (table.has(name)) continue;
    // A row whose header is unknown is no evidence that the field varies.
    const isKnown = (row: number): boolean =>
      values[row] !== null || (isFromLog[row] === 1 && !(isFromHeader && isHeaderUnknown[row]));
    const distinctValues = [...new Set(retainedRows.filter(isKnown).map((row) => values[row]))];
    if (distinctValues.length > 1) table.set(name, values);
    else if ((distinctValues[0] ?? null) !== null) {
      const rowRanges = toRowRanges([...retainedRows.keys()].filter((index) => values[retainedRows[index]] !== null));
      constants.push({ name, value: distinctValues[0], isFromHeader, rowRanges });
    }
  }
  for (const [name, values] of table) table.set(name, unifyValueTypes(values));
  return constants;
}
