// Chooses each table's use (rows, join, offered or skip) and applies it.
import { group, sum } from "d3-array";
import { getErrorMessage, formatSuggestion } from "../../util/errors";
import type { Manifest, ImportDiagnostic } from "../../study/manifest";
import { QUALIFICATIONS_COLUMN, parseExportedQualifications } from "../../study/qualification-schema";
import { deduplicateQualifications } from "../../study/qualifications";
import type { ImportedTable } from "../../study/apply-config";
import type { StudyConfig, TableRule } from "../../study/config-schema";
import { formatCount, formatPlural, truncateText, formatTrajectoryCount } from "../../util/format";
import { createPathFactorGetter } from "../path-factors";
import { updateScaleNotices } from "../scale-notices";
import { findImpliedJoin } from "./implied-join";
import { type JoinKey, findJoinKeys, getJoinableColumns, matchRows } from "./join";
import { TableMerger } from "./merge";
import { EarlierTables, isTableLog, listStoredTables } from "./repeated-rows";
import { getStableIds } from "./row-ids";
import { type TableResults, readTableResults, parseTableColumns } from "./results";
import { assignColumnRoles } from "./roles";
import type { TableColumn } from "./table-column";
import { findTableRule, isSameTablePath, matchesTableName } from "./rules";
import { isScoutScan } from "./scout";
import type { SourceTable } from "./source-table";
import { type RowsContext, tryAddRows } from "./try-rows";
import type { AddNote } from "../notes";

export interface LogImportResult {
  imported: ImportedTable;
  provenance: Manifest["provenance"];
}

/** The result of importing the logs, and the tables among the same inputs. */
export interface ImportSources {
  base: LogImportResult;
  sourceTables: SourceTable[];
}

/** The result of importing one table. Partial if `problem` is set. */
export interface TableImportOutcome {
  sourceTable: SourceTable;
  use: NonNullable<TableRule["use"]> | "offered";
  columns: TableColumn[];
  /** Set when `use` is "join" or "offered". */
  keys: JoinKey[];
  studyColumns: string[];
  /** Describes how many trajectories the join matches. */
  match?: string;
  notes: string[];
  problem?: string;
  /** Set if a factor rule fails, so that no key can be matched. The table is not at fault. */
  setupProblem?: string;
  /** Set if the rows are either further runs or a second scoring, and only the user can say which. */
  question?: string;
}

/** Trying a join takes time proportional to the study, so later offered tables get no match count. */
const MAX_TRIAL_JOINS = 50;

/**
 * Throws if a table with a rule in `setup.tables` fails. Any other table's error becomes a notice. `isFinal` means that
 * the tables are not kept for a later set-up, so an open question about one is an error too.
 */
export function addTables(
  base: LogImportResult,
  sourceTables: SourceTable[],
  setup: StudyConfig,
  isFinal = false,
): LogImportResult {
  const paths = sourceTables.map(({ path }) => path);
  for (const name of Object.keys(setup.tables ?? {})) {
    if (!paths.some((path) => matchesTableName(path, name))) {
      const cause = base.provenance.notices.find(({ file }) => matchesTableName(file ?? "", name))?.text;
      throw new Error(
        `tables.${name}: ${cause ?? `no such table is among the files.${formatSuggestion(name, paths)}`}`,
      );
    }
  }
  const { outcomes, ...added } = tryTables(base, sourceTables, setup);
  const unjoined = outcomes.find(({ use, setupProblem }) => use === "join" && setupProblem);
  if (unjoined) throw new Error(unjoined.setupProblem);
  const failed = outcomes.find(({ sourceTable, problem }) => problem && findTableRule(setup, sourceTable.path));
  if (failed) throw new Error(`${failed.sourceTable.path}: ${failed.problem}`);
  const ambiguous = isFinal && outcomes.find(({ question }) => question);
  if (ambiguous) throw new Error(`${ambiguous.sourceTable.path}: ${ambiguous.question}`);
  return added;
}

