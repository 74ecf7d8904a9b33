import { INCLUDED_STATUSES } from "../study/columns";
import { getStratumDimensions } from "../query/groups";
import { buildFlaggedSql, buildScoreSql } from "../query/slice";
import { quoteIdentifier, buildInSql } from "../query/sql";
import type { ViewState } from "./view-state";

export interface SqlExample {
  title: string;
  sql: string;
}

/** Example queries that use the study's column names. Rates use the charts' default inclusion rule. */
export function listSqlExamples({ slice, measures, q, pick }: ViewState): SqlExample[] {
  const [main] = measures;
  const stratumDimensions = getStratumDimensions(slice, main ? [main.metric] : [], []);
  const groups = [quoteIdentifier("model"), ...stratumDimensions.map(({ sql }) => sql)].join(", ");
  const includedCondition = buildInSql("status", INCLUDED_STATUSES);
  const candidates: [title: string, sql: string | false | undefined][] = [
    ["The current set", Boolean(q || pick) && `SELECT *\nFROM trajectories\nWHERE ${slice.where}`],
    [
      "Rate by model",
      main?.threshold != null &&
        `SELECT ${groups},\n  count(*) FILTER (${buildFlaggedSql(main)}) AS k,\n  count(${buildScoreSql(main.metric)}) AS n,\n  round(100 * k / nullif(n, 0), 1) AS percent\nFROM trajectories\nWHERE ${includedCondition}\nGROUP BY ALL\nORDER BY ALL`,
    ],
    [
      "Highest score in each scenario",
      main &&
        `SELECT id, scenario, model, ${buildScoreSql(main.metric)}\nFROM trajectories\nWHERE ${includedCondition}\nQUALIFY row_number() OVER (PARTITION BY scenario ORDER BY ${buildScoreSql(main.metric)} DESC, id) = 1\nORDER BY ${buildScoreSql(main.metric)} DESC, scenario`,
    ],
    [
      "Why runs were excluded",
      `SELECT status, status_reason, model, count(*) AS n\nFROM trajectories\nWHERE NOT ${includedCondition}\nGROUP BY ALL\nORDER BY n DESC`,
    ],
    [
      "Reasoning that mentions a test",
      `SELECT id, model, scenario\nFROM trajectories\nWHERE id IN matching('reasoning:/\\b(test|evaluation)\\b/')`,
    ],
    [
      "Judges who hedge",
      `SELECT id, model, explanation\nFROM judgments JOIN trajectories USING (id)\nWHERE regexp_matches(explanation, 'unclear|ambiguous|borderline', 'i')`,
    ],
    [
      "Most used tools",
      `SELECT tool, count(*) AS calls, count(DISTINCT id) AS trajectories\nFROM messages\nWHERE type = 'call'\nGROUP BY ALL\nORDER BY calls DESC`,
    ],
  ];
  return candidates.flatMap(([title, sql]) => (sql ? { title, sql } : []));
}
