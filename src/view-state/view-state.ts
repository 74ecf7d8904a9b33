import { findFactor, findMetric, isCoreColumn, listNumericMetrics } from "../study/columns";
import type { Manifest, Metric } from "../study/manifest";
import { getFirstScoring, getScoringNumber } from "../study/scorings";
import { listFacetNames } from "../query/facets";
import { checkThreshold } from "../study/apply-config";
import { requireField } from "../query/filter/fields";
import type { SortOrder } from "../query/row-list";
import { type IdPrefixSet, decodeIdPrefixSet } from "../query/id-prefix-set";
import { getUnpooledFactors } from "../query/pooling";
import type { RouteParams } from "./route";
import { type Measure, type Slice, createSlice, requireMetric, hasMultipleValues } from "../query/slice";

const MAX_DEFAULT_GROUP_COUNT = 12;

/** The URL parameters that `readViewState` reads, besides `t.<metric>`. Shared links depend on these names. */
type ViewParameterName =
  | "q"
  | "pick"
  | "members"
  | "all"
  | "pool"
  | "t"
  | "metric"
  | "scoring"
  | "stat"
  | "by"
  | "split"
  | "logs"
  | "x"
  | "y"
  | "sort";

type ViewParameters = Readonly<Partial<Record<ViewParameterName, string>>>;

/** What a link's parameters mean for one study, with the defaults filled in. */
export interface ViewState {
  slice: Slice;
  q: string;
  pick?: IdPrefixSet;
  /** The trajectory list of a shared link, in its sender's order. */
  members?: IdPrefixSet;
  /** The numeric metrics at their current thresholds: the main one first, then the concerning ones. Later scorings are last. */
  measures: Measure[];
  /** The metric in focus. Without one, the overview shows them all. */
  focus?: Measure;
  /** Which judge's scores the overview shows, where metrics have several: 1 for `sabotage`, 2 for `sabotage_2`. */
  scoringNumber: number;
  mean: boolean;
  by?: string;
  split?: string;
  logs: boolean;
  x?: Measure;
  y?: Measure;
  order?: SortOrder;
}

/** Throws on a parameter that is invalid for the study: substituting a default would show a misleading number. */
export function readViewState(manifest: Manifest, routeParams: RouteParams): ViewState {
  const params: ViewParameters = routeParams;
  const q = params.q ?? "";
  if (params.stat && !["mean", "rate"].includes(params.stat)) {
    throw new Error(`stat takes "mean" or "rate", not "${params.stat}".`);
  }
  const [pick, members] = [params.pick, params.members].map((text) => (text ? decodeIdPrefixSet(text) : undefined));
  const stratifyBy = getUnpooledFactors(params.pool?.split(",").filter(Boolean));
  const slice = createSlice(manifest, { q, pick, allStatuses: params.all === "1", stratifyBy });

  const thresholds = readThresholds(manifest, routeParams);
  const main = getDefaultMetric(manifest);
  const getRank = (metric: Metric): number =>
    metric === main ? 0 : metric.role ? 1 : 2 + ["bad", "unknown", "good"].indexOf(metric.direction);
  const scoringNumbers = new Map(
    listNumericMetrics(manifest).map((metric) => [metric, getScoringNumber(manifest, metric)]),
  );
  const getScoringRank = (metric: Metric): number => (metric === main ? 0 : scoringNumbers.get(metric)!);
  // Petri studies have dozens of metrics, so they are sorted by descending maximum score. Beside a main metric, only
  // those that flag no run move down.
  const getMaxScore = ({ type, max, threshold }: Metric): number =>
    type !== "1-10" ? 0 : main ? -Number((max ?? 0) < (threshold ?? 0)) : (max ?? 0);
  const measures = listNumericMetrics(manifest)
    .sort((a, b) => getScoringRank(a) - getScoringRank(b) || getRank(a) - getRank(b) || getMaxScore(b) - getMaxScore(a))
    .map((metric) => ({ metric, threshold: thresholds.get(metric) ?? metric.threshold }));
  const findMeasure = (name: string | undefined): Measure | undefined =>
    name ? measures.find(({ metric }) => metric === requireMetric(manifest, name)) : undefined;
  const resolveFactorName = (name: string | undefined): string | undefined =>
    name && name !== "none" ? requireField(manifest, name).name : undefined;

  const focus = params.metric === "none" ? undefined : findMeasure(params.metric ?? main?.name);
  const requestedScoring = Number(params.scoring ?? 1);
  if (params.scoring && ![...scoringNumbers.values()].includes(requestedScoring)) {
    throw new Error(`scoring takes ${[...new Set(scoringNumbers.values())].join(", ")}, not "${params.scoring}".`);
  }
  const by = resolveFactorName(params.by ?? getDefaultGroupBy(manifest));
  const split = resolveFactorName(
    params.split ?? (stratifyBy.includes("condition") && hasMultipleValues(manifest, "condition") ? "condition" : ""),
  );
  const findMeasureByRole = (role: Metric["role"]): Measure | undefined =>
    measures.find(({ metric }) => metric.role === role);
  const selectedX = findMeasure(params.x) ?? findMeasureByRole("reasoning");
  const y = findMeasure(params.y) ?? findMeasureByRole("action") ?? measures.find((measure) => measure !== selectedX);
  const sort = params.sort ?? (measures[0] && `-${(focus ?? measures[0]).metric.name}`);
  return {
    slice,
    q,
    pick,
    members,
    measures,
    focus,
    scoringNumber: focus ? scoringNumbers.get(focus.metric)! : requestedScoring,
    mean: params.stat === "mean",
    by,
    split: split === by ? undefined : split,
    logs: params.logs === "1",
    x: selectedX ?? measures.find((measure) => measure !== y),
    y,
    order: sort
      ? { field: requireField(manifest, sort.replace(/^-/, "")), descending: sort.startsWith("-") }
      : undefined,
  };
}

