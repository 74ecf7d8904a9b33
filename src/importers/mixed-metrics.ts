// Separates one metric's scores where the logs of one build differ in scale, rubric or direction, by the rule of a merge.
import { extent, group, max, range } from "d3-array";
import { matchesMetricType } from "../study/apply-config";
import type { Value } from "../study/columns";
import type { StudyConfig } from "../study/config-schema";
import { listDistinct } from "../study/dictionary";
import type { Metric } from "../study/manifest";
import { formatPlural, toColumnName } from "../util/format";
import { GRAM_METRICS } from "./known-metrics";
import { type MetricScores, combineMetrics } from "./merge/metrics";
import { type NamedScores, type ScoreColumn, getBaseName, toMetrics } from "./metrics";
import type { AddNote } from "./notes";
import type { ImportedScore } from "./trajectory";

type Hints = ImportedScore["hints"];

export interface LogScoreColumn extends ScoreColumn {
  /** Whether `getHints` differs from `hints` for some row. */
  hasMixedHints: boolean;
  getHints(row: number): Hints;
}

/** "stated" is a scale other than 1–10 that the notation shows, as in `true` or "4/5". */
type ScoreRange = "1-10" | "0-1" | "0-10" | "wide" | "stated";

interface LogScores {
  scores: number[];
  range: ScoreRange;
}

interface MetricPart {
  rows: number[];
  hints: Hints;
  scores: MetricScores;
  /** Why the rows are not in the first part. */
  reason?: string;
}

/** Fewer numbers, or equal ones, do not show a log's scale. */
const MIN_SCORE_COUNT = 3;
/** The limit on the expected number of logs that have a wider scale, and fit 1–10 by chance. */
const MAX_CHANCE_LOG_COUNT = 0.1;

/** Returns `columns`, each followed by a further round for each set of logs that cannot share its metric. */
export function separateMixedMetrics(
  columns: LogScoreColumn[],
  logs: Value[],
  setup: StudyConfig,
  addNote: AddNote,
): ScoreColumn[] {
  const rowsByLog = [...group(range(logs.length), (row) => logs[row]).values()];
  if (rowsByLog.length < 2) return columns;
  const lastRounds = new Map<string, number>();
  return columns.flatMap((column) => {
    const parts = partitionRows(column, rowsByLog, setup);
    if (parts.length < 2) return column;
    const key = JSON.stringify([column.scorer, column.key]);
    const rounds = columns.filter((other) => other.scorer === column.scorer && other.key === column.key);
    return parts.map(({ rows, hints, reason }, index): ScoreColumn => {
      const part = { ...maskRows(column, rows), hints };
      if (index === 0) return part;
      const round = (lastRounds.get(key) ?? max(rounds, (other) => other.round)!) + 1;
      lastRounds.set(key, round);
      const otherLogCount = new Set(rows.map((row) => logs[row])).size - 1;
      const source = `${logs[rows[0]]}${otherLogCount > 0 ? ` and ${formatPlural(otherLogCount, "other log")}` : ""}`;
      const onNamed = (name: string): void =>
        addNote(
          `${getBaseName(column)} from ${source} ${reason}; ${formatPlural(rows.length, "score")} kept as ${name}`,
        );
      return { ...part, round, onNamed };
    });
  });
}

/** The 1–10 scores come first, since the metric's name implies that scale. Empty if all logs agree. */
function partitionRows(column: LogScoreColumn, rowsByLog: number[][], setup: StudyConfig): MetricPart[] {
  const isScaleInDoubt = mayMixScales(column, setup);
  if (!isScaleInDoubt && !column.hasMixedHints) return [];
  const scoredRowsByLog = rowsByLog
    .map((rows) => rows.filter((row) => column.values[row] !== null))
    .filter((rows) => rows.length > 0);
  const logScores = isScaleInDoubt ? scoredRowsByLog.map((rows) => readLogScores(column, rows)) : [];
  const isMixed = hasMixedScales(logScores);
  const candidates = scoredRowsByLog.map((rows, index) => ({
    rows,
    hints: getLogHints(column, rows),
    range: isMixed ? logScores[index].range : "1-10",
  }));
  const candidateGroups = group(
    candidates.toSorted((a, b) => Number(a.range !== "1-10") - Number(b.range !== "1-10")),
    ({ hints, range }) => JSON.stringify([hints.description, hints.direction, range]),
  );

  const parts: MetricPart[] = [];
  for (const members of candidateGroups.values()) {
    const [rows, { hints }] = [members.flatMap((member) => member.rows), members[0]];
    // With equal declared types, only the rubrics and directions are compared.
    const settings = isMixed ? {} : { type: "number" as const };
    const inferred = inferScores(column, rows, hints);
    if (!inferred) return [];
    const scores: MetricScores = { ...inferred, settings, hasJudgeColumn: false };
    const results = parts.map((part) => combineMetrics(part.scores, scores, false));
    const partIndex = results.findIndex((result) => typeof result !== "string");
    if (partIndex < 0) {
      parts.push({ rows, hints, scores, reason: results[0] as string | undefined });
      continue;
    }
    const part = parts[partIndex];
    part.rows = part.rows.concat(rows);
    part.hints = { ...hints, ...part.hints, description: part.hints.description ?? hints.description };
    part.scores = { ...part.scores, metric: results[partIndex] as Metric };
  }
  return parts;
}

