// The columns of a clustering named `cluster`: that category metric, a binary metric `cluster_<category>` for each
// category, and the factor `in_cluster`, which marks the set. The binary metrics give a category everything that a
// metric has: rates with intervals, comparisons, claims and blind review.
import { extent } from "d3-array";
import { type Value, findFactor } from "../../study/columns";
import type { Manifest, Metric } from "../../study/manifest";
import { formatCount, formatTitle, formatTrajectoryCount, toColumnName } from "../../util/format";
import type { AddedColumns } from "../rejudged-study";
import { type Category, OTHER_CATEGORY } from "./categories";
import type { ClusterPlan } from "./plans";

const BASE_NAME = "cluster";
const OTHER: Category = { name: OTHER_CATEGORY, description: "None of the other categories fits." };

export interface Clustering {
  /** The category metric. */
  metric: Metric;
  /** The boolean factor that is true for the clustered set. */
  setFactor: string;
  /** `OTHER_CATEGORY` is last. */
  categories: (Category & { metric: Metric })[];
}

const getSetFactorName = (name: string): string => `in_${name}`;
const getLabelPrefix = (name: string): string => `${formatTitle(name).replace(/\d+$/, " $&")}: `;

/** `cluster`, else `cluster2`, and so on. The suffix has no underscore, so that no name is another's prefix. */
export function findUnusedClusteringName({ metrics, factors }: Manifest): string {
  const isInUse = (name: string): boolean =>
    [...metrics, ...factors].some((field) => new RegExp(`^(in_|judge_)?${name}(_|$)`).test(field.name));
  let name = BASE_NAME;
  for (let suffix = 2; isInUse(name); suffix++) name = `${BASE_NAME}${suffix}`;
  return name;
}

/** `values` has each row's category, or null outside the set and where the assignment failed. */
export function buildClusterColumns(plan: ClusterPlan, [values]: Value[][], manifest: Manifest): AddedColumns {
  const [name] = plan.names;
  const modelName = plan.judge.model.name;
  const categories = [...plan.categories, OTHER];
  const setSize = `${formatCount(plan.rows.length)} of the ${formatTrajectoryCount(values.length)}`;
  const setDescription = `${setSize}${plan.selection && `, selected by ${plan.selection}`}`;
  const commonFields = {
    direction: "unknown",
    role: null,
    // Every result that reads a metric states its definition.
    definition: `model-labelled categories that ${modelName} gave to a set of ${setSize}`,
  } as const;
  const categoryMetric: Metric = {
    ...commonFields,
    name,
    label: `${getLabelPrefix(name).slice(0, -2)} (model-labelled)`,
    description: `Model-labelled by ${modelName}. It covers ${plan.rows.length < values.length ? "only " : ""}${setDescription}.`,
    type: "category",
    threshold: null,
    min: null,
    max: null,
  };
  const columnNames: string[] = [];
  // In reverse, so that "other" keeps its column name when a category such as "Other!" has the same one.
  for (const category of categories.toReversed()) {
    const baseName = `${name}_${toColumnName(category.name)}`;
    let columnName = baseName;
    for (let suffix = 2; columnNames.includes(columnName); suffix++) columnName = `${baseName}_${suffix}`;
    columnNames.unshift(columnName);
  }
  const categoryList = categories.map((category) => category.name).join("; ");
  const binaryMetrics = categories.map((category, index) => {
    const scores = values.map((value) => (value === null ? null : Number(value === category.name)));
    const [min = null, max = null] = extent(scores, (score) => score);
    const metric: Metric = {
      ...commonFields,
      name: columnNames[index],
      label: getLabelPrefix(name) + category.name,
      description: `${category.description}\nEach transcript gets the one that fits best of: ${categoryList}.`,
      type: "binary",
      threshold: 1,
      min,
      max,
    };
    return { metric, scores };
  });
  const setRows = new Set(plan.rows);
  // A study's only score is its main metric, which the binary metrics must not change.
  const scoreMetrics = manifest.metrics.filter(({ type, derived }) => type !== "category" && !derived);
  return {
    metrics: [{ metric: categoryMetric, scores: values }, ...binaryMetrics],
    factors: new Map([[getSetFactorName(name), values.map((_, row) => setRows.has(row))]]),
    caveat: `${name} is model-labelled, by ${modelName}, for ${setDescription}. Those rates describe that set, and not the study.`,
    mainMetric: scoreMetrics.length === 1 ? scoreMetrics[0].name : undefined,
  };
}

/** The clusterings that `buildClusterColumns` added to the study, oldest first. */
export function listClusterings(manifest: Manifest): Clustering[] {
  return manifest.metrics.flatMap((metric) => {
    const setFactor = getSetFactorName(metric.name);
    if (metric.type !== "category" || !findFactor(manifest, setFactor)) return [];
    const labelPrefix = getLabelPrefix(metric.name);
    const categories = manifest.metrics.flatMap((candidate) => {
      // The set-up may have relabelled it.
      const { label, description = "" } = candidate.imported ?? candidate;
      return candidate.name.startsWith(`${metric.name}_`) && label.startsWith(labelPrefix)
        ? { name: label.slice(labelPrefix.length), description: description.split("\n")[0], metric: candidate }
        : [];
    });
    return categories.length > 0 ? { metric, setFactor, categories } : [];
  });
}
