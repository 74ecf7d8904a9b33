import { sum } from "d3-array";
import { ANY_TAG, buildTaggedSql } from "../../query/filter/tag-terms";
import { type Dimension, type GroupKeys, getStratumDimensions, readGroups } from "../../query/groups";
import { buildPerScenarioSql, dropIntervalIfUnclustered, readScenarioLists } from "../../query/per-scenario";
import type { SliceQuery } from "../../query/qualifications";
import type { Slice } from "../../query/slice";
import { buildCountIfSql } from "../../query/sql";
import { countScenarios } from "../../stats/clusters";
import type { Estimate } from "../../stats/interval";
import { estimateRate } from "../../stats/rate";

/** An untagged run may be unread, so a share of `all` runs is only a lower bound. */
export type TagDenominator = "tagged" | "all";

export interface TagRate extends Estimate, GroupKeys {
  name: string;
  k: number;
  n: number;
  scenarios: number;
  /** The group's runs that have any tag, and all its runs. */
  taggedCount: number;
  runCount: number;
}

/** Each tag's share in each group, by tag. Runs of every status count, since a tag may describe a failure. */
export function buildTagRateQuery(
  slice: Slice,
  names: string[],
  by: Dimension[],
  denominator: TagDenominator,
): SliceQuery<TagRate[]> {
  // The judge has no part in a tag.
  const stratumDimensions = getStratumDimensions(slice, [], by);
  const sql = buildPerScenarioSql({
    from: `trajectories WHERE ${slice.where}`,
    dimensions: [...by, ...stratumDimensions],
    lists: {
      run_count: "count(*)",
      ...Object.fromEntries([ANY_TAG, ...names].map((name, i) => [`tag_${i}`, buildCountIfSql(buildTaggedSql(name))])),
    },
    sums: {},
  });
  const read: SliceQuery<TagRate[]>["read"] = (rows) => {
    const groups = readGroups(rows, by, stratumDimensions).map(({ row, ...keys }) => {
      const [runCounts, taggedCounts, ...eventsByTag] = readScenarioLists(row);
      return { row, keys, runCounts, taggedCounts, eventsByTag };
    });
    return names.flatMap((name, i) =>
      groups.map(({ row, keys, runCounts, taggedCounts, eventsByTag }): TagRate => {
        const sizes = denominator === "all" ? runCounts : taggedCounts;
        const [taggedCount, runCount] = [sum(taggedCounts), sum(runCounts)];
        const estimate = dropIntervalIfUnclustered(row, estimateRate(eventsByTag[i], sizes));
        const isLowerBound = denominator === "all" && taggedCount < runCount;
        return {
          ...keys,
          ...estimate,
          ...(isLowerBound && { these: null, like: null }),
          name,
          k: sum(eventsByTag[i]),
          n: sum(sizes),
          scenarios: row.clustered ? countScenarios(sizes) : 0,
          taggedCount,
          runCount,
        };
      }),
    );
  };
  return { sql, read, slice };
}
