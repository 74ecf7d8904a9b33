// Adds a table's rows as trajectories. Rows that an earlier table gave count once.
import { range, sum } from "d3-array";
import { CORE_COLUMNS, type Table, type Value } from "../../study/columns";
import { listDistinct } from "../../study/dictionary";
import { formatTrajectoryCount, truncateText } from "../../util/format";
import { deriveId } from "../identity";
import type { AddNote } from "../notes";
import type { GetPathFactors } from "../path-factors";
import { formatMissingScenarioNote } from "../scenarios";
import { isSameModel } from "../score-conflicts";
import { TableMerger } from "./merge";
import type { RunTable } from "./repeated-rows";
import type { TableResults } from "./results";
import { assignRowIds, getStableIds } from "./row-ids";

export function assertHasScores({ scores, columns }: TableResults): void {
  if (scores.length > 0) return;
  const columnList = truncateText(columns.map(({ heading }) => heading).join(", "), 200);
  throw new Error(
    `the table has no scores under a known heading (${columnList}); the set-up's "columns" can say which are scores`,
  );
}

/** The id of each row, as if no earlier table had its run. Only a UUID can give an id that the study has. */
export function assignDistinctRowIds(
  merger: TableMerger,
  results: TableResults,
  { salt, pathSalt, getPathFactors }: { salt: string; pathSalt: string; getPathFactors: GetPathFactors },
  addNote: AddNote,
): string[] {
  const rowIds = assignRowIds(results, salt, addNote);
  if (!getStableIds(results)) {
    let distinctIds = rowIds;
    for (let attempt = 1; distinctIds.some((id) => merger.findRow(id) !== undefined); attempt++)
      distinctIds = assignRowIds(results, deriveId(pathSalt, attempt), () => {});
    return distinctIds;
  }

  // One identifier with two models was reused for two runs.
  const getModel = (model: Value, path: Value): Value =>
    model ?? getPathFactors(String(path)).values.get("model") ?? null;
  const modelById = new Map<string, Value>();
  const getEarlierModel = (id: string): Value => {
    const row = merger.findRow(id);
    if (row === undefined) return modelById.get(id) ?? null;
    return getModel(merger.getValue("model", row), merger.getValue("log", row));
  };
  return rowIds.map((statedId, row) => {
    const model = getModel(results.factors.get("model")?.[row] ?? null, results.path);
    let occurrence = 0;
    while (!isSameModel(getEarlierModel(deriveId(statedId, occurrence)), model)) occurrence++;
    const id = deriveId(statedId, occurrence);
    modelById.set(id, modelById.get(id) ?? model);
    return id;
  });
}

/** The table as a study of it alone would hold it, so that its columns have a study's names and types. */
export function toRunTable(results: TableResults, rowIds: string[]): RunTable {
  const merger = new TableMerger({ table: new Map(Object.keys(CORE_COLUMNS).map((name) => [name, []])), metrics: [] });
  addRows(merger, results, rowIds, () => {});
  const { table } = merger.toImportedTable();
  if (!results.factors.has("log")) table.delete("log");
  return {
    path: results.path,
    table,
    rows: range(merger.rowCount),
    isStored: false,
    isCounts: results.trialCounts,
    outcomeColumns: results.columns.filter(({ isOutcome }) => isOutcome).map(({ role }) => role),
  };
}

export function addRows(merger: TableMerger, results: TableResults, rowIds: string[], addNote: AddNote): void {
  const distinctIds = listDistinct(rowIds);
  const newCount = sum(distinctIds, (id) => Number(merger.findRow(id) === undefined));
  if (newCount < distinctIds.length)
    addNote(`${formatTrajectoryCount(distinctIds.length - newCount)} already in the study, counted once`);
  const factors = withScenarios(results, distinctIds.length);
  if (!factors.has("scenario") && newCount > 0) addNote(formatMissingScenarioNote(newCount));
  merger.addRows({ ...results, factors }, rowIds, addNote);
}

/** As in logs: the sample id is the scenario, with its task where it is a bare number. */
export function withScenarios(results: TableResults, rowCount: number): Table {
  const factors = new Map(results.factors);
  const ids = getStableIds(results) ? undefined : factors.get("id");
  // An id that several trajectories share is a sample's.
  const scenarios =
    factors.get("scenario") ?? factors.get("sample") ?? (ids && listDistinct(ids).length < rowCount ? ids : undefined);
  const [samples, tasks] = [factors.get("sample") ?? ids ?? scenarios, factors.get("task")];
  const withTask = (name: Value, row: number): Value =>
    tasks?.[row] && /^\d+$/.test(String(name)) ? `${tasks[row]}/${name}` : name;
  if (samples) factors.set("sample", samples);
  if (scenarios) factors.set("scenario", tasks ? scenarios.map(withTask) : scenarios);
  return factors;
}
