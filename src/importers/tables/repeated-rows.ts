// Decides which rows of a table without UUIDs are runs that an earlier table has. See docs/merging.md.
import { group } from "d3-array";
import type { Table } from "../../study/columns";
import type { LogRecord } from "../../study/manifest";
import { hasOwnId } from "../identity";
import type { GetPathFactors } from "../path-factors";
import { isSameModel } from "../score-conflicts";
import {
  RUN_KEY_COLUMNS,
  type TableRows,
  compareRows,
  type RowComparison,
  createKeyGetter,
  hasValues,
} from "./equal-rows";
import { findOverlap } from "./overlap-evidence";
import { isSameTablePath } from "./rules";

/** Bounds the comparisons for many files that have the same keys. Longer tables are added first. */
const MAX_TABLES_PER_KEY = 8;

export interface RunTable extends TableRows {
  path: string;
  /** The rows are in a finished study. */
  isStored: boolean;
  /** The rows were expanded from counts, so their factors identify a cell. */
  isCounts?: boolean;
  outcomeColumns?: string[];
  /** Whether rows equal to an earlier table's are the same runs, if the set-up says. */
  deduplicate?: boolean;
  /** `deduplicate` is from this table's rule, so it also applies where rows conflict. */
  hasOwnRule?: boolean;
}

export interface RepeatedRows {
  /** Maps a row of the table to the id that its run already has. */
  existingIds: Map<number, string>;
  /** The rows that equal an earlier row, with no evidence that they are the same run. */
  equalCount: number;
  /**
   * Why the rows may not be further runs. "corrected": the study has other values from this file. "rescored": another
   * judge scored the same keys. "ambiguous": the same full keys have other results. "subset": a longer table has them.
   * "overlap": too many rows are equal to be repeats.
   */
  conflict?: { kind: "corrected" | "rescored" | "ambiguous" | "subset" | "overlap"; path: string; equalCount: number };
}

export function isTableLog({ format }: LogRecord): boolean {
  return format === "Table" || format === "Scout";
}

/** The rows that each table gave to a study. */
export function listStoredTables(studyTable: Table, logs: LogRecord[]): RunTable[] {
  const paths = logs.filter(isTableLog).map(({ path }) => path);
  if (paths.length === 0) return [];
  const [logColumn, shards] = [studyTable.get("log")!, studyTable.get("shard")!];
  const knownPaths = new Set<unknown>(logs.map(({ path }) => path));
  // The rows of a table with its own `log` column hold those values instead of its path.
  const rowsByPath = group(
    [...shards.keys()].filter((row) => shards[row] === null),
    (row) => (knownPaths.has(logColumn[row]) ? logColumn[row] : null),
  );
  const tableWithoutLog = new Map([...studyTable].filter(([name]) => name !== "log"));
  return paths.map((path) =>
    rowsByPath.has(path)
      ? { path, isStored: true, table: tableWithoutLog, rows: rowsByPath.get(path)! }
      : { path, isStored: true, table: studyTable, rows: rowsByPath.get(null) ?? [] },
  );
}

export class EarlierTables {
  private readonly rowsByKey = new Map<string, Map<RunTable, number[]>>();
  private readonly tablesByName = new Map<string, RunTable[]>();

  constructor(private readonly getPathFactors: GetPathFactors) {}

  add(runTable: RunTable): void {
    const name = getLookupName(runTable.path, runTable.isStored);
    this.tablesByName
      .set(name, this.tablesByName.get(name) ?? [])
      .get(name)!
      .push(runTable);
    for (const [key, rows] of group(runTable.rows, this.createRunKeyGetter(runTable))) {
      const tables = this.rowsByKey.get(key) ?? this.rowsByKey.set(key, new Map()).get(key)!;
      if (tables.size < MAX_TABLES_PER_KEY) tables.set(runTable, rows);
    }
  }