export function tryTables(
  base: LogImportResult,
  sourceTables: SourceTable[],
  setup: StudyConfig,
): LogImportResult & { outcomes: TableImportOutcome[] } {
  if (sourceTables.length === 0) {
    const notices = updateScaleNotices(base.provenance, base.imported, setup);
    return { imported: base.imported, provenance: { ...base.provenance, notices }, outcomes: [] };
  }
  // A study without logs accepts further tables as if all were inputs of one build.
  const tableRowCount = sum(base.provenance.logs, (log) => (isTableLog(log) ? log.trajectories : 0));
  const hasLogs = base.imported.table.get("id")!.length > tableRowCount;
  const inherited = [...(base.provenance.inherited ?? [])];
  const inputPaths = new Set<string | null>(sourceTables.map(({ path }) => path));
  const existingTables = (base.provenance.tables ?? []).filter(({ path }) => !inputPaths.has(path));
  const logs = base.provenance.logs.map((log) => ({ ...log }));
  const tableLogs = new Map(logs.filter(isTableLog).map((log) => [log.path, log]));
  const merger = new TableMerger(base.imported);
  const getPathFactors = createPathFactorGetter(setup);
  const earlierTables = new EarlierTables(getPathFactors);
  const storedTables = listStoredTables(base.imported.table, base.provenance.logs);
  for (const storedTable of storedTables) earlierTables.add(storedTable);
  const context: TableContext = {
    merger,
    setup,
    hasLogs,
    inputPaths,
    getPathFactors,
    earlierTables: storedTables.length + sourceTables.length > 1 ? earlierTables : undefined,
    provenance: base.provenance,
    trialJoinCount: 0,
  };
  const outcomes: TableImportOutcome[] = [];
  // Joins run last, so that they can match other tables' rows. The longest table most likely has one row per run.
  const isJoin = ({ path }: SourceTable): number => Number(getTableUse(findTableRule(setup, path)) === "join");
  for (const sourceTable of sourceTables.toSorted(
    (a, b) => isJoin(a) - isJoin(b) || b.lineNumbers.length - a.lineNumbers.length,
  )) {
    const outcome: TableImportOutcome = {
      sourceTable,
      use: "offered",
      columns: [],
      keys: [],
      studyColumns: [],
      notes: [],
    };
    outcomes.push(outcome);
    try {
      const { rowCount } = merger;
      const results = addTable(context, outcome);
      const addedRowCount = merger.rowCount - rowCount;
      if (addedRowCount > 0) {
        const recorded = outcome.columns.find(({ name }) => name === QUALIFICATIONS_COLUMN)?.distinct ?? [];
        inherited.push(...recorded.flatMap(parseExportedQualifications));
        const format = isScoutScan(sourceTable.columnNames) ? "Scout" : "Table";
        const log = tableLogs.get(sourceTable.path);
        if (log) log.trajectories += addedRowCount;
        else
          logs.push({
            path: sourceTable.path,
            format,
            created: null,
            trajectories: addedRowCount,
            ...(!getStableIds(results!) && { content_ids: true }),
          });
      }
    } catch (error) {
      outcome.problem = getErrorMessage(error);
    }
  }
  const wasOffered = ({ file, text }: ImportDiagnostic): boolean =>
    inputPaths.has(file) && text.startsWith(UNUSED_TABLE_PREFIX);
  const tableNotices = outcomes.flatMap(listTableDiagnostics);
  const noticesByFile = group(tableNotices, ({ file }) => file);
  const isRepeated = ({ file, text }: ImportDiagnostic): boolean =>
    noticesByFile.get(file)?.some((notice) => notice.text === text) ?? false;
  const notices = [
    ...base.provenance.notices.filter((notice) => !wasOffered(notice) && !isRepeated(notice)),
    ...tableNotices,
  ];
  const tables = [
    ...existingTables,
    ...outcomes.map(({ sourceTable, use, problem, keys }) => ({
      path: sourceTable.path,
      use: problem ? ("offered" as const) : use,
      ...(use === "join" && !problem && { key: keys.map(({ heading }) => heading) }),
    })),
  ];
  const imported = merger.toImportedTable();
  const provenance = { ...base.provenance, logs, notices: updateScaleNotices({ notices, logs }, imported, setup) };
  if (tables.length > 0) provenance.tables = tables;
  if (inherited.length > 0) provenance.inherited = deduplicateQualifications(inherited);
  return { imported, provenance, outcomes };
}

