import { type Table, type Value, isCoreColumn, isReservedName, getScoreColumn } from "./columns";
import { getErrorMessage, formatSuggestion } from "../util/errors";
import { type DerivedValues, createDerivedMetric, getDefinition } from "./derived-columns";
import { getScaleThreshold, validateScale } from "./metric-scale";
import { describeFactor } from "./factors";
import type { Factor, Manifest, Metric } from "./manifest";
import type { FactorRule, StudyConfig } from "./config-schema";
import { formatTitle, toColumnName } from "../util/format";

/** A study's data before its config is applied. */
export interface ImportedTable {
  table: Table;
  metrics: Metric[];
}

export interface ConfiguredTable extends ImportedTable {
  factors: Factor[];
}

/** The core columns that describe the experiment. The others record what happened, and cannot be replaced. */
const REPLACEABLE_COLUMNS = ["scenario", "model", "condition", "kind", "organism", "simulated", "auditor", "judge"];

/**
 * Does not mutate `imported`. A column that the config replaces is kept as `imported_<name>`. A `when` or `sql`
 * column that `derivedValues` lacks is null.
 */
export function applyStudyConfig(
  imported: ImportedTable,
  setup: StudyConfig,
  derivedValues: DerivedValues = new Map(),
): ConfiguredTable {
  const table = new Map(imported.table);
  const createNullColumn = (): Value[] => table.get("id")!.map(() => null);
  const convertColumn = (name: string, rule: FactorRule): Value[] => {
    const { from, match, map } = rule;
    if (from !== undefined) {
      if (getDefinition(setup.factors?.[from]) || getDefinition(setup.metrics?.[from.replace(/^score_/, "")]))
        throw new Error(`${name} comes from "${from}", which is computed later; define factors.${name} with sql`);
      return convertValues(name, rule, requireSourceColumn(name, from, table));
    }
    const values = derivedValues.get(name);
    if (!values) return createNullColumn();
    return (match ?? map ?? rule.default) === undefined ? values : convertValues(name, rule, values);
  };
  const derived = new Set<string>();
  const setDerivedColumn = (name: string, column: Value[]): void => {
    const original = imported.table.get(name);
    if (original) table.set(`imported_${name}`, original);
    table.set(name, column);
    derived.add(name);
  };

  for (const [name, rule] of Object.entries(setup.factors ?? {})) {
    checkFactorName(name, imported.metrics);
    const column = convertColumn(name, rule);
    setDerivedColumn(
      name,
      name === "organism" || name === "simulated" ? column.map((value) => toBoolean(name, value)) : column,
    );
  }
  if (setup.scenario === "none") setDerivedColumn("scenario", createNullColumn());
  else if (setup.scenario) setDerivedColumn("scenario", convertColumn("scenario", { from: setup.scenario }));

  const baseMetrics = [...imported.metrics];
  for (const [name, rule] of Object.entries(setup.metrics ?? {})) {
    if (!getDefinition(rule)) continue;
    checkNewName(`metrics.${name}`, name, table.has(name) || table.has(getScoreColumn(name)));
    const { metric, scores = createNullColumn() } = createDerivedMetric(name, rule, derivedValues.get(name));
    table.set(getScoreColumn(name), scores);
    baseMetrics.push(metric);
  }
  const metrics = configureMetrics({ table, metrics: baseMetrics }, setup);
  const names = metrics.map((metric) => metric.name);
  if (setup.main !== undefined && !names.includes(setup.main)) {
    throw new Error(`main: the study has no metric "${setup.main}".${formatSuggestion(setup.main, names)}`);
  }
  const scoreColumns = new Set(metrics.map((metric) => getScoreColumn(metric.name)));
  const factors = [...table]
    .filter(([name]) => !scoreColumns.has(name))
    .map(([name, column]) => ({
      ...describeFactor(name, column, derived.has(name)),
      ...(derivedValues.has(name) && { definition: getDefinition(setup.factors?.[name]) }),
    }));
  return { table, factors, metrics };
}

/** Reverses `applyStudyConfig`, so that a study can be reconfigured without its logs. */
export function removeStudyConfig(manifest: Manifest, configuredTable: Table): ImportedTable {
  const table = new Map(configuredTable);
  for (const { name } of manifest.factors.filter((factor) => factor.derived)) {
    const original = table.get(`imported_${name}`);
    table.delete(original ? `imported_${name}` : name);
    if (original) table.set(name, original);
  }
  const metrics: Metric[] = [];
  for (const { imported, ...metric } of manifest.metrics) {
    const { name, min, max, definition, derived } = metric;
    if (derived) table.delete(getScoreColumn(name));
    else metrics.push(imported ? { name, min, max, ...imported, ...(definition && { definition }) } : metric);
  }
  return { table, metrics };
}

function checkNewName(path: string, name: string, isTaken: boolean): void {
  if (name !== toColumnName(name))
    throw new Error(`${path}: use lower-case words joined by _, as in "${toColumnName(name)}"`);
  if (isTaken || isReservedName(name)) throw new Error(`${path}: that name is taken; choose another`);
}

