// Merges a table's factors and scores into the matched trajectories, without overwriting any value.
import { range } from "d3-array";
import { type Table, type Value, isCoreColumn, isReservedName, getScoreColumn } from "../../study/columns";
import { createConstantColumn, getDictionary, isEncodedColumn } from "../../study/dictionary";
import type { Metric } from "../../study/manifest";
import { withScoreRange } from "../../study/rewrite";
import type { ImportedTable } from "../../study/apply-config";
import { formatCount, formatPlural, formatTitle } from "../../util/format";
import { unifyValueTypes } from "../field-factors";
import { buildJudgeColumns } from "../judge-columns";
import type { NamedScores } from "../metrics";
import { countScoreConflicts, getRoundName, isSameModel } from "../score-conflicts";
import { validateMetricCount, validateTrajectoryCount } from "../study-limits";
import type { TableResults } from "./results";
import { type RowIndexes, isAscending, variesWithinTrajectory } from "./row-indexes";
import { type JudgeScores, findCommonMetric, groupScoresByJudge } from "./table-scores";
import { collectStatuses, isIncluded } from "./table-statuses";
import type { AddNote } from "../notes";

/** Values for a trajectory whose source lacks these columns. */
const COLUMN_DEFAULTS: Record<string, Value> = { kind: "audit", organism: false, simulated: false, status: "ok" };

/**
 * Accumulates tables in time proportional to each table, not to the study. Columns are sparse until
 * `toImportedTable`. The first table's columns are shared with it until they change. A table that is rejected leaves
 * the merger unchanged.
 */
export class TableMerger {
  private readonly table: Table;
  private readonly scoresByMetric = new Map<string, NamedScores>();
  /** Has the rows below `indexedRowCount`. Filled on demand, since most imports have one table. */
  private readonly rowById = new Map<Value, number>();
  private indexedRowCount = 0;
  /** An unscored run keeps its judge, so that it counts as excluded from that judge's rate. */
  private readonly unscoredJudges: Value[] = [];
  private readonly populatedColumns: Set<string>;
  private snapshot: ImportedTable | undefined;

  constructor(imported: ImportedTable) {
    this.snapshot = imported;
    this.table = new Map([...imported.table].map(([name, values]) => [name, [...values]]));
    this.populatedColumns = new Set(
      [...this.table].flatMap(([name, values]) => (values.some((value) => value !== null) ? name : [])),
    );
    for (const metric of imported.metrics) {
      const judges = [...(this.table.get(`judge_${metric.name}`) ?? this.table.get("judge")!)];
      this.scoresByMetric.set(metric.name, { metric, values: this.table.get(getScoreColumn(metric.name))!, judges });
    }
  }

  get rowCount(): number {
    return this.table.get("id")!.length;
  }

  get metricNames(): string[] {
    return [...this.scoresByMetric.keys()];
  }

  findRow(id: string): number | undefined {
    const ids = this.table.get("id")!;
    while (this.indexedRowCount < ids.length) this.rowById.set(ids[this.indexedRowCount], this.indexedRowCount++);
    return ids.length === 0 ? undefined : this.rowById.get(id);
  }

  getValue(name: string, rowIndex: number): Value {
    return this.table.get(name)?.[rowIndex] ?? null;
  }

  hasValues(name: string): boolean {
    return this.populatedColumns.has(name);
  }

  /** Each row is the trajectory with its id in `rowIds`, which is created if it is new. */
  addRows(results: TableResults, rowIds: string[], addNote: AddNote): void {
    const firstNewRow = this.rowCount;
    const { distinct: ids, codes } = getDictionary(rowIds);
    let rowCount = firstNewRow;
    const rowIndexByCode = ids.map((id) => this.findRow(id) ?? rowCount++);
    validateTrajectoryCount(rowCount);
    const rowIndexes = rowIds.map((_, row) => rowIndexByCode[codes[row]]);
    this.merge(results, this.resolveRetries(results, rowIndexes), [], addNote);
    if (this.canShare(rowIds, rowIndexes)) this.table.set("id", rowIds);
    else for (const [code, id] of ids.entries()) this.getMutableColumn("id")[rowIndexByCode[code]] = id;
    for (const [name, value] of Object.entries({ ...COLUMN_DEFAULTS, log: results.path })) {
      if (firstNewRow === 0 && this.table.get(name)!.length === 0) {
        this.table.set(name, createConstantColumn(value, rowCount));
        continue;
      }
      const column = this.getMutableColumn(name);
      for (let rowIndex = firstNewRow; rowIndex < rowCount; rowIndex++) column[rowIndex] ??= value;
    }
  }

