// One comparison on every metric. With dozens of metrics, some differ by chance, so the tests are corrected together.
import { sort } from "d3-array";
import { formatP } from "../../query/format-estimates";
import type { Measure } from "../../query/slice";
import { adjustHolm } from "../../stats/holm";
import { ALPHA } from "../../stats/interval";
import { listNumericMetrics } from "../../study/columns";
import { formatCount, formatPlural } from "../../util/format";
import { getMainMetric } from "../../view-state/view-state";
import { type Comparison, type ComparisonSide, compareSides, hasTest } from "./comparison";
import { getPrimaryP } from "./contrast";
import { findMatchingMetric } from "./metric-matching";

const MAX_METRICS_NAMED = 5;

/** If both sides have a `measure`, those two metrics are each other's counterparts. */
type MetricSide = Omit<ComparisonSide, "measure"> & { measure?: Measure };

/**
 * The parts of each metric's comparison, the metric with the smallest p first. Holm's correction covers every tested
 * part. `measures` are those of side A's study; a metric that side B's study lacks is omitted.
 */
export async function compareAllMetrics(a: MetricSide, b: MetricSide, measures: Measure[]): Promise<Comparison[][]> {
  const results: Comparison[][] = [];
  // Sequential, so that the page's other queries are not queued behind all of these.
  for (const measure of measures) {
    const metric =
      b.measure && measure.metric === a.measure?.metric
        ? b.measure.metric
        : a.database === b.database
          ? measure.metric
          : findMatchingMetric(a.slice.manifest, measure.metric, b.slice.manifest);
    if (metric) results.push(await compareSides({ ...a, measure }, { ...b, measure: { ...measure, metric } }));
  }
  const tested = results.flat().filter(hasTest);
  const adjustedPs = adjustHolm(tested.map(({ contrast }) => getPrimaryP(contrast)));
  for (const [i, comparison] of tested.entries()) {
    comparison.correction = { holmP: adjustedPs[i], testCount: tested.length, metricCount: results.length };
  }
  return sort(results, (parts) => Math.min(2, ...parts.filter(hasTest).map(({ contrast }) => getPrimaryP(contrast))));
}

/** The study's main metric was declared in advance, so its test needs no correction for the others. */
export function needsCorrection({ slice: { manifest }, measure }: ComparisonSide): boolean {
  return listNumericMetrics(manifest).length > 1 && measure.metric !== getMainMetric(manifest);
}

/** `compareSides`, corrected for the other `measures` if `needsCorrection(a)`. */
export async function compareWithCorrection(
  a: ComparisonSide,
  b: ComparisonSide,
  measures: Measure[],
): Promise<Comparison[]> {
  if (!needsCorrection(a)) return compareSides(a, b);
  const otherMeasures = measures.filter(({ metric }) => metric !== a.measure.metric);
  const results = await compareAllMetrics(a, b, [a.measure, ...otherMeasures]);
  return results.find((parts) => parts[0].sides[0].measure === a.measure)!;
}

/** How many metrics a single comparison was chosen from. Empty if it has no test, or the study has one metric. */
export function describeMultiplicity(comparison: Comparison): string {
  const [side] = comparison.sides;
  const { correction, contrast } = comparison;
  const metricCount = listNumericMetrics(side.slice.manifest).length;
  if (metricCount < 2 || !hasTest(comparison)) return "";
  const countText = `The study has ${formatCount(metricCount)} metrics`;
  if (!needsCorrection(side)) return `${countText}, and this is its main one.`;
  return correction
    ? `${countText}. Alone, ${formatP(getPrimaryP(contrast))}; with Holm's correction for ${formatPlural(correction.testCount, "test")}, ${formatP(correction.holmP)}.`
    : `${countText}.`;
}

export function isClearAfterCorrection({ correction }: Comparison): boolean {
  return correction !== undefined && correction.holmP < ALPHA;
}

/** The result of `compareAllMetrics` in one sentence. */
export function summarizeAllMetrics(results: Comparison[][]): string {
  const tested = results.flat().filter(hasTest);
  if (tested.length === 0) return "No metric can be tested on these sides.";
  const labels = results
    .filter((parts) => parts.some(isClearAfterCorrection))
    .map(([{ sides }]) => sides[0].measure.metric.label);
  const correctionText = `after Holm's correction for ${formatPlural(tested.length, "test")}`;
  if (labels.length === 0) {
    const uncorrectedCount = tested.filter(({ contrast }) => getPrimaryP(contrast) < ALPHA).length;
    const uncorrectedText =
      uncorrectedCount > 0 ? `, although ${formatCount(uncorrectedCount)} had p < 0.05 before it` : "";
    return `No clear difference on any of ${formatPlural(results.length, "metric")} ${correctionText}${uncorrectedText}.`;
  }
  const named = labels.slice(0, MAX_METRICS_NAMED);
  if (labels.length > named.length) named.push(`${formatCount(labels.length - named.length)} more`);
  return `A clear difference on ${formatCount(labels.length)} of ${formatPlural(results.length, "metric")} ${correctionText}: ${new Intl.ListFormat("en").format(named)}.`;
}
