import { extent, rollup } from "d3-array";
import { type Value, isCoreColumn, isReservedName } from "../study/columns";
import { listDistinct } from "../study/dictionary";
import type { Metric } from "../study/manifest";
import { getDefaultThreshold, matchesMetricType } from "../study/apply-config";
import { formatTitle, toColumnName } from "../util/format";
import { GRAM_METRICS, getKnownDirection } from "./known-metrics";
import { parseScoreNotation } from "./score-notation";
import { type ScoreContext, parseScoreValues, toScoreNumber } from "./score-values";
import type { ImportedScore } from "./trajectory";
import type { AddNote } from "./notes";

/** One scorer's values for one key, by row. */
export interface ScoreColumn
  extends Pick<ImportedScore, "scorer" | "key" | "hints">, Pick<ScoreContext, "missingValues" | "getLocation"> {
  /** 1, or more where a repeated log scores the same trajectories differently, or logs differ in scale or rubric. */
  round: number;
  values: Value[];
  judges: Value[];
  /** The distinct rubric texts in the logs. */
  rubrics: Set<string>;
  /** Set if the cells state it, as "4/5" does. */
  scaleMaximum?: number;
  /** Receives the name of the column's metric. */
  onNamed?: (name: string) => void;
}

export interface NamedScores {
  metric: Metric;
  values: Value[];
  judges: Value[];
}

const SIGNED_METRIC_PATTERN = /reward|return|delta|diff|change|net|gain|advantage|margin|shift|sentiment/;

/** The metric's name, unless another scorer has the same key. */
export function getBaseName({ scorer, key }: ScoreColumn): string {
  return toColumnName(key === null ? scorer : /^\d+$/.test(key) ? `${scorer}_${key}` : key);
}

/** Names each column, parses its values and infers its metric type. */
export function toMetrics(columns: ScoreColumn[], addNote: AddNote): NamedScores[] {
  return toLiteralMetrics(
    columns.flatMap((column) => parseScoreNotation(column, addNote)),
    addNote,
  );
}

/** As `toMetrics`, except that lists, fractions and percentages are text. */
export function toLiteralMetrics(columns: ScoreColumn[], addNote: AddNote): NamedScores[] {
  const scoredColumns = columns.filter((column) => column.values.some((value) => value !== null));
  for (const column of columns) {
    // A scorer that fails can leave one NaN in place of its whole object; that is not a metric of its own.
    const isFailurePlaceholder = column.key === null && scoredColumns.some(({ scorer }) => scorer === column.scorer);
    if (!scoredColumns.includes(column) && !isFailurePlaceholder)
      addNote(`no trajectory has a score for ${getBaseName(column)}`);
  }

  const scorerCounts = rollup(
    scoredColumns,
    (sameNameColumns) => new Set(sameNameColumns.map(({ scorer }) => scorer)).size,
    getBaseName,
  );
  const usedNames = new Set<string>();
  return scoredColumns.map((column) => {
    const baseName = getBaseName(column);
    let qualifiedName =
      scorerCounts.get(baseName)! > 1 && column.key !== null
        ? toColumnName(`${column.scorer}_${column.key}`)
        : baseName;
    if (isCoreColumn(qualifiedName) || isReservedName(qualifiedName))
      qualifiedName = column.key === null ? `metric_${baseName}` : toColumnName(`${column.scorer}_${baseName}`);
    if (isReservedName(qualifiedName)) qualifiedName = `metric_${qualifiedName}`;
    let name = column.round > 1 ? `${qualifiedName}_${column.round}` : qualifiedName;
    while (usedNames.has(name)) name += "_b";
    usedNames.add(name);
    column.onNamed?.(name);

    if (column.rubrics.size > 1) addNote(`the logs describe ${name} with ${column.rubrics.size} different rubrics`);
    const impliesScale = GRAM_METRICS.has(baseName) || column.hints.type === "1-10";
    const context: ScoreContext = {
      hasKnownScale: impliesScale && (column.scaleMaximum ?? 10) === 10,
      isSigned: SIGNED_METRIC_PATTERN.test(baseName),
      missingValues: column.missingValues,
      getLocation: column.getLocation,
    };
    const values = parseScoreValues(column.values, context, (text) => addNote(`${name}: ${text}`));
    const metric = inferMetric(name, baseName, column, values, context);
    if (metric.type === "number" && impliesScale && metric.min !== null) {
      addNote(
        `${name} runs from ${metric.min} to ${metric.max}, off the 1–10 scale, so it has no threshold unless the set-up gives its "scale" or "threshold"`,
      );
    }
    return { metric, values, judges: column.judges };
  });
}

function inferMetric(
  name: string,
  baseName: string,
  column: ScoreColumn,
  values: Value[],
  { hasKnownScale }: ScoreContext,
): Metric {
  const gramDefaults = GRAM_METRICS.get(baseName);
  const distinct = listDistinct(values);
  const matchesType = (type: Metric["type"]): boolean =>
    distinct.every((value) => value === null || matchesMetricType(value, type));
  const hasWordValues = column.values.some(
    (value, index) =>
      values[index] !== null &&
      typeof value !== "number" &&
      !/\d/.test(String(value)) &&
      toScoreNumber(value) !== undefined,
  );
  let type: Metric["type"] = "number";
  if (distinct.some((value) => typeof value === "string")) type = "category";
  else if (!hasWordValues && hasKnownScale && matchesType("1-10")) type = "1-10";
  // A column of only 1s could be the minimum of any scale.
  else if (
    matchesType("binary") &&
    (column.scaleMaximum ?? 1) === 1 &&
    (hasWordValues || distinct.includes(0) || column.hints.type === "binary") &&
    // A rubric in the log states a 1–10 scale. A name alone does not.
    !(column.hints.type === "1-10" && column.hints.description)
  )
    type = "binary";

  const hintedThreshold = column.hints.type === type ? column.hints.threshold : undefined;
  const [min = null, max = null] = type === "category" ? [] : extent(distinct as (number | null)[], (value) => value);
  return {
    name,
    label: (name === baseName && gramDefaults?.label) || formatTitle(name),
    ...(column.hints.description && { description: column.hints.description }),
    type,
    direction: getKnownDirection(baseName) ?? column.hints.direction ?? "unknown",
    threshold: hintedThreshold ?? ((type === "1-10" && gramDefaults?.threshold) || getDefaultThreshold(type)),
    role: (column.round === 1 && gramDefaults?.role) || null,
    min,
    max,
  };
}
