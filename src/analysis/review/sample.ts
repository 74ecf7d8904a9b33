import { sort } from "d3-array";
import type { Query } from "../../query/database";
import { requireField } from "../../query/filter/fields";
import { type GroupKeys, buildGroupSelectSql, getStratumDimensions, readGroups } from "../../query/groups";
import {
  type Slice,
  buildScoreSql,
  buildFlaggedSql,
  buildIncludedSql,
  createSlice,
  requireMeasure,
} from "../../query/slice";
import { buildCountIfSql, joinWithAnd, quoteIdentifier, toSqlLiteral } from "../../query/sql";
import type { Manifest, Metric } from "../../study/manifest";
import type { SampleSpec, ReviewScope } from "./review";

export interface ReviewSample {
  /** The scored trajectories that can be read, by the judge's verdict. */
  totals: { flagged: number; unflagged: number };
  /** Scored trajectories with no transcript, which are outside the review's population. */
  unreadable: number;
  /** Shuffled, so that the order does not reveal the judge's verdicts. */
  members: { id: string; row: number; flagged: boolean }[];
}

export function createScopeSlice(manifest: Manifest, { q, allStatuses, subset }: ReviewScope): Slice {
  const slice = createSlice(manifest, { q, allStatuses });
  if (!subset) return slice;
  // One literal, since a saved set can have 100,000 ids.
  const within = `id IN (SELECT unnest(string_split(${toSqlLiteral(subset.trajectoryIds.join())}, ',')))`;
  return { ...slice, within, where: joinWithAnd(within, slice.where) };
}

/** The groups of `slice` that are not pooled, each with its number of included runs that have a value of `metric`. */
export function buildStrataQuery(slice: Slice, metric?: Metric): Query<(GroupKeys & { n: number })[]> {
  const dimensions = getStratumDimensions(slice, metric ? [metric] : [], []);
  const isCounted = joinWithAnd(buildIncludedSql(slice), metric ? `${buildScoreSql(metric)} IS NOT NULL` : "true");
  return {
    sql: `SELECT ${buildGroupSelectSql(dimensions)}${buildCountIfSql(isCounted)}::INTEGER AS n FROM trajectories WHERE ${slice.where} GROUP BY ALL`,
    read: (rows) => readGroups(rows, [], dimensions).map(({ row, ...keys }) => ({ ...keys, n: row.n as number })),
  };
}

/** The SQL for the verdict under review. It is NULL for a run with no score. */
function buildVerdictSql(manifest: Manifest, scope: ReviewScope): string {
  if (scope.question !== undefined) return "false";
  if (scope.category === undefined) return buildFlaggedSql(requireMeasure(manifest, scope));
  return `${quoteIdentifier(requireField(manifest, scope.metric).column)} = ${toSqlLiteral(scope.category)}`;
}

/**
 * A draw takes the first few of each stratum in the order of a seeded hash. So it can be enlarged, two reviewers' draws
 * can be joined, and it is still a random sample after a study gains runs or changes scores.
 */
export function buildSampleQuery(manifest: Manifest, scope: ReviewScope, draws: SampleSpec[]): Query<ReviewSample> {
  const slice = createScopeSlice(manifest, scope);
  const verdictSql = buildVerdictSql(manifest, scope);
  const sampleConditions = draws.map(
    ({ seed, flagged, unflagged }) =>
      `row_number() OVER (PARTITION BY flagged, readable ORDER BY md5(${toSqlLiteral(seed)} || id)) <= if(flagged, ${flagged}, ${unflagged})`,
  );
  const sql = `WITH scored AS (
  SELECT id, rowid::INTEGER AS "row", ${verdictSql} AS flagged, shard IS NOT NULL AS readable
  FROM trajectories WHERE ${joinWithAnd(slice.where, buildIncludedSql(slice), `(${verdictSql}) IS NOT NULL`)}),
ranked AS (SELECT *, readable AND (${sampleConditions.join(" OR ") || "false"}) AS drawn FROM scored)
SELECT flagged, readable, if(drawn, id, NULL) AS id, if(drawn, "row", NULL) AS "row",
  if(drawn, md5(id), NULL) AS shuffle_key, count(*)::INTEGER AS n
FROM ranked GROUP BY ALL`;
  const read: Query<ReviewSample>["read"] = (rows) => {
    const sumCounts = (predicate: (row: (typeof rows)[number]) => unknown): number =>
      rows.filter(predicate).reduce((sum, { n }) => sum + (n as number), 0);
    return {
      totals: {
        flagged: sumCounts(({ readable, flagged }) => readable && flagged),
        unflagged: sumCounts(({ readable, flagged }) => readable && !flagged),
      },
      unreadable: sumCounts(({ readable }) => !readable),
      members: sort(
        rows.filter(({ id }) => id !== null),
        (row) => row.shuffle_key as string,
      ).map(({ id, row, flagged }) => ({ id, row, flagged }) as ReviewSample["members"][number]),
    };
  };
  return { sql, read };
}