  /** Columns in `skippedRoles` are not merged. */
  merge(results: TableResults, rowIndexes: RowIndexes, skippedRoles: string[], addNote: AddNote): void {
    const statuses = collectStatuses(results, rowIndexes);
    const hasRepeatedRows = !isAscending(rowIndexes);
    const scores = results.scores.map((score) => groupScoresByJudge(results, score, statuses.scoredRowIndexes));
    validateMetricCount(new Set([...this.metricNames, ...results.scores.map(({ metric }) => metric.name)]).size);
    this.snapshot = undefined;

    // A table's status can exclude a trajectory but never include it again.
    for (const [rowIndex, status] of statuses.byRow) {
      if (isIncluded(this.getValue("status", rowIndex)) && status !== null && status !== "ok")
        this.getMutableColumn("status")[rowIndex] = status;
    }
    for (const [role, cells] of results.factors) {
      if ([...skippedRoles, "id", "metric", "judge", "status"].includes(role)) continue;
      // The column varies per score, like a judge's confidence, so it is not a factor.
      if (hasRepeatedRows && variesWithinTrajectory(cells, rowIndexes)) continue;
      const isAvailable = (name: string): boolean =>
        !this.scoresByMetric.has(name) &&
        !isReservedName(name) &&
        !results.scores.some(({ metric }) => metric.name === name);
      let name = role;
      while (!isAvailable(name) || !this.fillColumn(name, cells, rowIndexes)) name = `table_${name}`;
      if (name !== role && this.table.has(role))
        addNote(`the table's ${role} differs from the study's, and is kept as ${name}`);
    }
    const matchingScores = results.scores.filter(({ metric }, i) => this.mergeScores(metric, scores[i], addNote));
    if (matchingScores.length > 0)
      addNote(`the table's scores agree with the study's for ${formatPlural(matchingScores.length, "metric")}`);
    for (const [row, judge] of results.factors.get("judge")?.entries() ?? []) {
      if (rowIndexes[row] !== undefined) this.unscoredJudges[rowIndexes[row]] ??= judge;
    }
  }

  toImportedTable(): ImportedTable {
    if (this.snapshot) return this.snapshot;
    validateMetricCount(this.scoresByMetric.size);
    const { rowCount } = this;
    const nullColumn = createConstantColumn(null, rowCount);
    const toDense = (values: Value[]): Value[] => {
      if (values.length === 0) return nullColumn;
      if (values.length === rowCount && isEncodedColumn(values)) return values;
      const dense = new Array<Value>(rowCount);
      for (let rowIndex = 0; rowIndex < rowCount; rowIndex++) dense[rowIndex] = values[rowIndex] ?? null;
      return dense;
    };
    const scores = [...this.scoresByMetric.values()].map(({ metric, values, judges }) => ({
      metric,
      values: toDense(values),
      judges: toDense(judges),
    }));
    const scoreColumns = new Set(scores.flatMap(({ metric: { name } }) => [`judge_${name}`, getScoreColumn(name)]));
    const table: Table = new Map();
    for (const [name, values] of this.table) {
      if (!scoreColumns.has(name))
        table.set(name, isCoreColumn(name) ? toDense(values) : unifyValueTypes(toDense(values)));
    }
    const judgeColumns = [table.get("judge")!, this.unscoredJudges, ...scores.map(({ judges }) => judges)];
    if (judgeColumns.some((judges) => judges.some((judge) => judge !== null)))
      for (const [name, judges] of this.completeJudges(table, scores)) table.set(name, judges);
    for (const { metric, values } of scores) table.set(getScoreColumn(metric.name), values);
    return (this.snapshot = { table, metrics: scores.map(({ metric }) => withScoreRange(metric, table)) });
  }

  private completeJudges(table: Table, scores: NamedScores[]): Table {
    const logs = table.get("log")!;
    const rows = table.get("judge")!.map((judge, rowIndex) => {
      const firstScores = scores.find(({ values }) => values[rowIndex] !== null);
      return {
        log: logs[rowIndex],
        judge: judge ?? (firstScores ? firstScores.judges : this.unscoredJudges)[rowIndex] ?? null,
      };
    });
    const completedScores = scores.map(({ metric, values, judges }) => ({
      metric,
      values,
      judges: judges.map((judge, rowIndex) => judge ?? (values[rowIndex] === null ? rows[rowIndex].judge : null)),
    }));
    return buildJudgeColumns(rows, completedScores);
  }

  /** Whether `cells` can be a whole column: the study is empty, and each cell is of the trajectory at its index. */
  private canShare(cells: Value[], rowIndexes: RowIndexes): boolean {
    return (
      this.rowCount === 0 &&
      isEncodedColumn(cells) &&
      rowIndexes.at(-1) === cells.length - 1 &&
      rowIndexes.every((rowIndex, row) => rowIndex === row)
    );
  }

  private getMutableColumn(name: string): Value[] {
    const column = toMutable(this.table.get(name) ?? []);
    this.table.set(name, column);
    return column;
  }

