import type { Database } from "../../query/database";
import { type Dimension, getStratumDimensions, createFieldDimension } from "../../query/groups";
import { type Measure, type Slice, hasMultipleValues } from "../../query/slice";
import type { Manifest } from "../../study/manifest";

/** A set of trajectories that a finding is about. */
export interface HealthFindingItem {
  label: string;
  detail: string;
  /** Filter terms that select it, within the set that was checked. */
  terms?: string[];
  /** The metric that it concerns, if only one. */
  metricName?: string;
  /** Its rows, where no filter can select it. */
  rows?: number[];
}

export interface HealthFinding {
  /** `warn`: it can change a figure. `note`: it affects only the interpretation. */
  level: "warn" | "note";
  title: string;
  items: HealthFindingItem[];
}

/** A check that had no applicable data, which is distinct from a pass. */
export interface SkippedCheck {
  skipped: string;
}

export type HealthCheckOutcome = HealthFinding | SkippedCheck | undefined;

export interface HealthCheckMetadata {
  id: string;
  name: string;
  /** How a finding affects the results. */
  why: string;
  method: string;
}

export interface HealthCheckContext {
  database: Database;
  slice: Slice;
  /** Every numeric metric, at its current threshold. */
  measures: Measure[];
  /** The ones whose rates are examined. */
  examined: Measure[];
}

export interface HealthCheck extends HealthCheckMetadata {
  /** For a check of optional columns. A study without them does not list the check. */
  appliesTo?(manifest: Manifest): boolean;
  run(context: HealthCheckContext): Promise<HealthCheckOutcome>;
}

export interface HealthCheckResult extends HealthCheckMetadata {
  finding?: HealthFinding;
  skipped?: string;
}

export function toHealthCheckResult(
  { id, name, why, method }: HealthCheckMetadata,
  outcome: HealthCheckOutcome,
): HealthCheckResult {
  return { id, name, why, method, ...(outcome && ("skipped" in outcome ? outcome : { finding: outcome })) };
}

/** The groups that a study reports rates for. */
export function getArmDimensions({ manifest }: Slice): Dimension[] {
  const names = ["model", "condition", "variant"].filter((name) => hasMultipleValues(manifest, name));
  return names.map((name) => createFieldDimension(manifest, name));
}

/** `getArmDimensions`, followed by the slice's stratum dimensions. */
export function getStratifiedArmDimensions(slice: Slice, measure: Measure): Dimension[] {
  const by = getArmDimensions(slice);
  return [...by, ...getStratumDimensions(slice, [measure.metric], by)];
}

export function joinLabels(...labels: string[]): string {
  return labels.filter(Boolean).join(" · ");
}
