// Metrics and factors that a filter or a SQL expression defines. DuckDB computes them after the rest of the set-up
// has been applied, so until then each is a column of nulls.
import { extent } from "d3-array";
import { formatTitle } from "../util/format";
import type { Value } from "./columns";
import type { StudyConfig } from "./config-schema";
import type { Manifest, Metric } from "./manifest";

export interface DerivationRule {
  when?: string;
  sql?: string;
}

export interface Derivation extends DerivationRule {
  section: "metrics" | "factors";
  name: string;
}

/** The values that DuckDB computed, by the name of the metric or factor. */
export type DerivedValues = ReadonlyMap<string, Value[]>;

export function getDefinition({ when, sql }: DerivationRule = {}): string | undefined {
  return when === undefined ? sql && `SQL ${sql}` : `filter ${when}`;
}

export function listDerivations(setup: StudyConfig): Derivation[] {
  return (["factors", "metrics"] as const).flatMap((section) =>
    Object.entries<DerivationRule>(setup[section] ?? {}).flatMap(([name, { when, sql }]) =>
      getDefinition({ when, sql }) ? { section, name, when, sql } : [],
    ),
  );
}

/** A field gets its `definition` together with its values. */
export function hasPendingDerivations({ setup, metrics, factors }: Manifest): boolean {
  const computedNames = new Set([...metrics, ...factors].flatMap(({ name, definition }) => (definition ? name : [])));
  return listDerivations(setup).some(({ name }) => !computedNames.has(name));
}

/** Returns the metric with its scores. `values` is undefined while they are pending. */
export function createDerivedMetric(
  name: string,
  rule: DerivationRule,
  values: Value[] | undefined,
): { metric: Metric; scores: Value[] | undefined } {
  const valueType = typeof values?.find((value) => value !== null);
  const isBinary = rule.when !== undefined || valueType === "boolean";
  const type = isBinary ? "binary" : valueType === "string" ? "category" : "number";
  const scores = isBinary ? values?.map((value) => (value === null ? null : Number(value))) : values;
  const [min = null, max = null] = extent(type === "category" ? [] : ((scores ?? []) as number[]));
  const threshold = isBinary ? 1 : null;
  const metric: Metric = {
    name,
    label: formatTitle(name),
    type,
    direction: "unknown",
    threshold,
    role: null,
    min,
    max,
  };
  return { metric: { ...metric, derived: true, ...(values && { definition: getDefinition(rule) }) }, scores };
}

/** `setup.metrics` for a study that stores its derived metrics as plain scores. */
export function omitMetricDerivations(metrics: NonNullable<StudyConfig["metrics"]>): StudyConfig["metrics"] {
  return Object.fromEntries(Object.entries(metrics).map(([name, { when, sql, ...settings }]) => [name, settings]));
}
