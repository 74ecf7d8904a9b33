import { groups } from "d3-array";
import type { Metric } from "../study/manifest";
import { buildBinSql, getBinEdges } from "./bins";
import type { QueryRow } from "./database";
import { type GroupKey, getStratumDimensions, getGroupId, readGroups, buildGroupSelectSql } from "./groups";
import type { SliceQuery } from "./qualifications";
import { type Slice, buildIncludedSql } from "./slice";
import { joinWithAnd } from "./sql";

export interface StratumHistograms {
  stratum: GroupKey[];
  /** `counts` has an item for each of the metric's bins. */
  metrics: { metric: Metric; counts: number[] }[];
}

export function buildHistogramQuery(slice: Slice, metrics: Metric[]): SliceQuery<StratumHistograms[]> {
  const stratumDimensions = getStratumDimensions(slice, metrics, []);
  const sql = `SELECT *, count(*)::INTEGER AS n FROM (
  SELECT ${buildGroupSelectSql(stratumDimensions)}unnest([${metrics.map((_, i) => i).join(", ")}]) AS metric,
    unnest([${metrics.map(buildBinSql).join(", ")}]) AS bin
  FROM trajectories WHERE ${joinWithAnd(slice.where, buildIncludedSql(slice))})
WHERE bin IS NOT NULL GROUP BY ALL`;
  const read = (rows: QueryRow[]): StratumHistograms[] =>
    groups(readGroups(rows, [], stratumDimensions), (bin) => getGroupId(bin.stratum)).map(([, bins]) => {
      const counts = metrics.map((metric) => getBinEdges(metric).map(() => 0));
      for (const { row } of bins) counts[row.metric as number][row.bin as number] = row.n as number;
      return { stratum: bins[0].stratum, metrics: metrics.map((metric, i) => ({ metric, counts: counts[i] })) };
    });
  return { sql, read, slice };
}
