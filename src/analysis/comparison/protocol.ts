// The protocol of each side of a comparison, so that a difference in method is not mistaken for one in behaviour.
import type { Query } from "../../query/database";
import { UNPOOLED_FACTORS } from "../../query/pooling";
import { type Measure, type Slice, buildIncludedSql, buildScoreSql } from "../../query/slice";
import { joinWithAnd, quoteIdentifier } from "../../query/sql";
import { type Value, findFactor, getJudgeColumn, getScoreColumn } from "../../study/columns";
import { compareValues } from "../../study/factors";
import type { Manifest, Metric } from "../../study/manifest";
import { formatTitle } from "../../util/format";

const PROTOCOL_COLUMNS = [
  ...new Set(["model", "condition", "variant", "auditor", "judge", ...UNPOOLED_FACTORS, "reasoning_kind"]),
];

/** One combination of values among a side's counted runs. A column that the study lacks is null. */
export type ProtocolRow = Record<string, Value>;

/** The values that a side's counted runs have in each column. */
export type ProtocolSummary = Record<string, Value[]>;

export interface ProtocolDifference {
  name: string;
  a: string;
  b: string;
}

export function resolveProtocolColumn({ manifest }: Slice, { metric }: Measure, name: string): string {
  return name === "judge" ? getJudgeColumn(manifest, metric.name) : name;
}

export function buildScoredSql(slice: Slice, { metric }: Measure): string {
  return joinWithAnd(slice.where, buildIncludedSql(slice), `${buildScoreSql(metric)} IS NOT NULL`);
}

export function buildProtocolQuery(slice: Slice, measure: Measure): Query<ProtocolRow[]> {
  const columns = PROTOCOL_COLUMNS.map((name) => {
    const factor = findFactor(slice.manifest, resolveProtocolColumn(slice, measure, name));
    return `${factor ? quoteIdentifier(factor.name) : "NULL::VARCHAR"} AS ${quoteIdentifier(name)}`;
  });
  return {
    sql: `SELECT DISTINCT ${columns.join(", ")} FROM trajectories WHERE ${buildScoredSql(slice, measure)}`,
    read: (rows) => rows as ProtocolRow[],
  };
}

export function summarizeProtocol(rows: ProtocolRow[]): ProtocolSummary {
  return Object.fromEntries(
    PROTOCOL_COLUMNS.map((name) => [name, [...new Set(rows.map((row) => row[name]))].sort(compareValues)]),
  );
}

/** A set-up may reword a description; the rubric is the one that the scores came with. */
export function getMetricRubric(metric: Metric): string {
  return (metric.imported ?? metric).description ?? metric.name;
}

/** Whether `metric` is derived, by a definition that names no other metric. */
export function isIndependentOfJudges({ metrics }: Manifest, { definition }: Metric): boolean {
  const words = definition?.toLowerCase().match(/[\p{L}\p{N}_]+/gu);
  return Boolean(words?.every((word) => !metrics.some(({ name }) => word === name || word === getScoreColumn(name))));
}

function formatValueList(values: unknown[]): string {
  const labels = values.map((value) =>
    value === null ? "not recorded" : value === true ? "yes" : value === false ? "no" : value,
  );
  return labels.join(", ");
}

function listDifferences(
  names: string[],
  a: (name: string) => string,
  b: (name: string) => string,
): ProtocolDifference[] {
  return names.map((name) => ({ name: formatTitle(name), a: a(name), b: b(name) })).filter((row) => row.a !== row.b);
}

export function listProtocolDifferences(
  sides: { protocol: ProtocolSummary; measure: Measure }[],
): ProtocolDifference[] {
  const [a, b] = sides.map(
    ({ protocol, measure }) =>
      (name: string) =>
        name === "rubric" ? getMetricRubric(measure.metric) : formatValueList(protocol[name]),
  );
  return listDifferences([...PROTOCOL_COLUMNS, "rubric"], a, b);
}

/** A side's first readable run of each scenario and condition. */
export function buildFirstRunsQuery(slice: Slice, measure: Measure): Query<Map<string, number>> {
  return {
    sql: `SELECT scenario, condition, min(rowid)::INTEGER AS "row" FROM trajectories
WHERE ${buildScoredSql(slice, measure)} AND shard IS NOT NULL GROUP BY ALL ORDER BY ALL`,
    read: (rows) =>
      new Map(rows.map(({ scenario, condition, row }) => [JSON.stringify([scenario, condition]), row as number])),
  };
}

/** The settings and prompts that two trajectories record. Only runs that Gramscope made record any. */
export function listSettingDifferences(metadata: Record<string, unknown>[], isSameCell: boolean): ProtocolDifference[] {
  const [a, b] = metadata.map(({ settings, prompt_hashes }) => {
    // Runs of different scenarios or conditions are expected to differ in those two prompts.
    const prompts = Object.entries(prompt_hashes ?? {})
      .filter(([name]) => isSameCell || !["scenario", "condition"].includes(name))
      .map(([name, hash]) => [`${name} prompt`, hash] as const);
    const entries = [...Object.entries(settings ?? {}), ...prompts];
    return new Map(entries.map(([name, value]) => [name.replace(/[A-Z]/g, (c) => ` ${c.toLowerCase()}`), value]));
  });
  if (a.size === 0 || b.size === 0) return [];
  const createSettingFormatter = (side: Map<string, unknown>) => (name: string) => {
    const value = side.get(name) ?? "";
    return typeof value === "string" ? value || "none" : JSON.stringify(value);
  };
  return listDifferences(
    [...new Set([...a.keys(), ...b.keys()])],
    createSettingFormatter(a),
    createSettingFormatter(b),
  );
}
