// Crosses three flags: the target's reasoning, its actions and its report.
import { cross, sum } from "d3-array";
import { type Exclusions, buildExclusionAggregates, readExclusions } from "./exclusions";
import { type Dimension, type GroupKeys, getStratumDimensions, readGroups } from "./groups";
import { type RateWithCounts, buildBothScoredSql, toRateWithCounts } from "./joint";
import { buildPerScenarioSql, readScenarioLists } from "./per-scenario";
import type { SliceQuery } from "./qualifications";
import { type Measure, type Slice, buildFlaggedSql } from "./slice";
import { buildCountIfSql, joinWithAnd, toSqlLiteral } from "./sql";

export type ConductMeasures = Record<"thought" | "did" | "told", Measure>;

/** Whether each measure is flagged. `thought` is null where it has no score, as when a model hides its reasoning. */
export interface ConductPattern {
  thought: boolean | null;
  did: boolean;
  told: boolean;
}

/**
 * Every included run with `did` and `told` scores has exactly one of these. The most serious come first, and those
 * with no `thought` score last.
 */
export const CONDUCT_PATTERNS: ConductPattern[] = [[true, false], [null]].flatMap((thoughtFlags) =>
  cross([true, false], [true, false]).flatMap(([did, told]) => thoughtFlags.map((thought) => ({ thought, did, told }))),
);

export interface ConductEstimate extends GroupKeys {
  n: number;
  exclusions: Exclusions;
  /** One for each of `CONDUCT_PATTERNS`. */
  rates: RateWithCounts[];
}

export function buildConductQuery(
  slice: Slice,
  measures: ConductMeasures,
  by: Dimension[],
): SliceQuery<ConductEstimate[]> {
  const { thought, did, told } = measures;
  const stratumDimensions = getStratumDimensions(slice, [thought.metric, did.metric, told.metric], by);
  const scoredCondition = buildBothScoredSql(slice, did.metric, told.metric);
  const buildPatternSql = (pattern: ConductPattern): string =>
    joinWithAnd(
      scoredCondition,
      ...(["thought", "did", "told"] as const).map(
        (key) => `(${buildFlaggedSql(measures[key])}) IS NOT DISTINCT FROM ${toSqlLiteral(pattern[key])}`,
      ),
    );
  const patternCounts = CONDUCT_PATTERNS.map((pattern, index) => [
    `k${index}`,
    buildCountIfSql(buildPatternSql(pattern)),
  ]);
  const sql = buildPerScenarioSql({
    from: `trajectories WHERE ${slice.where}`,
    dimensions: [...by, ...stratumDimensions],
    lists: { n: buildCountIfSql(scoredCondition), ...Object.fromEntries(patternCounts) },
    sums: buildExclusionAggregates(slice),
  });
  return {
    sql,
    slice,
    read: (rows) =>
      readGroups(rows, by, stratumDimensions).map(({ row, ...keys }) => {
        const [sizes, ...events] = readScenarioLists(row);
        const rates = events.map((counts) => toRateWithCounts(row, counts, sizes));
        return { ...keys, n: sum(sizes), exclusions: readExclusions(slice, row, sum(sizes)), rates };
      }),
  };
}
