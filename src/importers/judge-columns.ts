import type { Table, Value } from "../study/columns";
import type { NamedScores } from "./metrics";

type JudgeRow = Record<"judge" | "log", Value>;

/** `judge`, and `judge_<metric>` for each metric whose judge is not always the trajectory's. */
export function buildJudgeColumns(rows: JudgeRow[], scores: NamedScores[]): Table {
  const rowJudges = rows.map((row) => row.judge);
  const judge = fillJudgesByLog(rows, rowJudges, (i) => scores.every(({ values }) => values[i] === null), rowJudges);
  const columns: Table = new Map([["judge", judge]]);
  for (const { metric, values, judges } of scores) {
    const isUnscored = (i: number): boolean => values[i] === null;
    if (judge.every((name, i) => isUnscored(i) || judges[i] === name)) continue;
    columns.set(`judge_${metric.name}`, fillJudgesByLog(rows, judges, isUnscored, judge));
  }
  return columns;
}

/** Gives an unscored run the judge of its log, so that it counts as excluded from that judge's rate. */
function fillJudgesByLog(
  rows: JudgeRow[],
  judges: Value[],
  isUnscored: (i: number) => boolean,
  fallback: Value[],
): Value[] {
  const judgesByLog = new Map<Value, Set<Value>>();
  for (const [i, { log }] of rows.entries()) {
    if (!isUnscored(i)) judgesByLog.set(log, (judgesByLog.get(log) ?? new Set<Value>()).add(judges[i]));
  }
  const allJudges = [...new Set([...judgesByLog.values()].flatMap((logJudges) => [...logJudges]))];
  return judges.map((judge, i) => {
    if (!isUnscored(i)) return judge;
    // After a rescoring, the header still names the first judge.
    const logJudges = judgesByLog.get(rows[i].log);
    if (logJudges) return judge !== null && logJudges.has(judge) ? judge : [...logJudges][0];
    // A log with no scores at all takes the study's judge, if it has just one.
    return judge ?? (allJudges.length === 1 ? allJudges[0] : fallback[i]);
  });
}