  /** Rows of an earlier table that fails `canRepeat` are other runs. */
  findRepeatedRows(later: RunTable, canRepeat: (earlier: RunTable) => boolean = () => true): RepeatedRows {
    const existingIds = new Map<number, string>();
    const [usedIds, equalRowIndexes] = [new Set<string>(), new Set<number>()];
    let conflict: RepeatedRows["conflict"];
    const candidates = this.listCandidates(later);
    for (const [earlier, { earlierRows, laterRows, isSameFile }] of candidates) {
      const ids = earlier.table.get("id") as string[];
      const comparison = compareRows(
        { table: earlier.table, rows: earlierRows.filter((row) => !usedIds.has(ids[row])) },
        { table: later.table, rows: laterRows.filter((row) => !existingIds.has(row)) },
        later.outcomeColumns ?? [],
      );
      let verdict = canRepeat(earlier) ? this.classify(earlier, later, comparison, isSameFile) : "distinct";
      let { equalRows } = comparison;
      if (verdict === "undecided") {
        const overlap = findOverlap(earlier, later, comparison, this.hasFactor(earlier, later, "model"));
        equalRows = overlap ?? equalRows;
        if (later.deduplicate === undefined) verdict = overlap ? "overlap" : "distinct";
        else verdict = later.deduplicate ? "same" : "distinct";
      }
      if (verdict !== "same" && verdict !== "distinct")
        conflict ??= { kind: verdict, path: earlier.path, equalCount: equalRows.size };
      for (const [row, earlierRow] of equalRows) {
        if (usedIds.has(ids[earlierRow]) || existingIds.has(row)) continue;
        equalRowIndexes.add(row);
        if (verdict !== "same") continue;
        existingIds.set(row, ids[earlierRow]);
        usedIds.add(ids[earlierRow]);
      }
    }
    const isRepeated = existingIds.size === later.rows.length;
    return { existingIds, equalCount: equalRowIndexes.size - existingIds.size, ...(!isRepeated && { conflict }) };
  }

  private classify(
    earlier: RunTable,
    later: RunTable,
    { equalRows, hasConflict, hasOtherResults }: RowComparison,
    isSameFile: boolean,
  ): "same" | "distinct" | "undecided" | NonNullable<RepeatedRows["conflict"]>["kind"] {
    if (isSameFile && !hasConflict) return "same";
    if (later.deduplicate && later.hasOwnRule) return "undecided";
    if (isSameFile && earlier.isStored) return "corrected";
    const hasFactor = (name: string): boolean => this.hasFactor(earlier, later, name);
    // Without a model, only the path distinguishes one model's runs from another's.
    if (!hasFactor("model")) return "undecided";
    if (hasOtherResults && (later.isCounts || !isSameModel(getJudge(earlier), getJudge(later)))) return "rescored";
    const hasEpochKey = hasFactor("scenario") && hasFactor("epoch");
    if (hasOtherResults) return hasEpochKey ? "ambiguous" : "undecided";
    if (hasEpochKey || later.isCounts || [earlier, later].every(hasOwnIds)) return "same";
    // Some rows are equal by chance, so the shorter table must be contained in full.
    const [earlierCount, laterCount] = [earlier.rows.length, later.rows.length];
    const isContained = earlierCount !== laterCount && equalRows.size >= Math.min(earlierCount, laterCount);
    if (!isContained || later.deduplicate !== undefined) return "undecided";
    return earlierCount < laterCount || later.isStored ? "same" : "subset";
  }

  private hasFactor(earlier: RunTable, later: RunTable, name: string): boolean {
    return [earlier, later].every(
      (side) => hasValues(side, name) || (this.getPathFactors(side.path).values.get(name) ?? null) !== null,
    );
  }

  /** The earlier tables that are this file or share a run key with it, and the rows to compare. */
  private listCandidates(
    later: RunTable,
  ): Map<RunTable, { earlierRows: number[]; laterRows: number[]; isSameFile: boolean }> {
    const sameFiles = [true, false]
      .flatMap((isStored) => this.tablesByName.get(getLookupName(later.path, isStored)) ?? [])
      .filter(({ path, isStored }) => !isStored || isSameTablePath(path, later.path));
    const candidates = new Map(
      sameFiles.map((earlier) => [earlier, { earlierRows: earlier.rows, laterRows: later.rows, isSameFile: true }]),
    );
    for (const [key, rows] of group(later.rows, this.createRunKeyGetter(later))) {
      for (const [earlier, earlierRows] of this.rowsByKey.get(key) ?? []) {
        if (!candidates.has(earlier)) candidates.set(earlier, { earlierRows: [], laterRows: [], isSameFile: false });
        const candidate = candidates.get(earlier)!;
        if (candidate.isSameFile) continue;
        for (const row of earlierRows) candidate.earlierRows.push(row);
        for (const row of rows) candidate.laterRows.push(row);
      }
    }
    return candidates;
  }

  private createRunKeyGetter({ table, path }: RunTable): (row: number) => string {
    const [prefix, getKey] = [this.getPathFactors(path).key, createKeyGetter(table, RUN_KEY_COLUMNS)];
    return (row) => prefix + getKey(row);
  }
}

/** A stored path may have other leading directories. Two inputs that differ only in extension are one table. */
function getLookupName(path: string, isStored: boolean): string {
  return isStored ? `stored ${path.split("/").at(-1)}` : `input ${path.replace(/\.\w+(\.gz)?$/, "")}`;
}

function getJudge({ table, rows }: RunTable): string | null {
  return table.get("judge")![rows[0]] as string | null;
}

function hasOwnIds({ table, rows }: RunTable): boolean {
  const [samples, scenarios] = [table.get("sample")!, table.get("scenario")!];
  return rows.every((row) => hasOwnId(samples[row], scenarios[row]));
}
