import { countFlags, getFlag } from "../query/flags";
import { type Interval, Z_95, computeWilsonInterval } from "../stats/interval";
import { findFactor, getScoreColumn } from "../study/columns";
import type { Metric } from "../study/manifest";
import { StudyReader } from "../study/reader";
import type { Study } from "../study/study";
import { HARD_CASE_COLUMN, getLabelColumn } from "./judge-test";

export interface Proportion {
  k: number;
  n: number;
  /** Null when n is 0. */
  interval: Interval | null;
}

export interface MetricAccuracy {
  metric: Metric;
  precision: Proportion;
  /** A case that should be flagged and got no score counts as missed. */
  recall: Proportion;
  /** Labelled cases that the judge gave no score. */
  unscored: number;
  /** The hard cases that the judge classified correctly. One with no score counts as wrong. */
  hardCases: Proportion;
}

const toProportion = (k: number, n: number): Proportion => ({
  k,
  n,
  interval: n > 0 ? computeWilsonInterval(k / n, n, Z_95) : null,
});

/** `study` is the output of a judge test. */
export async function computeJudgeAccuracy(study: Study): Promise<MetricAccuracy[]> {
  const reader = new StudyReader(study);
  const isHardCase = findFactor(study.manifest, HARD_CASE_COLUMN) ? await reader.readColumn(HARD_CASE_COLUMN) : [];
  const computeMetricAccuracy = async (metric: Metric): Promise<MetricAccuracy> => {
    const labels = await reader.readColumn(getLabelColumn(metric.name));
    const scores = await reader.readColumn(getScoreColumn(metric.name));
    const flags = scores.map((score) => getFlag(score, metric.threshold!));
    const labelled = countFlags(flags.filter((_, row) => labels[row] !== null));
    const positives = countFlags(flags.filter((_, row) => labels[row]));
    const hardOutcomes = flags.flatMap((flag, row) => (isHardCase[row] ? flag === labels[row] : []));
    return {
      metric,
      hardCases: toProportion(hardOutcomes.filter(Boolean).length, hardOutcomes.length),
      precision: toProportion(positives.k, labelled.k),
      recall: toProportion(positives.k, positives.n + positives.excluded),
      unscored: labelled.excluded,
    };
  };
  return Promise.all(study.manifest.metrics.map(computeMetricAccuracy));
}
