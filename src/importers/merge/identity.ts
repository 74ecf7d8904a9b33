// Applies the import's rules for retries and scenarios across sources.
import type { Table, Value } from "../../study/columns";
import type { ImportDiagnostic } from "../../study/manifest";
import { removeRetriedRuns } from "../retries";
import { buildScenarioColumn } from "../scenarios";
import type { MappedMergeSource } from "./source";
import type { AddNote } from "../notes";

type RowHashes = (string | null)[];

/** One value for each merged row: the earliest that a source gives. */
export function mergeRowValues<T>(
  sources: MappedMergeSource[],
  rowCount: number,
  getValues: (source: MappedMergeSource) => (T | null)[],
): (T | null)[] {
  const merged = new Array<T | null>(rowCount).fill(null);
  for (const source of sources) {
    for (const [rowIndex, value] of getValues(source).entries()) merged[source.targetRows[rowIndex]] ||= value;
  }
  return merged;
}

/** The merged rows that remain once each failed run that has a retry is removed. */
export function listRowsWithoutRetried(
  table: Table,
  sources: MappedMergeSource[],
  retryKeys: RowHashes,
  notices: ImportDiagnostic[],
): number[] {
  const [statuses, logs] = [table.get("status")!, table.get("log")!];
  const keys = inferRetryKeys(table, sources, retryKeys);
  const runs = [...keys.keys()]
    .filter((row) => keys[row] !== null)
    .map((row) => ({ row, retryKey: keys[row]!, status: statuses[row], log: logs[row] }));
  const remaining = removeRetriedRuns(runs, (file, text) => notices.push({ level: "note", file, text }));
  const remainingRows = new Set(remaining.map(({ row }) => row));
  return [...keys.keys()].filter((row) => keys[row] === null || remainingRows.has(row));
}

/**
 * A study without import state has no retry keys. A retry's log repeats the finished samples of the log that it
 * retries, so two logs that share a trajectory are of one task, and their equal samples share a key.
 */
function inferRetryKeys(table: Table, sources: MappedMergeSource[], retryKeys: RowHashes): RowHashes {
  if (!retryKeys.includes(null) || !retryKeys.some(Boolean)) return retryKeys;
  const logs = table.get("log")!;
  const sampleColumns = ["task", "model", "sample", "epoch"].map((name) => table.get(name)!);
  const getSampleKey = (log: Value, row: number): string =>
    JSON.stringify([log, sampleColumns.map((values) => values[row])]);

  const keyBySample = new Map<string, string>();
  for (const { imported, targetRows, state } of sources) {
    const sourceLogs = imported.table.get("log")!;
    const relatedLogs = new Map<Value, Set<Value>>();
    const getRelated = (log: Value): Set<Value> => relatedLogs.get(log) ?? relatedLogs.set(log, new Set()).get(log)!;
    for (const [rowIndex, row] of targetRows.entries()) getRelated(sourceLogs[rowIndex]).add(logs[row]);
    for (const [rowIndex, key] of state.retryKeys.entries()) {
      if (key === null) continue;
      for (const log of getRelated(sourceLogs[rowIndex])) keyBySample.set(getSampleKey(log, targetRows[rowIndex]), key);
    }
  }
  return retryKeys.map((key, row) => key ?? keyBySample.get(getSampleKey(logs[row], row)) ?? null);
}

/** Equal scenario names with different seed texts are different scenarios, whichever sources they come from. */
export function splitScenarios(scenarios: Value[], seedHashes: RowHashes, addNote: AddNote): Value[] {
  const rows = scenarios.map((name, row) => {
    const suffix = `#${seedHashes[row]}`;
    const scenario = typeof name === "string" && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
    return { scenario, seedHash: seedHashes[row] ?? "" };
  });
  const texts: string[] = [];
  // A name that a source has already split stays split, as in a subset that holds only one of its texts.
  const names = buildScenarioColumn(rows, (text) => texts.push(text)).map((name, row) =>
    name === rows[row].scenario ? scenarios[row] : name,
  );
  if (names.some((name, row) => name !== scenarios[row])) addNote(texts[0]);
  return names;
}
