import { sum } from "d3-array";
import { type Status, findFactor } from "../study/columns";
import { COUNTED_EVENT_FACTOR } from "../study/counted-events";
import type { Manifest, Metric } from "../study/manifest";
import type { QueryRow } from "./database";
import { type Slice, buildScoreSql, listExcludedStatuses } from "./slice";
import { buildCountIfSql, toSqlLiteral } from "./sql";

export type ExclusionReason = Status | "no_score";

export interface Exclusions {
  total: number;
  reasons: [ExclusionReason, number][];
}

/** The SQL condition for the runs that `metric` describes. The others are neither counted nor excluded. */
export function buildApplicableSql(manifest: Manifest, metric: Metric): string {
  if (!findFactor(manifest, COUNTED_EVENT_FACTOR)) return "true";
  const event = toSqlLiteral(metric.name);
  return `(${buildScoreSql(metric)} IS NOT NULL OR coalesce(${COUNTED_EVENT_FACTOR}::VARCHAR = ${event}, true))`;
}

/** SQL aggregates, by alias, that count all runs and the runs of each excluded status. */
export function buildExclusionAggregates(slice: Slice): Record<string, string> {
  const byStatus = listExcludedStatuses(slice).map((status) => [
    status,
    buildCountIfSql(`status = ${toSqlLiteral(status)}`),
  ]);
  return { runs: "count(*)", ...Object.fromEntries(byStatus) };
}

/** `includedCount` is the number of the row's runs that the estimate includes. */
export function readExclusions(slice: Slice, row: QueryRow, includedCount: number): Exclusions {
  const total = (row.runs as number) - includedCount;
  const reasons = listExcludedStatuses(slice).map((status): [ExclusionReason, number] => [
    status,
    row[status] as number,
  ]);
  reasons.push(["no_score", total - sum(reasons, ([, n]) => n)]);
  return { total, reasons: reasons.filter(([, n]) => n > 0) };
}
