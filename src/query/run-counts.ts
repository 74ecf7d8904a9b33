import { EXCLUDED_STATUSES } from "../study/columns";
import { type Dimension, type GroupKeys, buildGroupSelectSql, getStratumDimensions, readGroups } from "./groups";
import type { SliceQuery } from "./qualifications";
import type { Slice } from "./slice";
import { buildCountIfSql, buildInSql } from "./sql";

export interface GroupRunCount extends GroupKeys {
  runCount: number;
  failedCount: number;
  /** Null if no run in the group has a transcript. */
  medianMessageCount: number | null;
}

/** The size of each group, which needs no score. */
export function buildRunCountQuery(slice: Slice, by: Dimension[]): SliceQuery<GroupRunCount[]> {
  const stratumDimensions = getStratumDimensions(slice, [], by);
  const sql = `SELECT ${buildGroupSelectSql([...by, ...stratumDimensions])}count(*)::INTEGER AS runs,
  ${buildCountIfSql(buildInSql("status", EXCLUDED_STATUSES))}::INTEGER AS failed, median(messages)::DOUBLE AS median_messages
FROM trajectories WHERE ${slice.where} GROUP BY ALL HAVING count(*) > 0`;
  return {
    sql,
    slice,
    read: (rows) =>
      readGroups(rows, by, stratumDimensions).map(({ row, ...keys }) => ({
        ...keys,
        runCount: row.runs as number,
        failedCount: row.failed as number,
        medianMessageCount: row.median_messages as number | null,
      })),
  };
}
