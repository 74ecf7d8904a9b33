import type { Factor, Manifest, Metric } from "./manifest";

export { EXCLUDED_STATUSES, INCLUDED_STATUSES, STATUSES, type Status } from "./statuses";

export type Value = string | number | boolean | null;

/** Columns by name, all of one length. */
export type Table = Map<string, Value[]>;

/** The columns of every study, in their order. */
export const CORE_COLUMNS = {
  id: "text",
  scenario: "text",
  model: "text",
  condition: "text",
  epoch: "number",
  status: "text",
  log: "text",
  kind: "text",
  organism: "boolean",
  simulated: "boolean",
  auditor: "text",
  judge: "text",
  reasoning_kind: "text",
  task: "text",
  sample: "text",
  status_reason: "text",
  messages: "number",
  replies: "number",
  shard: "number",
} as const satisfies Record<string, Factor["type"]>;

export type CoreColumn = keyof typeof CORE_COLUMNS;

export function isCoreColumn(name: string): name is CoreColumn {
  return Object.hasOwn(CORE_COLUMNS, name);
}

/** Keywords of the filter language, the config and SQL. No factor or metric can have these names. */
const KEYWORDS = new Set("has or and none rowid folder file text reasoning speech tool user system".split(" "));

export function isReservedName(name: string): boolean {
  return KEYWORDS.has(name) || /^(score|imported)_/.test(name);
}

export function getScoreColumn(metric: string): string {
  return `score_${metric}`;
}

/** A metric has a judge column of its own only where its judge is not the trajectory's. */
export function getJudgeColumn(manifest: Manifest, metric: string): string {
  return findFactor(manifest, `judge_${metric}`)?.name ?? "judge";
}

export function findFactor(manifest: Manifest, name: string | undefined): Factor | undefined {
  return manifest.factors.find((factor) => factor.name === name);
}

export function findMetric(manifest: Manifest, name: string | undefined): Metric | undefined {
  return manifest.metrics.find((metric) => metric.name === name);
}

export function listNumericMetrics(manifest: Manifest): Metric[] {
  return manifest.metrics.filter((metric) => metric.type !== "category");
}

export function getColumnTypes({
  factors,
  metrics,
}: Pick<Manifest, "factors" | "metrics">): Map<string, Factor["type"]> {
  return new Map([
    ...factors.map(({ name, type }) => [name, type] as const),
    ...metrics.map(({ name, type }) => [getScoreColumn(name), type === "category" ? "text" : "number"] as const),
  ]);
}

export function isSimulatedStudy(manifest: Manifest): boolean {
  return findFactor(manifest, "simulated")?.values?.includes(true) ?? false;
}

export function isIntegerColumn(column: string): boolean {
  return ["epoch", "messages", "replies", "shard"].includes(column);
}