function getTableUse(rule: TableRule | undefined): TableRule["use"] {
  return rule?.use ?? (rule?.on ? "join" : undefined);
}

/** Studies without `provenance.tables[].key` record a join's key only in this notice. */
const LEGACY_JOIN_NOTICE_PATTERN = /^it matches \S+ of \S+ trajector(?:y|ies) on (.+)$/;

/** The key headings on which the finished study joined this table, if it did. */
function findEarlierJoinKey({ setup, provenance }: TableContext, path: string): string[] | undefined {
  const rule = findTableRule(setup, path);
  const earlier = provenance.tables?.find(
    (other) =>
      other.use === "join" &&
      (isSameTablePath(other.path, path) || (rule !== undefined && findTableRule(setup, other.path) === rule)),
  );
  if (!earlier || earlier.key) return earlier?.key;
  return provenance.notices
    .map(({ file, text }) => (file === earlier.path ? LEGACY_JOIN_NOTICE_PATTERN.exec(text) : null))
    .find(Boolean)?.[1]
    .split(", ");
}

interface TableContext extends RowsContext {
  /** The finished study's. */
  provenance: Manifest["provenance"];
  hasLogs: boolean;
  trialJoinCount: number;
}

/** Updates `outcome` after each step, so that the page can show a partial result if a later step throws. */
function addTable(context: TableContext, outcome: TableImportOutcome): TableResults | undefined {
  const { merger, setup, hasLogs } = context;
  const { sourceTable } = outcome;
  const statedRule = findTableRule(setup, sourceTable.path);
  const impliedRule = hasLogs ? findImpliedJoin(sourceTable, context.provenance.logs) : undefined;
  // A stated `columns` replaces the implied one, so a set-up can undo it.
  const rule = getTableUse(statedRule) ? statedRule! : { ...impliedRule, ...statedRule };
  const addNote = (text: string): void => void outcome.notes.push(text);
  const explicitUse = getTableUse(rule);
  outcome.use = explicitUse ?? (hasLogs ? "offered" : "rows");
  if (outcome.use === "skip") return undefined;
  const parsedTable = parseTableColumns(sourceTable, addNote);
  outcome.columns = parsedTable.columns;
  assignColumnRoles(parsedTable.columns, rule, addNote);
  const results = readTableResults(sourceTable, parsedTable, rule, addNote);

  if (outcome.use === "rows") {
    if (tryAddRows(context, results, outcome, explicitUse !== undefined)) return results;
    outcome.use = "offered";
  }
  if (outcome.use === "offered" && results.trialCounts) {
    // Not an error, which would stop the import of a table whose rule only says that it holds counts.
    outcome.match = "a table of counts would match no single trajectory";
    return results;
  }
  if (outcome.use === "offered" && ++context.trialJoinCount > MAX_TRIAL_JOINS) return results;
  if (results.trialCounts) throw new Error("a table of counts has no row for each trajectory, so it cannot be joined");

  const imported = merger.toImportedTable();
  let studyColumns: ReturnType<typeof getJoinableColumns>;
  try {
    studyColumns = getJoinableColumns(imported, setup);
  } catch (error) {
    outcome.setupProblem = getErrorMessage(error);
    return results;
  }
  outcome.studyColumns = [...studyColumns.keys()];
  outcome.keys = findJoinKeys(results, studyColumns, rule, findEarlierJoinKey(context, sourceTable.path));
  joinTable(outcome.use === "join" ? merger : new TableMerger(imported), results, outcome, addNote);
  return results;
}