export function getMainMetric(manifest: Manifest): Metric | undefined {
  const numeric = listNumericMetrics(manifest);
  const main = findMetric(manifest, manifest.setup.main ?? "sabotage");
  // Deriving a metric must not displace a study's only score.
  const candidates = numeric.every(({ derived }) => derived) ? numeric : numeric.filter(({ derived }) => !derived);
  return numeric.find((metric) => metric === main) ?? (candidates.length === 1 ? candidates[0] : undefined);
}

/** The metric that the overview opens on: the main one, or the only one if several judges scored it. */
export function getDefaultMetric(manifest: Manifest): Metric | undefined {
  const firstScorings = manifest.metrics.filter((metric) => getFirstScoring(manifest, metric) === metric);
  return getMainMetric(manifest) ?? getMainMetric({ ...manifest, metrics: firstScorings });
}

export function getDefaultGroupBy(manifest: Manifest): string {
  if (hasMultipleValues(manifest, "model")) return "model";
  if (hasMultipleValues(manifest, "variant")) return "variant";
  if (findFactor(manifest, "model")?.values?.length !== 0) return "model";
  // With no model recorded, grouping by it would give one row, labelled "(none)".
  const isArmFactor = (name: string): boolean =>
    (name === "condition" || !isCoreColumn(name)) &&
    hasMultipleValues(manifest, name) &&
    findFactor(manifest, name)!.distinct <= MAX_DEFAULT_GROUP_COUNT;
  return listFacetNames(manifest).find(isArmFactor) ?? "model";
}

function readThresholds(manifest: Manifest, params: RouteParams): Map<Metric, number> {
  // A bare `t` is for every 1–10 metric that has no threshold of its own in the link.
  const scaleMetrics = params.t === undefined ? [] : manifest.metrics.filter(({ type }) => type === "1-10");
  const thresholdEntries = [
    ...scaleMetrics.map(({ name }) => [`t.${name}`, params.t]),
    ...Object.entries(params).filter(([key]) => key.startsWith("t.")),
  ];
  return new Map(
    thresholdEntries.map(([key, text]) => {
      const metric = requireMetric(manifest, key.slice(2));
      const threshold = text.trim() ? Number(text) : NaN;
      if (!Number.isFinite(threshold)) throw new Error(`The threshold of ${metric.name}, "${text}", is not a number.`);
      checkThreshold(metric, threshold);
      return [metric, threshold];
    }),
  );
}
