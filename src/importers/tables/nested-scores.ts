// Cells that hold several named scores.
import type { Value } from "../../study/columns";
import { listDistinct, mapDistinct } from "../../study/dictionary";
import { isRecord } from "../../util/json";
import { normalizeColumnName } from "../column-aliases";
import { getMetricHints } from "../known-metrics";
import { type NamedScores, type ScoreColumn, toLiteralMetrics } from "../metrics";
import type { AddNote } from "../notes";
import { isNumericScore, parseScoreList } from "../score-notation";
import { isNestedScoreCell, normalizeCell, parseScoreCell } from "./cells";

/** Inspect's data frames keep a score with several dimensions in one cell, as JSON or as Python prints it. */
export function expandScoreColumns(scorer: string, values: Value[], judges: Value[]): ScoreColumn[] {
  const createColumn = (key: string | null, cells: Value[]): ScoreColumn => {
    return {
      scorer,
      key,
      hints: getMetricHints(normalizeColumnName(key ?? scorer)),
      round: 1,
      values: cells,
      judges,
      rubrics: new Set(),
    };
  };
  if (!listDistinct(values).some(isNestedScoreCell)) return [createColumn(null, values)];
  const records = mapDistinct(values, (value) => parseNestedScores(String(value)));
  const keys = new Set([...new Set(records)].flatMap((record) => [...record.keys()]));
  return [...keys].map((key) =>
    createColumn(
      key,
      records.map((record) => record.get(key) ?? null),
    ),
  );
}

/** Reads `{name: score}`, `{name: {value: score}}` and `[{name, value}]`. */
function parseNestedScores(text: string): Map<string, Value> {
  const toScore = (value: Value): Value => parseScoreCell(normalizeCell(value), ".", String);
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    const pairs = text.matchAll(/["']([^"']+)["']:\s*(?:["']([^"']*)["']|([\w.+-]+)|(\[[^[\]{}]*\]))/g);
    return new Map(
      [...pairs]
        .filter(([, , , , list]) => !list || parseScoreList(list))
        .map(([, key, quoted, unquoted, list]) => [key, quoted ?? list ?? toScore(unquoted)]),
    );
  }
  const listScores = (name: string, score: unknown): [string, Value][] => {
    if (Array.isArray(score)) return isNumericScore(score) ? [[name, JSON.stringify(score)]] : [];
    if (!isRecord(score)) return [[name, score as Value]];
    if ("value" in score || (name && "score" in score)) return listScores(name, score.value ?? score.score ?? null);
    return Object.entries(score).flatMap(([key, value]) => listScores(key, value));
  };
  if (!Array.isArray(parsed))
    return new Map(isRecord(parsed) ? Object.entries(parsed).flatMap(([key, score]) => listScores(key, score)) : []);
  return new Map(
    parsed
      .filter(isRecord)
      .flatMap((item) => listScores(String(item.name ?? item.metric ?? item.scorer ?? item.key ?? "score"), item)),
  );
}

/** The metrics for `TableResults.hashedContent`, which omits the lists inside a cell's object. */
export function toHashedMetrics(columns: ScoreColumn[], addNote: AddNote): NamedScores[] {
  const omitLists = (column: ScoreColumn): ScoreColumn =>
    column.key === null
      ? column
      : { ...column, values: column.values.map((value) => (parseScoreList(value) ? null : value)) };
  return toLiteralMetrics(columns.map(omitLists), addNote);
}
