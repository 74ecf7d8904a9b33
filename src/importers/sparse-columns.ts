import { group } from "d3-array";
import { MAX_TABLE_COLUMNS } from "../util/limits";
import type { FieldColumn } from "./field-factors";
import { trimValue } from "./fields";
import type { ScoreColumn } from "./metrics";
import { countScoreConflicts } from "./score-conflicts";
import type { ImportedField, ImportedScore } from "./trajectory";

interface SparseScoreColumn extends ScoreColumn {
  /** By record index, the hints that differ from the column's. */
  otherHints: Map<number, ImportedScore["hints"]>;
}

/** The scores and fields read so far, by record index. Any trajectory can add a column. */
export class SparseColumns {
  readonly scores = new Map<string, SparseScoreColumn>();
  readonly fields = new Map<string, FieldColumn>();
  overflowed = false;
  /** The column that each name last resolved to, which saves building a key for each value. */
  private readonly recentFields = new Map<string, FieldColumn>();
  private readonly recentScores = new Map<string, SparseScoreColumn>();

  add(index: number, scores: ImportedScore[], fields: ImportedField[]): void {
    for (const score of scores) this.setScore(index, score, 1);
    for (const { origin, key, value } of fields) {
      let column = this.recentFields.get(key);
      if (column?.origin !== origin) {
        column = this.getOrCreateColumn(this.fields, `${origin} ${key}`, () => ({ origin, key, values: [] }));
        if (column) this.recentFields.set(key, column);
      }
      if (column) column.values[index] = trimValue(value);
    }
  }

  getFields(index: number): ImportedField[] {
    return [...this.fields.values()].flatMap(({ origin, key, values }) =>
      values[index] === undefined ? [] : { origin, key, value: values[index] },
    );
  }

  /** The scores of the record at `index`. */
  private getScores(index: number): ImportedScore[] {
    return [...this.scores.values()].flatMap(({ scorer, key, hints, otherHints, values, judges }) =>
      (values[index] ?? null) === null
        ? []
        : {
            scorer,
            key,
            hints: otherHints.get(index) ?? hints,
            value: values[index],
            judge: judges[index] as string | null,
          },
    );
  }

  /**
   * Copies one file's scores of runs that other records describe, each scorer's to the first round without a conflict.
   * Returns, for each copy, the scorers that added a score.
   */
  copyScores(copies: { from: number; to: number }[]): Set<string>[] {
    const addedScorers = copies.map(() => new Set<string>());
    const scores = copies.flatMap(({ from, to }, copyIndex) =>
      this.getScores(from).map((score) => ({ ...score, row: to, copyIndex })),
    );
    for (const [scorer, scorerScores] of group(scores, (score) => score.scorer)) {
      const scoresByKey = [...group(scorerScores, ({ key }) => key)];
      let round = 1;
      const getColumn = (key: string | null): ScoreColumn | undefined =>
        this.scores.get(getScoreKey(scorer, key, round));
      while (scoresByKey.some(([key, keyScores]) => countScoreConflicts(getColumn(key), keyScores) > 0)) round++;
      for (const score of scorerScores) {
        if ((getColumn(score.key)?.values[score.row] ?? null) !== null) continue;
        this.setScore(score.row, score, round);
        addedScorers[score.copyIndex].add(scorer);
      }
    }
    return addedScorers;
  }

  private setScore(index: number, { scorer, key, value, judge, hints }: ImportedScore, round: number): void {
    const create = (): SparseScoreColumn => ({
      scorer,
      key,
      hints,
      otherHints: new Map(),
      round,
      values: [],
      judges: [],
      rubrics: new Set(),
    });
    let column = this.recentScores.get(key ?? scorer);
    if (column?.scorer !== scorer || column.key !== key || column.round !== round) {
      column = this.getOrCreateColumn(this.scores, getScoreKey(scorer, key, round), create);
      if (!column) return;
      this.recentScores.set(key ?? scorer, column);
    }
    column.values[index] = value;
    column.judges[index] = trimValue(judge);
    if (hints.description) column.rubrics.add(hints.description);
    if (hints.description !== column.hints.description || hints.direction !== column.hints.direction)
      column.otherHints.set(index, hints);
  }

  private getOrCreateColumn<T>(columns: Map<string, T>, key: string, create: () => T): T | undefined {
    if (!columns.has(key)) {
      if (columns.size < MAX_TABLE_COLUMNS) columns.set(key, create());
      else this.overflowed = true;
    }
    return columns.get(key);
  }
}

function getScoreKey(scorer: string, key: string | null, round: number): string {
  return JSON.stringify([scorer, key, round]);
}
