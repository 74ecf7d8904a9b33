import { sum } from "d3-array";
import type { Query, QueryRow } from "../../query/database";
import { type Dimension, type GroupKey, formatGroupAliases, readGroups, buildGroupSelectSql } from "../../query/groups";
import { type Measure, type Slice, buildIncludedSql, buildFlaggedSql, buildScoreSql } from "../../query/slice";
import { joinWithAnd, buildCountIfSql } from "../../query/sql";

/** The counted scores of one scenario. */
export interface ScoreAggregate {
  n: number;
  /** Zero for a mean. */
  k: number;
  total: number;
  /** The sum of squared deviations from this aggregate's mean. */
  squares: number;
}

/** By scenario. A scenario with nothing to count has no entry. */
export type ScenarioAggregates = Map<string | null, ScoreAggregate>;

export interface AggregateGroup {
  keys: GroupKey[];
  aggregates: ScenarioAggregates;
}

export function buildAggregateQuery(slice: Slice, measure: Measure, by: Dimension[]): Query<AggregateGroup[]> {
  const score = buildScoreSql(measure.metric);
  const sql = `WITH cells AS (
  SELECT ${buildGroupSelectSql(by)}scenario, count(*) AS n, ${measure.threshold === null ? "0" : buildCountIfSql(buildFlaggedSql(measure))} AS k,
    sum(${score}) AS total, var_pop(${score}) * count(*) AS squares
  FROM trajectories WHERE ${joinWithAnd(slice.where, buildIncludedSql(slice), `${score} IS NOT NULL`)}
  GROUP BY ALL)
SELECT ${formatGroupAliases(by)}list(scenario) AS names, list([n, k, total, squares]::DOUBLE[]) AS tallies
FROM cells GROUP BY ALL HAVING count(*) > 0`;
  const read = (rows: QueryRow[]): AggregateGroup[] =>
    readGroups(rows, by, []).map(({ row, by: keys }) => {
      const names = row.names as (string | null)[];
      const lists = row.tallies as number[][];
      return {
        keys,
        aggregates: new Map(lists.map(([n, k, total, squares], i) => [names[i], { n, k, total, squares }])),
      };
    });
  return { sql, read };
}

/** Combines the aggregates of disjoint sets of runs. */
export function poolAggregates(parts: ScoreAggregate[]): ScoreAggregate {
  const [n, total] = [sum(parts, (part) => part.n), sum(parts, (part) => part.total)];
  const squares = sum(parts, (part) => part.squares + part.n * (part.total / part.n - total / n) ** 2);
  return { n, k: sum(parts, (part) => part.k), total, squares };
}

/** The inverse of `poolAggregates`: removes `part` from `pooled`. */
export function subtractAggregate(pooled: ScoreAggregate, part: ScoreAggregate): ScoreAggregate {
  const [n, total] = [pooled.n - part.n, pooled.total - part.total];
  const betweenSquares = n && ((n * part.n) / pooled.n) * (total / n - part.total / part.n) ** 2;
  const squares = pooled.squares - part.squares - betweenSquares;
  // For equal scores, the subtraction leaves only floating-point error.
  return { n, k: pooled.k - part.k, total, squares: squares > pooled.squares * 1e-12 ? squares : 0 };
}

export function getAggregateEstimate({ n, k, total }: ScoreAggregate, { threshold }: Measure): number {
  return (threshold === null ? total : k) / n;
}
