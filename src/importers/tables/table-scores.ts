// A table's scores by judge, and the metric under which they can be merged.
import { range, rollup } from "d3-array";
import { matchesMetricType } from "../../study/apply-config";
import type { Value } from "../../study/columns";
import { listDistinct } from "../../study/dictionary";
import type { Metric } from "../../study/manifest";
import type { NamedScores } from "../metrics";
import type { TableResults } from "./results";
import { type RowIndexes, isAscending } from "./row-indexes";

/** One judge's scores of one metric. A trajectory is listed again only with an equal score. */
export interface JudgeScores {
  rowIndexes: number[];
  values: Value[];
}

/** Throws if one judge gives a trajectory two different scores. */
export function groupScoresByJudge(
  { lineNumbers }: TableResults,
  { metric, rows, values, judges }: TableResults["scores"][number],
  rowIndexes: RowIndexes,
): Map<Value, JudgeScores> {
  const isMerged = (value: Value, i: number): boolean => value !== null && rowIndexes[rows[i]] !== undefined;
  const toJudgeScores = (tableRows: number[], judgeValues: Value[]): JudgeScores => {
    const scores = { rowIndexes: tableRows.map((row) => rowIndexes[row]!), values: judgeValues };
    if (isAscending(scores.rowIndexes)) return scores;
    const firstIndexByRow = new Map<number, number>();
    for (const [i, row] of scores.rowIndexes.entries()) {
      const firstIndex = firstIndexByRow.get(row) ?? firstIndexByRow.set(row, i).get(row)!;
      if (judgeValues[firstIndex] === judgeValues[i]) continue;
      const pair = `rows ${lineNumbers[tableRows[firstIndex]]} and ${lineNumbers[tableRows[i]]}`;
      throw new Error(
        `${pair} give one trajectory two scores for ${metric.name}; add a judge column, or a column to the key`,
      );
    }
    return scores;
  };
  if (listDistinct(judges).length === 1 && values.every(isMerged))
    return new Map([[judges[0], toJudgeScores(rows, values)]]);
  return rollup(
    range(values.length).filter((i) => isMerged(values[i], i)),
    (indexes) =>
      toJudgeScores(
        indexes.map((i) => rows[i]),
        indexes.map((i) => values[i]),
      ),
    (i) => judges[i],
  );
}

/** The metric that describes both sets of values, if one does. */
export function findCommonMetric(existing: NamedScores, incoming: Metric, values: Value[]): Metric | undefined {
  const { metric } = existing;
  const { type, threshold } = incoming;
  const matchesType = (cells: Value[], expectedType: Metric["type"]): boolean =>
    listDistinct(cells).every((cell) => (cell ?? null) === null || matchesMetricType(cell, expectedType));
  // A small sample underdetermines the type: all 1s could be binary, and only 0s and 1s could be any number.
  if (metric.type !== "category" && metric.type !== type && type === "binary" && matchesType(existing.values, type))
    return { ...metric, type, threshold };
  if (matchesType(values, metric.type) && !(metric.type === "number" && type === "1-10")) return metric;
  return metric.type === "binary" && type === "number" ? { ...metric, type, threshold } : undefined;
}
