// Adds a table as rows, unless it may summarise, rescore or correct an earlier one. See docs/merging.md.
import type { StudyConfig } from "../../study/config-schema";
import { formatPlural } from "../../util/format";
import { DEDUPLICATION_ANSWERS } from "../copied-files";
import type { GetPathFactors } from "../path-factors";
import { addRows, assertHasScores, assignDistinctRowIds, toRunTable, withScenarios } from "./add-rows";
import type { TableMerger } from "./merge";
import { isDatasetPart } from "./partitions";
import type { EarlierTables, RepeatedRows, RunTable } from "./repeated-rows";
import type { TableResults } from "./results";
import { getStableIds } from "./row-ids";
import { findTableRule, isSameTablePath } from "./rules";
import type { SourceTable } from "./source-table";

export interface RowsContext {
  merger: TableMerger;
  setup: StudyConfig;
  inputPaths: Set<string | null>;
  getPathFactors: GetPathFactors;
  /** Undefined if there is only one table. */
  earlierTables: EarlierTables | undefined;
}

/** Returns false if the rows may be something other than further runs, and `isExplicit` does not say that they are. */
export function tryAddRows(
  context: RowsContext,
  results: TableResults,
  outcome: { sourceTable: SourceTable; notes: string[]; question?: string },
  isExplicit: boolean,
): boolean {
  const { merger, setup, inputPaths, getPathFactors } = context;
  const { path, idSalt = path } = outcome.sourceTable;
  const addNote = (text: string): void => void outcome.notes.push(text);
  const isContinued = isExplicit || isContinuation(merger, results);
  if (!isContinued && !results.scores.some(({ metric }) => merger.metricNames.includes(metric.name))) return false;
  assertHasScores(results);
  const salts = { salt: isExplicit ? idSalt : "", pathSalt: idSalt, getPathFactors };
  const rowIds = assignDistinctRowIds(merger, results, salts, addNote);
  const earlierTables = getStableIds(results) ? undefined : context.earlierTables;
  if (!earlierTables) {
    if (isContinued) addRows(merger, results, rowIds, addNote);
    return isContinued;
  }

  const rule = findTableRule(setup, path);
  const runTable = {
    ...toRunTable(results, rowIds),
    deduplicate: rule?.deduplicate ?? (isExplicit ? undefined : setup.deduplicate),
    hasOwnRule: rule?.deduplicate !== undefined,
  };
  // "use: rows" states that the runs are further ones, unless the study has them under the same rule.
  const canRepeat = (earlier: RunTable): boolean =>
    rule?.deduplicate ||
    (earlier.isStored
      ? (!isExplicit ||
          ((earlier.path === path || !inputPaths.has(earlier.path)) && findTableRule(setup, earlier.path) === rule)) &&
        (!isDatasetPart(path) || isSameTablePath(earlier.path, path))
      : !isExplicit && !(isDatasetPart(path) && isDatasetPart(earlier.path)));
  const { existingIds, equalCount, conflict } = earlierTables.findRepeatedRows(runTable, canRepeat);
  if (conflict?.kind === "corrected" && isExplicit) {
    throw new Error(
      `the study has other values for the same runs, from ${conflict.path}; ` +
        "if the table was corrected, build without the study, and if these are further runs, rename the file",
    );
  }
  if (!isExplicit && conflict?.kind === "ambiguous") outcome.question = formatRescoringQuestion(path, conflict);
  if (!isExplicit && conflict?.kind === "overlap") outcome.question = formatOverlapQuestion(conflict);
  if (!isExplicit && (conflict || (!isContinued && existingIds.size === 0))) return false;

  const ids = runTable.table.get("id") as string[];
  const replacements = new Map([...existingIds].map(([row, id]) => [ids[row], id]));
  addRows(
    merger,
    results,
    rowIds.map((id) => replacements.get(id) ?? id),
    addNote,
  );
  runTable.table.set(
    "id",
    ids.map((id) => replacements.get(id) ?? id),
  );
  earlierTables.add(runTable);
  if (equalCount > 0 && runTable.deduplicate === undefined) {
    addNote(
      `${formatPlural(equalCount, "row equals an earlier table's, and counts as a further run", "rows equal an earlier table's, and count as further runs")}; ` +
        '"deduplicate: true" in the table\'s set-up counts such rows once',
    );
  }
  return true;
}

export function formatOverlapQuestion({ path, equalCount }: NonNullable<RepeatedRows["conflict"]>): string {
  return (
    `${formatPlural(equalCount, "row equals a row", "rows equal rows")} of ${path}, ` +
    `and no id or epoch shows whether they are the same runs. ${DEDUPLICATION_ANSWERS}`
  );
}

function formatRescoringQuestion(path: string, conflict: NonNullable<RepeatedRows["conflict"]>): string {
  return (
    `the table has other results than ${conflict.path} for the same model, scenario and epoch. Are these repeats, or a second scoring? ` +
    `For repeats, set up "factors: {run: {from: log}}"; for a second scoring, "tables: {${path}: {use: join}}"; to omit it, "use: skip"`
  );
}

/** Whether `results` has the study's metrics and key columns, as opposed to being a summary or other scores. */
function isContinuation(merger: TableMerger, results: TableResults): boolean {
  const { metricNames } = merger;
  if (metricNames.length === 0 || getStableIds(results)) return true;
  const factors = withScenarios(results, results.lineNumbers.length);
  return (
    results.scores.some(({ metric }) => metricNames.includes(metric.name)) &&
    ["scenario", "model", "condition", "epoch"].every((name) => factors.has(name) || !merger.hasValues(name))
  );
}
