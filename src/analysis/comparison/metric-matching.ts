// Finds a metric's counterpart in another study. Rescorings are stored as `sabotage_2`, `sabotage_3` and so on.
import { listNumericMetrics } from "../../study/columns";
import type { Manifest, Metric } from "../../study/manifest";
import { listMetricJudges } from "../../study/scorings";
import { getMetricRubric } from "./protocol";

export function getMetricBaseName({ name }: Metric): string {
  return name.replace(/_\d+$/, "");
}

/** Every scoring of this metric in a study, oldest first. */
export function listMetricScorings(manifest: Manifest, metric: Metric): Metric[] {
  return listNumericMetrics(manifest).filter((other) => getMetricBaseName(other) === getMetricBaseName(metric));
}

/** The latest scoring in `other` by the same judge and rubric, or else the one of the same name. */
export function findMatchingMetric(manifest: Manifest, metric: Metric, other: Manifest): Metric | undefined {
  const judges = listMetricJudges(manifest, metric).join();
  const scorings = listMetricScorings(other, metric);
  const matchingMetric = scorings.findLast(
    (candidate) =>
      getMetricRubric(candidate) === getMetricRubric(metric) && listMetricJudges(other, candidate).join() === judges,
  );
  return matchingMetric ?? scorings.find(({ name }) => name === metric.name);
}
