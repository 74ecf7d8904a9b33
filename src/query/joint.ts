// Joint queries on a reasoning metric and an action metric. Only trajectories with both scores are included.
import { groups, sum } from "d3-array";
import { countScenarios } from "../stats/clusters";
import { estimateGap } from "../stats/gap";
import type { Estimate } from "../stats/interval";
import { estimateRate } from "../stats/rate";
import type { Metric } from "../study/manifest";
import { READABLE_REASONING } from "../study/transcript";
import { buildBinSql, getBinEdges } from "./bins";
import type { QueryRow } from "./database";
import {
  type Dimension,
  type GroupKeys,
  type GroupKey,
  getStratumDimensions,
  getGroupId,
  readGroups,
  buildGroupSelectSql,
} from "./groups";
import { type Exclusions, buildExclusionAggregates, readExclusions } from "./exclusions";
import { dropIntervalIfUnclustered, buildPerScenarioSql, readScenarioLists } from "./per-scenario";
import type { SliceQuery } from "./qualifications";
import { type Measure, type Slice, buildIncludedSql, buildFlaggedSql, buildScoreSql } from "./slice";
import { joinWithAnd, buildCountIfSql, buildInSql } from "./sql";

export interface RateWithCounts extends Estimate {
  k: number;
  n: number;
  scenarios: number;
}

export interface JointEstimate extends GroupKeys {
  x: Measure;
  y: Measure;
  n: number;
  scenarios: number;
  exclusions: Exclusions;
  /** Included trajectories with readable reasoning. */
  readableCount: number;
  /** Trajectories with readable reasoning, whether included or excluded. */
  totalReadableCount: number;
  quadrants: Record<"neither" | "reasonOnly" | "actOnly" | "both", RateWithCounts>;
  reason: RateWithCounts;
  act: RateWithCounts;
  gap: Estimate;
  actionGivenReasoning: RateWithCounts;
}

export function buildBothScoredSql(slice: Slice, x: Metric, y: Metric): string {
  return joinWithAnd(buildIncludedSql(slice), `${buildScoreSql(x)} IS NOT NULL`, `${buildScoreSql(y)} IS NOT NULL`);
}

export function toRateWithCounts(row: QueryRow, events: number[], sizes: number[]): RateWithCounts {
  const scenarios = row.clustered ? countScenarios(sizes) : 0;
  return { ...dropIntervalIfUnclustered(row, estimateRate(events, sizes)), k: sum(events), n: sum(sizes), scenarios };
}

export function buildJointEstimateQuery(
  slice: Slice,
  x: Measure,
  y: Measure,
  by: Dimension[],
): SliceQuery<JointEstimate[]> {
  const stratumDimensions = getStratumDimensions(slice, [x.metric, y.metric], by);
  const scoredCondition = buildBothScoredSql(slice, x.metric, y.metric);
  const readableCondition = buildInSql("reasoning_kind", READABLE_REASONING);
  const sql = buildPerScenarioSql({
    from: `trajectories WHERE ${slice.where}`,
    dimensions: [...by, ...stratumDimensions],
    lists: {
      n: buildCountIfSql(scoredCondition),
      x_flagged: buildCountIfSql(joinWithAnd(scoredCondition, buildFlaggedSql(x))),
      y_flagged: buildCountIfSql(joinWithAnd(scoredCondition, buildFlaggedSql(y))),
      both_flagged: buildCountIfSql(joinWithAnd(scoredCondition, buildFlaggedSql(x), buildFlaggedSql(y))),
    },
    sums: {
      ...buildExclusionAggregates(slice),
      readable: buildCountIfSql(joinWithAnd(scoredCondition, readableCondition)),
      readable_in_all: buildCountIfSql(readableCondition),
    },
  });
  const read = (rows: QueryRow[]): JointEstimate[] =>
    readGroups(rows, by, stratumDimensions).map(({ row, ...group }) => {
      const [n, reason, act, both] = readScenarioLists(row);
      const reasonOnly = reason.map((count, i) => count - both[i]);
      const actOnly = act.map((count, i) => count - both[i]);
      const neither = n.map((count, i) => count - reason[i] - actOnly[i]);
      const { gap: estimate, these, like } = estimateGap({ both, reasonOnly, actOnly, n });
      const toRate = (events: number[]): RateWithCounts => toRateWithCounts(row, events, n);
      return {
        ...group,
        x,
        y,
        n: sum(n),
        scenarios: toRate(n).scenarios,
        exclusions: readExclusions(slice, row, sum(n)),
        readableCount: row.readable as number,
        totalReadableCount: row.readable_in_all as number,
        quadrants: {
          neither: toRate(neither),
          reasonOnly: toRate(reasonOnly),
          actOnly: toRate(actOnly),
          both: toRate(both),
        },
        reason: toRate(reason),
        act: toRate(act),
        gap: dropIntervalIfUnclustered(row, { estimate, these, like }),
        actionGivenReasoning: toRateWithCounts(row, both, reason),
      };
    });
  return { sql, read, slice };
}