/** Only a metric that should be 1–10 is examined: any range of another metric, such as a count, can be one scale. */
function mayMixScales(column: ScoreColumn, { metrics = {} }: StudyConfig): boolean {
  const name = getBaseName(column);
  if (!GRAM_METRICS.has(name) && column.hints.type !== "1-10") return false;
  if (listDistinct(column.values).every((value) => value === null || matchesMetricType(value, "1-10"))) return false;
  const { type, scale, threshold } = metrics[name] ?? metrics[toColumnName(`${column.scorer}_${name}`)] ?? {};
  const isOtherScaleDeclared = [...(scale ?? []), threshold ?? 1].some((value) => !matchesMetricType(value, "1-10"));
  if (isOtherScaleDeclared || (type ?? "1-10") !== "1-10") return false;
  // Fractions and percentages convert to one scale.
  if (!column.values.some(isPlainNumber)) return false;
  const pooled = toMetrics([column], () => {});
  return pooled.length === 1 && pooled[0].metric.type === "number";
}

function readLogScores(column: LogScoreColumn, rows: number[]): LogScores {
  const { metric, values = [] } = inferScores(column, rows, column.getHints(rows[0])) ?? {};
  const scores = values.filter((value) => typeof value === "number");
  const [lowest = 1, highest = 1] = extent(scores);
  const isStated =
    scores.length > 1 && metric?.type !== "1-10" && !rows.some((row) => isPlainNumber(column.values[row]));
  if (isStated) return { scores, range: "stated" };
  return { scores, range: highest > 10 ? "wide" : lowest >= 1 ? "1-10" : highest <= 1 ? "0-1" : "0-10" };
}

/** Whether one log is evidently on the 1–10 scale, and another is evidently not. */
function hasMixedScales(logs: LogScores[]): boolean {
  const logsByRange = group(logs, (log) => log.range);
  const listScores = (scoreRange: ScoreRange): number[][] =>
    logsByRange.get(scoreRange)?.map((log) => log.scores) ?? [];
  const showsScale = (scores: number[]): boolean => scores.length >= MIN_SCORE_COUNT && new Set(scores).size > 1;
  if (logsByRange.has("stated")) return listScores("1-10").some((scores) => scores.some((score) => score > 1));
  // Such a log shows that the others can be the low and the high scores of one scale from 0.
  if (logsByRange.has("0-10")) return false;
  const tenPointLogs = listScores("1-10").filter(showsScale);
  if (!logsByRange.has("wide")) return tenPointLogs.length > 0 && listScores("0-1").some(showsScale);

  const wideScores = listScores("wide").flat();
  const overlapFraction = wideScores.filter((score) => matchesMetricType(score, "1-10")).length / wideScores.length;
  // A log that mostly fits 1–10 has typing errors.
  if (overlapFraction > 0.5 || !listScores("wide").some(showsScale)) return false;
  return tenPointLogs.some(
    (scores) =>
      // 5 and 10 are the usual low scores out of 100.
      scores.some((score) => score % 5 !== 0) &&
      (logs.length - 1) * overlapFraction ** scores.length < MAX_CHANCE_LOG_COUNT,
  );
}

/** A rubric that varies within a log describes a sample, and not the metric. */
function getLogHints(column: LogScoreColumn, rows: number[]): Hints {
  const hints = column.getHints(rows[0]);
  const rubrics = listRubrics(column, rows);
  return { ...hints, description: rubrics.size === 1 ? [...rubrics][0] : undefined };
}

function listRubrics(column: LogScoreColumn, rows: number[]): Set<string> {
  return new Set(rows.flatMap((row) => column.getHints(row).description ?? []));
}

function inferScores(column: ScoreColumn, rows: number[], hints: Hints): NamedScores | undefined {
  return toMetrics([{ ...column, hints, values: rows.map((row) => column.values[row]) }], () => {})[0];
}

function maskRows(column: LogScoreColumn, rows: number[]): ScoreColumn {
  const rowSet = new Set(rows);
  const maskValues = (values: Value[]): Value[] => values.map((value, row) => (rowSet.has(row) ? value : null));
  const rubrics = listRubrics(column, rows);
  return { ...column, values: maskValues(column.values), judges: maskValues(column.judges), rubrics };
}

function isPlainNumber(value: Value): boolean {
  return typeof value === "number" || (typeof value === "string" && Number.isFinite(Number(value || NaN)));
}