  /** Of two tables' rows for one run, one that failed and has no score gives way to one that did not fail. */
  private resolveRetries({ factors, scores }: TableResults, rowIndexes: RowIndexes): RowIndexes {
    const { rowCount } = this;
    if (rowIndexes.every((rowIndex) => rowIndex! >= rowCount)) return rowIndexes;
    const scoredRows = new Set(scores.flatMap(({ rows, values }) => rows.filter((_, i) => values[i] !== null)));
    return rowIndexes.map((rowIndex, row) => {
      if (rowIndex! >= rowCount || this.getValue("shard", rowIndex!) !== null) return rowIndex;
      const isScored = this.scoresByMetric.values().some(({ values }) => (values[rowIndex!] ?? null) !== null);
      if (!isIncluded(factors.get("status")?.[row] ?? null))
        return isScored && !scoredRows.has(row) ? undefined : rowIndex;
      if (!isScored && scoredRows.has(row) && !isIncluded(this.getValue("status", rowIndex!))) {
        this.getMutableColumn("status")[rowIndex!] = "ok";
        this.getMutableColumn("status_reason")[rowIndex!] = null;
      }
      return rowIndex;
    });
  }

  /** Returns false, leaving the table unchanged, if `cells` conflicts with column `name`. */
  private fillColumn(name: string, cells: Value[], rowIndexes: RowIndexes): boolean {
    const hasValue = (cell: Value, row: number): boolean => cell !== null && rowIndexes[row] !== undefined;
    if (!cells.some(hasValue)) return true;
    const existing = this.table.get(name) ?? [];
    const isUnset = (value: Value | undefined): boolean => (value ?? null) === null || value === COLUMN_DEFAULTS[name];
    const isConflict = (cell: Value, row: number): boolean =>
      hasValue(cell, row) &&
      !isUnset(existing[rowIndexes[row]!]) &&
      String(existing[rowIndexes[row]!]) !== String(cell);
    if (existing.length > 0 && cells.some(isConflict)) return false;
    this.populatedColumns.add(name);
    if (existing.length === 0 && this.canShare(cells, rowIndexes)) {
      this.table.set(name, cells);
      return true;
    }
    const column = this.getMutableColumn(name);
    for (let row = 0; row < cells.length; row++)
      if (hasValue(cells[row], row) && isUnset(column[rowIndexes[row]!])) column[rowIndexes[row]!] = cells[row];
    return true;
  }

  /** Stores each judge's scores in the first round without a conflict. True if all of them already existed. */
  private mergeScores(metric: Metric, scoresByJudge: Map<Value, JudgeScores>, addNote: AddNote): boolean {
    let matchesExisting = scoresByJudge.size > 0;
    for (const [judge, { rowIndexes, values }] of scoresByJudge) {
      let cause = "";
      for (let round = 1; ; round++) {
        const name = getRoundName(metric.name, round);
        if (!this.scoresByMetric.has(name) && this.table.has(name)) continue;
        const renamed = round === 1 ? metric : { ...metric, name, label: formatTitle(name), role: null };
        const existing = this.scoresByMetric.get(name) ?? { metric: renamed, values: [], judges: [] };
        const isScored = (row: number): boolean => (existing.values[row] ?? null) !== null;
        const overlap = range(existing.values.length > 0 ? values.length : 0)
          .filter((i) => isScored(rowIndexes[i]))
          .map((i) => ({ row: rowIndexes[i], value: values[i], judge }));
        const conflictCount = countScoreConflicts(existing, overlap);
        const commonMetric = findCommonMetric(existing, metric, values);
        if (conflictCount > 0 || !commonMetric) {
          cause ||= overlap.some(({ row }) => !isSameModel(existing.judges[row] ?? null, judge))
            ? `is by another judge, ${judge}`
            : commonMetric
              ? `differs from the study's in ${formatCount(conflictCount)} of ${formatCount(overlap.length)} scores`
              : "is on another scale";
          continue;
        }
        if (existing.values.length === 0 && this.canShare(values, rowIndexes)) {
          this.scoresByMetric.set(name, {
            metric: commonMetric,
            values,
            judges: createConstantColumn(judge, values.length),
          });
        } else {
          const merged = {
            metric: commonMetric,
            values: toMutable(existing.values),
            judges: toMutable(existing.judges),
          };
          rowIndexes.forEach((row, i) => {
            // Scores that repeat the study's where it has them are from the study's judge.
            if (!isScored(row) && (judge !== null || overlap.length === 0)) merged.judges[row] = judge;
            merged.values[row] = values[i];
          });
          this.scoresByMetric.set(name, merged);
        }
        if (round > 1) addNote(`${metric.name} ${cause || "is the name of a factor"}, and is kept as ${name}`);
        matchesExisting &&= round === 1 && overlap.length === values.length;
        break;
      }
    }
    return matchesExisting;
  }
}

function toMutable(column: Value[]): Value[] {
  return isEncodedColumn(column) ? column.slice() : column;
}