function joinTable(merger: TableMerger, results: TableResults, outcome: TableImportOutcome, addNote: AddNote): void {
  const imported = merger.toImportedTable();
  const { keys } = outcome;
  const rowIndexes = matchRows(keys, results);
  const rowCount = imported.table.get("id")!.length;
  const matchedCount = new Set(rowIndexes.filter((rowIndex) => rowIndex !== undefined)).size;
  const columnList = keys.map(({ heading }) => heading).join(", ");
  const unmatchedLines = results.lineNumbers.filter((_, row) => rowIndexes[row] === undefined);
  const unknownValues = keys
    .flatMap(({ unmatched }) => [...unmatched.keys()])
    .slice(0, 3)
    .map((tableValue) => `"${truncateText(tableValue, 60)}"`);
  const cause = unknownValues.length > 0 ? `; the study has no ${unknownValues.join(", ")}` : "";
  if (matchedCount === 0) throw new Error(`no row matches a trajectory on ${columnList}${cause}`);

  outcome.match = `the table matches ${formatCount(matchedCount)} of ${formatTrajectoryCount(rowCount)} on ${columnList}`;
  addNote(outcome.match);
  if (unmatchedLines.length > 0) {
    addNote(
      `${formatPlural(unmatchedLines.length, "row")} matched no trajectory (${unmatchedLines.slice(0, 5).join(", ")}${unmatchedLines.length > 5 ? ", …" : ""})${cause}`,
    );
  }
  const aliased = keys
    .filter(({ studyColumn }) => studyColumn !== "id")
    .flatMap(({ valueMap }) => [...valueMap].filter(([tableValue, value]) => tableValue !== value));
  if (aliased.length > 0)
    addNote(
      `read ${truncateText(
        aliased
          .slice(0, 20)
          .map(([tableValue, value]) => `"${tableValue}" as ${value}`)
          .join(", "),
        600,
      )}`,
    );
  // Columns that the study has fully populated are not merged from the table.
  const completeColumns = ["sample", "scenario", "task", "model", "epoch"].filter(
    (name) => !imported.table.get(name)!.includes(null),
  );
  const skippedRoles = [...keys.map(({ role }) => role), "log", ...completeColumns];
  merger.merge(results, rowIndexes, skippedRoles, addNote);
}

const UNUSED_TABLE_PREFIX = "this table is not used";

function listTableDiagnostics({
  sourceTable: { path },
  use,
  columns,
  notes,
  match,
  problem,
  question,
}: TableImportOutcome): ImportDiagnostic[] {
  if (question) return [{ level: "damaged", file: path, text: `${UNUSED_TABLE_PREFIX}: ${question}` }];
  if (use !== "offered") {
    const hasScores = columns.some(({ role }) => /^(score_|value$)/.test(role));
    const level = !problem ? "note" : hasScores ? "damaged" : "skipped";
    return (problem ? [`${UNUSED_TABLE_PREFIX}: ${problem}`] : notes).map((text) => ({ level, file: path, text }));
  }
  if (columns.some(({ countRole }) => countRole)) {
    const step = problem ?? `To add its trials as further trajectories, give the table "use: rows" in the set-up`;
    const text = `${UNUSED_TABLE_PREFIX}, since its counts may summarise the study's other runs. ${step}`;
    return [{ level: "note", file: path, text }];
  }
  const trial = (problem ?? match) ? ` (tried: ${problem ?? match})` : "";
  const text = `${UNUSED_TABLE_PREFIX} until the set-up says how. "tables: {${path}: {use: join}}" adds its columns to the study's trajectories${trial}; "use: rows" adds it as new ones`;
  return [{ level: "note", file: path, text }];
}
