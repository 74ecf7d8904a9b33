// A metric that is scored again is stored as `sabotage_2`, `sabotage_3` and so on. The page shows them as one metric.
import { formatTitle, escapeInvisibleCharacters } from "../util/format";
import { findFactor, findMetric, getJudgeColumn } from "./columns";
import type { Manifest, Metric } from "./manifest";

export function listMetricJudges(manifest: Manifest, { name }: Metric): string[] {
  return (findFactor(manifest, getJudgeColumn(manifest, name))?.values ?? []).map(String);
}

/** `sabotage` for `sabotage_2`, unless either is derived. */
function findBaseMetric(manifest: Manifest, metric: Metric): Metric | undefined {
  const baseName = /^(.+)_([2-9]|[1-9]\d+)$/.exec(metric.name)?.[1];
  const base = baseName ? findMetric(manifest, baseName) : undefined;
  return base?.derived || metric.derived ? undefined : base;
}

function hasOtherJudges(manifest: Manifest, metric: Metric, other: Metric): boolean {
  return listMetricJudges(manifest, metric).join() !== listMetricJudges(manifest, other).join();
}

/** The metric that `metric` scores again, or else `metric`. A suffix alone is no evidence: `step_2` may be unrelated. */
export function getFirstScoring(manifest: Manifest, metric: Metric): Metric {
  const first = findBaseMetric(manifest, metric);
  if (!first) return metric;
  const [importedFirst, importedMetric] = [first.imported ?? first, metric.imported ?? metric];
  const rubrics = [importedFirst.description, importedMetric.description];
  const isSameMeasurement = first.type === metric.type && (rubrics.includes(undefined) || rubrics[0] === rubrics[1]);
  // A judge can repeat its scoring, which only a shared rubric or an import notice shows.
  const isRepeat =
    hasOtherJudges(manifest, metric, first) ||
    (rubrics[0] !== undefined && rubrics[0] === rubrics[1]) ||
    manifest.provenance.notices.some(({ text }) => text.endsWith(`kept as ${metric.name}`));
  return isSameMeasurement && isRepeat ? first : metric;
}

/** 1 for `sabotage`, 2 for `sabotage_2`. */
export function getScoringNumber(manifest: Manifest, metric: Metric): number {
  return getFirstScoring(manifest, metric) === metric ? 1 : Number(metric.name.split("_").at(-1));
}

/** Every scoring of `metric`, in order of their numbers. */
export function listScorings(manifest: Manifest, metric: Metric): Metric[] {
  const first = getFirstScoring(manifest, metric);
  return manifest.metrics
    .filter((other) => other.name.startsWith(first.name) && getFirstScoring(manifest, other) === first)
    .sort((a, b) => getScoringNumber(manifest, a) - getScoringNumber(manifest, b));
}

export function findScoring(manifest: Manifest, metric: Metric, scoringNumber: number): Metric | undefined {
  return listScorings(manifest, metric).find((other) => getScoringNumber(manifest, other) === scoringNumber);
}

/** The judges of `metric`, and its scoring number if another scoring has the same judges. */
export function formatScoringJudges(manifest: Manifest, metric: Metric): string {
  const formatJudges = (scoring: Metric): string => listMetricJudges(manifest, scoring).join(", ") || "not recorded";
  const judges = formatJudges(metric);
  const isAmbiguous = listScorings(manifest, metric).some(
    (other) => other !== metric && formatJudges(other) === judges,
  );
  return escapeInvisibleCharacters(isAmbiguous ? `${judges}, scoring ${getScoringNumber(manifest, metric)}` : judges);
}

/** For display only: labels each later scoring with its judge, unless the config or a batch has labelled it. */
export function labelScorings(manifest: Manifest): Manifest {
  const metrics = manifest.metrics.map((metric) => {
    const base = findBaseMetric(manifest, metric);
    if (!base || metric.label !== formatTitle(metric.name)) return metric;
    // Another judge's scores on another scale or rubric are a metric of their own, but the judge still names them best.
    return getFirstScoring(manifest, metric) === base || hasOtherJudges(manifest, metric, base)
      ? { ...metric, label: `${base.label} (judge: ${formatScoringJudges(manifest, metric)})` }
      : metric;
  });
  return { ...manifest, metrics };
}