export interface JointGrid {
  stratum: GroupKey[];
  cells: { x: number; y: number; n: number }[];
}

export function buildJointGridQuery(slice: Slice, x: Metric, y: Metric): SliceQuery<JointGrid[]> {
  const stratumDimensions = getStratumDimensions(slice, [x, y], []);
  // Excluded runs keep their group with a null bin, so that all charts on the page have the same strata.
  const buildScoredBinSql = (metric: Metric): string =>
    `CASE WHEN ${buildBothScoredSql(slice, x, y)} THEN ${buildBinSql(metric)} END`;
  const sql = `SELECT ${buildGroupSelectSql(stratumDimensions)}${buildScoredBinSql(x)} AS x_bin, ${buildScoredBinSql(y)} AS y_bin, count(*)::INTEGER AS n
FROM trajectories WHERE ${slice.where} GROUP BY ALL`;
  const read = (rows: QueryRow[]): JointGrid[] =>
    groups(readGroups(rows, [], stratumDimensions), (cell) => getGroupId(cell.stratum)).map(([, cells]) => ({
      stratum: cells[0].stratum,
      cells: cells
        .filter(({ row }) => row.x_bin !== null)
        .map(({ row }) => ({ x: row.x_bin as number, y: row.y_bin as number, n: row.n as number })),
    }));
  return { sql, read, slice };
}

export interface ThresholdSweep {
  stratum: GroupKey[];
  /** For each of the two metrics, its rate at each threshold. */
  lines: (RateWithCounts & Measure)[][];
}

export function buildThresholdSweepQuery(slice: Slice, x: Metric, y: Metric): SliceQuery<ThresholdSweep[]> {
  const stratumDimensions = getStratumDimensions(slice, [x, y], []);
  const scoredCondition = buildBothScoredSql(slice, x, y);
  const lines = [x, y].map((metric) =>
    getBinEdges(metric)
      .slice(1)
      .map((threshold) => ({ metric, threshold })),
  );
  const points = lines.flat();
  const sql = buildPerScenarioSql({
    from: `(SELECT *, ${scoredCondition} AS "both scored" FROM trajectories WHERE ${slice.where})`,
    dimensions: stratumDimensions,
    lists: {
      n: buildCountIfSql('"both scored"'),
      ...Object.fromEntries(
        points.map((point, i) => [`k${i}`, buildCountIfSql(joinWithAnd('"both scored"', buildFlaggedSql(point)))]),
      ),
    },
    sums: {},
  });
  const read = (rows: QueryRow[]): ThresholdSweep[] =>
    readGroups(rows, [], stratumDimensions).map(({ row, stratum }) => {
      const [n, ...events] = readScenarioLists(row);
      const pointRates = points.map((point, i) => ({ ...point, ...toRateWithCounts(row, events[i], n) }));
      return { stratum, lines: [pointRates.slice(0, lines[0].length), pointRates.slice(lines[0].length)] };
    });
  return { sql, read, slice };
}
