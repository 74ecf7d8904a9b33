import { sum } from "d3-array";
import { countScenarios } from "../stats/clusters";
import type { Estimate, Interval } from "../stats/interval";
import { estimateMean } from "../stats/mean";
import { computeExclusionBounds, estimateRate } from "../stats/rate";
import { findFactor, getJudgeColumn } from "../study/columns";
import { COUNTED_EVENT_FACTOR } from "../study/counted-events";
import type { QueryRow } from "./database";
import { type Dimension, type GroupKeys, getStratumDimensions, createFieldDimension, readGroups } from "./groups";
import { type Exclusions, buildApplicableSql, buildExclusionAggregates, readExclusions } from "./exclusions";
import { dropIntervalIfUnclustered, buildPerScenarioSql, readScenarioLists } from "./per-scenario";
import type { SliceQuery } from "./qualifications";
import { type Measure, type Slice, buildIncludedSql, buildScoreSql, hasMultipleValues } from "./slice";
import { joinWithAnd, buildCountIfSql, quoteIdentifier, toSqlLiteral } from "./sql";

/** One group's rate or mean, with its intervals, counts and exclusions. */
export interface GroupEstimate extends Estimate, GroupKeys {
  measure: Measure;
  /** Null for a mean. */
  k: number | null;
  n: number;
  scenarios: number;
  /** Null for a rate. */
  se: number | null;
  exclusions: Exclusions;
  /** Excluded runs with a score at or above the threshold. */
  excludedFlaggedCount: number;
  /** The rate if no excluded run were flagged, and if all were. */
  bounds: Interval | null;
}

/** Every measure, in every group. */
export function buildEstimateQuery(slice: Slice, measures: Measure[], by: Dimension[]): SliceQuery<GroupEstimate[]> {
  const { manifest } = slice;
  const buildPerMeasureSql = (sql: (measure: Measure, i: number) => string): string =>
    measures.length === 1 ? sql(measures[0], 0) : `unnest([${measures.map(sql).join(", ")}])`;
  const getMeasureJudgeColumn = ({ metric }: Measure): string => getJudgeColumn(manifest, metric.name);
  // Each metric splits on its own judge, so the judge is unnested with the score.
  const splitsOnJudge =
    slice.stratifyBy.includes("judge") &&
    measures.some(
      (measure) =>
        hasMultipleValues(manifest, getMeasureJudgeColumn(measure)) &&
        !by.some(({ name }) => name === getMeasureJudgeColumn(measure)),
    );
  const stratumDimensions = getStratumDimensions(slice, [], by);
  const inputs = [...by, ...stratumDimensions].map(({ sql }, i) => `${sql} AS d${i}, `).join("");
  const applicable = findFactor(manifest, COUNTED_EVENT_FACTOR)
    ? `${buildPerMeasureSql(({ metric }) => buildApplicableSql(manifest, metric))} AS applicable, `
    : "";
  const source = `(SELECT ${inputs}${applicable}scenario, status, ${buildPerMeasureSql((_, i) => String(i))} AS measure,
      ${buildPerMeasureSql(({ metric }) => buildScoreSql(metric))} AS score,
      ${buildPerMeasureSql(({ threshold }) => `${toSqlLiteral(threshold)}::DOUBLE`)} AS threshold${
        splitsOnJudge
          ? `,\n      ${buildPerMeasureSql((measure) => quoteIdentifier(getMeasureJudgeColumn(measure)))} AS judge`
          : ""
      }
    FROM trajectories WHERE ${slice.where})`;

  const columns = [
    ...[...by, ...stratumDimensions].map((_, i) => `d${i}`),
    ...(splitsOnJudge ? ["judge"] : []),
    "measure",
  ];
  const includedCondition = buildIncludedSql(slice);
  const score = `CASE WHEN ${includedCondition} THEN score END`;
  const hasMean = measures.some(({ threshold }) => threshold === null);
  const sql = buildPerScenarioSql({
    from: applicable ? `${source} WHERE applicable` : source,
    dimensions: columns.map((name) => ({ name, sql: name, term: String })),
    lists: {
      n: `count(${score})`,
      k: buildCountIfSql(joinWithAnd(includedCondition, "score >= threshold")),
      ...(hasMean && { total: `coalesce(sum(${score}), 0)`, variance: `coalesce(var_pop(${score}), 0)` }),
    },
    sums: { ...buildExclusionAggregates(slice), flagged: buildCountIfSql("score >= threshold") },
  });

  const read = (rows: QueryRow[]): GroupEstimate[] => {
    const byMeasure = measures.map((_, i) => rows.filter((row) => row[`g${columns.length - 1}`] === i));
    const judgeAlias = `g${columns.length - 2}`;
    const judgesDiffer =
      splitsOnJudge && byMeasure.some((measureRows) => new Set(measureRows.map((row) => row[judgeAlias])).size > 1);
    return measures.flatMap((measure, i) =>
      readGroups(byMeasure[i], by, stratumDimensions).map(({ row, ...group }) => {
        const value = row[judgeAlias] as string | null;
        const { name, term } = createFieldDimension(manifest, getMeasureJudgeColumn(measure));
        if (judgesDiffer) group.stratum.push({ name, value, term: term(value) });
        return { ...group, ...toGroupEstimate(slice, measure, row) };
      }),
    );
  };
  return { sql, read, slice };
}

function toGroupEstimate(slice: Slice, measure: Measure, row: QueryRow): Omit<GroupEstimate, keyof GroupKeys> {
  const [sizes, events, totals, variances] = readScenarioLists(row);
  const [n, k] = [sum(sizes), sum(events)];
  const exclusions = readExclusions(slice, row, n);
  const commonFields = { measure, n, exclusions, scenarios: row.clustered ? countScenarios(sizes) : 0 };
  if (measure.threshold !== null) {
    const bounds = exclusions.total > 0 ? computeExclusionBounds(k, n, exclusions.total) : null;
    const excludedFlaggedCount = (row.flagged as number) - k;
    return {
      ...commonFields,
      ...dropIntervalIfUnclustered(row, estimateRate(events, sizes)),
      k,
      se: null,
      excludedFlaggedCount,
      bounds,
    };
  }
  const overallMean = sum(totals) / n;
  const squares = sum(sizes, (size, i) => (size ? size * (variances[i] + (totals[i] / size - overallMean) ** 2) : 0));
  // Equal scores can give a tiny non-zero sum from floating-point error; treat it as zero.
  const sumOfSquares = squares > n * (overallMean * 1e-12) ** 2 ? squares : 0;
  const value = row.clustered
    ? estimateMean(totals, sizes, sumOfSquares)
    : estimateMean([sum(totals)], [n], sumOfSquares);
  return { ...commonFields, ...value, k: null, excludedFlaggedCount: 0, bounds: null };
}