function checkFactorName(name: string, metrics: Metric[]): void {
  const isMetricName = metrics.some((metric) => name === metric.name || name === `judge_${metric.name}`);
  checkNewName(`factors.${name}`, name, isMetricName || (isCoreColumn(name) && !REPLACEABLE_COLUMNS.includes(name)));
}

function requireSourceColumn(name: string, from: string, table: Table): Value[] {
  const source = getSourceColumn(from, table);
  if (source) return source;
  const hint = formatSuggestion(from, ["folder", "file", ...table.keys()]);
  throw new Error(`${name} comes from "${from}", which the study does not have.${hint}`);
}

function convertValues(name: string, rule: FactorRule, source: Value[]): Value[] {
  let pattern: RegExp | undefined;
  try {
    pattern = rule.match === undefined ? undefined : new RegExp(rule.match);
  } catch (cause) {
    throw new Error(`factors.${name}.match: ${getErrorMessage(cause)}`, { cause });
  }
  const aliases = new Map(Object.entries(rule.map ?? {}));
  const convertValue = (value: Value): Value => {
    let text = value === null ? undefined : String(value);
    if (pattern && text !== undefined) {
      const match = pattern.exec(text);
      text = match && match.length > 1 ? match.slice(1).find((group) => group !== undefined) : match?.[0];
    }
    return text ? (aliases.get(text) ?? text) : (rule.default ?? null);
  };
  const converted = new Map([...new Set(source)].map((value) => [value, convertValue(value)]));
  if (
    pattern &&
    source.length > 0 &&
    ![...converted.keys()].some((value) => value !== null && pattern.test(String(value)))
  ) {
    throw new Error(
      `factors.${name}.match: no ${rule.from ?? "value"} matches ${pattern}; the first is "${source[0]}"`,
    );
  }
  return source.map((value) => converted.get(value)!);
}

export function getSourceColumn(from: string, table: Table): Value[] | undefined {
  if (from !== "folder" && from !== "file") return table.get(from);
  return table.get("log")!.map((log) => {
    const pathSegments = String(log ?? "").split("/");
    return from === "folder" ? pathSegments.slice(0, -1).join("/") : pathSegments.at(-1)!.replace(/\.\w+$/, "");
  });
}

function toBoolean(name: string, value: Value): boolean {
  if (value === null || ["false", "true"].includes(String(value))) return String(value) === "true";
  throw new Error(`factors.${name} must be true or false, but gives "${value}"; add a map`);
}

function configureMetrics({ table, metrics }: ImportedTable, setup: StudyConfig): Metric[] {
  const metricOverrides = new Map(Object.entries(setup.metrics ?? {}));
  const names = metrics.map((metric) => metric.name);
  const declaredMetrics: Metric[] = [];
  for (const name of metricOverrides.keys()) {
    if (names.includes(name)) continue;
    // A study with no trajectories has only the metrics that its config declares.
    if (table.get("id")!.length > 0 || name !== toColumnName(name)) {
      throw new Error(`metrics.${name}: the study has no such metric.${formatSuggestion(name, names)}`);
    }
    const defaults = { direction: "unknown", threshold: null, role: null, min: null, max: null } as const;
    declaredMetrics.push({ name, label: formatTitle(name), type: "number", ...defaults });
  }

  return [...metrics, ...declaredMetrics].map((metric) => {
    const rule = metricOverrides.get(metric.name);
    if (!rule) return metric;
    const { when, sql, ...overrides } = rule;
    const { name, min, max, derived, definition, ...imported } = metric;
    const type = overrides.type ?? (overrides.scale ? "number" : metric.type);
    const defaultThreshold = type === metric.type ? metric.threshold : getDefaultThreshold(type);
    const threshold = overrides.scale ? getScaleThreshold(overrides.scale) : defaultThreshold;
    const result = { ...metric, type, threshold, ...overrides, imported };
    if (overrides.scale) validateScale(name, overrides.scale, result.threshold, table.get(getScoreColumn(name)) ?? []);
    const invalidScore = table
      .get(getScoreColumn(name))
      ?.find((value) => value !== null && !matchesMetricType(value, type));
    if (invalidScore !== undefined)
      throw new Error(`metrics.${name}: the score "${invalidScore}" does not fit the type ${type}`);
    checkThreshold(result, result.threshold);
    return result;
  });
}

export function getDefaultThreshold(type: Metric["type"]): number | null {
  return type === "1-10" ? 5 : type === "binary" ? 1 : null;
}

/** Throws if `threshold` is outside the metric's range: it would flag all runs or none, which looks like a result. */
export function checkThreshold({ name, type }: Metric, threshold: number | null): void {
  if (threshold === null || type === "number") return;
  if (type === "category") throw new Error(`${name} is a category, so it takes no threshold`);
  const isInRange = type === "binary" ? threshold > 0 && threshold <= 1 : matchesMetricType(threshold, type);
  if (!isInRange) throw new Error(`the threshold ${threshold} is off the ${type} scale of ${name}`);
}

export function matchesMetricType(value: Value, type: Metric["type"]): boolean {
  if (typeof value !== "number") return type === "category";
  return type === "1-10"
    ? value >= 1 && value <= 10
    : type === "binary"
      ? value === 0 || value === 1
      : type === "number";
}
