import { type Status, type Value } from "../study/columns";
import { COUNTED_EVENT_FACTOR, listCellFactors } from "../study/counted-events";
import { compareValues } from "../study/factors";
import type { Manifest } from "../study/manifest";
import type { Query, QueryRow } from "./database";
import { toFilterSql } from "./filter/compile";
import { isFacetSelection } from "./filter/edit";
import { type FilterField, requireField } from "./filter/fields";
import { hasRestrictedSearch } from "./filter/search-restriction";
import { getConjuncts } from "./filter/syntax";
import type { Slice } from "./slice";
import { joinWithAnd, buildCountIfSql, quoteIdentifier } from "./sql";

const LEADING_FACETS = ["model", "condition", "organism", "kind", "simulated", "judge", "status", "scenario"];
const TRAILING_FACETS = ["reasoning_kind", "auditor", "task", "log", "epoch"];

/** The facet factors in display order, then the categorical metrics. */
export function listFacetNames({ factors, metrics }: Manifest): string[] {
  const getRank = ({ name, derived }: (typeof factors)[number]): number =>
    LEADING_FACETS.includes(name)
      ? LEADING_FACETS.indexOf(name)
      : derived
        ? 1.5
        : TRAILING_FACETS.includes(name)
          ? 20 + TRAILING_FACETS.indexOf(name)
          : 10;
  const facetFactors = factors.filter(({ facet }) => facet).sort((a, b) => getRank(a) - getRank(b));
  return [...facetFactors, ...metrics.filter(({ type }) => type === "category")].map(({ name }) => name);
}

export type FacetCounts = Map<string, Map<Value, number>>;

/** Each facet's counts ignore its own selection, so that unselected values show what selecting them would add. */
export function buildFacetCountQuery(slice: Slice, names: string[]): Query<FacetCounts> {
  const fields = names.map((name) => requireField(slice.manifest, name));
  const columns = fields.map(({ column }) => quoteIdentifier(column));
  const parts = getConjuncts(slice.filter).map((part) => ({ part, sql: toFilterSql(part, slice.manifest) }));
  // A restricted search has not read the transcripts of unselected values.
  const facetSelections = hasRestrictedSearch(slice.filter)
    ? []
    : parts.filter(({ part }) => names.some((name) => isFacetSelection(part, name)));
  const sharedConditions = parts.filter((part) => !facetSelections.includes(part)).map(({ sql }) => sql);
  const buildCountSql = (name: string): string =>
    buildCountIfSql(
      joinWithAnd(...facetSelections.filter(({ part }) => !isFacetSelection(part, name)).map(({ sql }) => sql)),
    );
  const buildFacetCaseSql = (sql: (i: number) => string): string =>
    `CASE ${columns.map((column, i) => `WHEN grouping(${column}) = 0 THEN ${sql(i)}`).join(" ")} END`;

  const buildTrialSql = (name: string, i: number): string => {
    const conditions = parts.filter((item) => !facetSelections.includes(item) || !isFacetSelection(item.part, name));
    const where = joinWithAnd(slice.within, ...conditions.map(({ sql }) => sql));
    return `SELECT ${i} AS facet, value::VARCHAR AS value, n FROM (${buildTrialCountSql(slice.manifest, columns[i], where)})`;
  };

  const rowSql = `SELECT ${buildFacetCaseSql(String)} AS facet,
  coalesce(${columns.map((column) => `${column}::VARCHAR`).join(", ")}) AS value,
  (${facetSelections.length > 0 ? buildFacetCaseSql((i) => buildCountSql(names[i])) : "count(*)"})::INTEGER AS n
FROM trajectories WHERE ${joinWithAnd(slice.within, ...sharedConditions)}
GROUP BY GROUPING SETS (${columns.join(", ")})`;
  const sql = slice.manifest.trials === undefined ? rowSql : names.map(buildTrialSql).join("\nUNION ALL ");
  const read = (rows: QueryRow[]): FacetCounts =>
    new Map(
      fields.map((field, i) => {
        const counts = rows
          .filter((row) => row.facet === i)
          .map((row): [Value, number] => [parseFieldValue(field, row.value as string | null), row.n as number]);
        return [field.name, new Map(counts.sort(([a], [b]) => compareValues(a, b)))];
      }),
    );
  return { sql, read };
}

function parseFieldValue({ type }: FilterField, text: string | null): Value {
  return text === null || type === "text" ? text : type === "number" ? Number(text) : text === "true";
}

/** Selects each `value` of `column` with its number of trials `n`, which counts the copies of a trial once. */
function buildTrialCountSql({ factors }: Manifest, column: string, where: string): string {
  const cell = listCellFactors(factors).map(quoteIdentifier).join(", ");
  return `SELECT value, sum(n)::INTEGER AS n FROM (SELECT value, cell, event IS NULL, max(n) AS n
  FROM (SELECT ${column} AS value, row(${cell}) AS cell, ${COUNTED_EVENT_FACTOR} AS event, count(*) AS n
    FROM trajectories WHERE ${where} GROUP BY 1, 2, 3) GROUP BY 1, 2, 3) GROUP BY 1`;
}

/** The slice's trajectory count by status. */
export function buildStatusCountQuery(slice: Slice): Query<Map<Status, number>> {
  return {
    sql:
      slice.manifest.trials === undefined
        ? `SELECT status, count(*)::INTEGER AS n FROM trajectories WHERE ${slice.where} GROUP BY ALL`
        : `SELECT value AS status, n FROM (${buildTrialCountSql(slice.manifest, "status", slice.where)})`,
    read: (rows) => new Map(rows.map((row) => [row.status as Status, row.n as number])),
  };
}

export interface JudgeCount {
  judge: string;
  n: number;
  logs: number;
  firstLog: string;
}

/** The slice's judges, by descending trajectory count. */
export function buildJudgeCountQuery(slice: Slice): Query<JudgeCount[]> {
  return {
    sql: `SELECT judge, count(*)::INTEGER AS n, count(DISTINCT log)::INTEGER AS logs, min(log) AS "firstLog"
FROM trajectories WHERE ${joinWithAnd(slice.where, "judge IS NOT NULL")} GROUP BY ALL ORDER BY n DESC, judge`,
    read: (rows) => rows as unknown as JudgeCount[],
  };
}
