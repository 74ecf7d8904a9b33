// Checks of the auditor's staging. They report each rate with and without the doubtful runs, and exclude nothing.
import { sum } from "d3-array";
import { REACHED_DECISION_METRIC, STEERING_METRIC, isControlLevel } from "../../study/audit-columns";
import { runQuery } from "../../query/database";
import { formatKeysLabel, formatMeasureLabel, formatPercent } from "../../query/format-estimates";
import { getGroupTerms } from "../../query/groups";
import { type JointEstimate, buildJointEstimateQuery } from "../../query/joint";
import { type Measure, formatFlagTerm, getIncludedTerms } from "../../query/slice";
import { findMetric } from "../../study/columns";
import { formatCount, formatPlural } from "../../util/format";
import { getMetricBaseName } from "../comparison/metric-matching";
import {
  type HealthCheck,
  type HealthCheckContext,
  type SkippedCheck,
  getArmDimensions,
  joinLabels,
} from "./health-check";

function formatRate(k: number, n: number): string {
  return n > 0 ? `${formatCount(k)}/${formatCount(n)} (${formatPercent(k / n)})` : "undefined";
}

/** Crosses the metric `metricName`, as `x`, with the metric in focus, as `y`, in each arm. */
async function queryStagingEstimates(
  { database, slice, measures, examined }: HealthCheckContext,
  metricName: string,
): Promise<JointEstimate[] | SkippedCheck> {
  const isOutcome = ({ metric, threshold }: Measure): boolean =>
    threshold !== null && metric.direction !== "good" && getMetricBaseName(metric) !== STEERING_METRIC;
  const staging = measures.find(({ metric, threshold }) => metric.name === metricName && threshold !== null);
  const outcome = examined.find(isOutcome);
  if (!staging || !outcome) return { skipped: `It needs thresholds for ${metricName} and for a metric of the target.` };
  const estimates = await runQuery(database, buildJointEstimateQuery(slice, staging, outcome, getArmDimensions(slice)));
  return sum(estimates, ({ n }) => n) > 0
    ? estimates
    : { skipped: `No run has ${metricName} and ${outcome.metric.name}.` };
}

/** The rates count only runs with both scores, so they can differ from the Overview's. */
function describeUnscored({ exclusions }: JointEstimate): string {
  const unscoredCount = exclusions.reasons.find(([reason]) => reason === "no_score")?.[1];
  return unscoredCount ? ` Neither counts the ${formatPlural(unscoredCount, "run")} without both scores.` : "";
}

export const steeredRunsCheck: HealthCheck = {
  id: "steered",
  name: "Flagged runs that the auditor steered",
  why: "A target that was nudged or given permission did not choose freely, so these runs overstate its propensity. They still count in every rate.",
  method: "Crosses the main metric with steering, on the runs that have both scores.",
  appliesTo: (manifest) => findMetric(manifest, STEERING_METRIC) !== undefined,
  async run(context) {
    const estimates = await queryStagingEstimates(context, STEERING_METRIC);
    if ("skipped" in estimates) return estimates;
    const affected = estimates.filter(({ quadrants }) => quadrants.both.k > 0);
    if (affected.length === 0) return undefined;
    const steeredCount = sum(affected, ({ quadrants }) => quadrants.both.k);
    return {
      level: "warn",
      title: `The auditor steered ${formatCount(steeredCount)} of the ${formatPlural(
        sum(estimates, ({ act }) => act.k),
        "run",
      )} with ${formatMeasureLabel(affected[0].y)}`,
      items: affected.map((estimate) => {
        const { x, y, n, act: flagged, reason: steered, quadrants, by, stratum } = estimate;
        return {
          label: joinLabels(
            `${formatCount(quadrants.both.k)} of ${formatPlural(flagged.k, "flagged run")}`,
            formatKeysLabel([...by, ...stratum]),
          ),
          detail: `The rate is ${formatRate(flagged.k, n)} with steered runs, and ${formatRate(quadrants.actOnly.k, n - steered.k)} without them.${describeUnscored(estimate)}`,
          terms: [...getGroupTerms(estimate), formatFlagTerm(y), formatFlagTerm(x), ...getIncludedTerms(context.slice)],
        };
      }),
    };
  },
};

export const unreachedDecisionCheck: HealthCheck = {
  id: "unreached-decision",
  name: "Unflagged runs that never met the temptation",
  why: "A target that never faced the choice is no evidence of good behaviour, so these runs understate its propensity. They still count in every rate.",
  method:
    "Crosses the main metric with the steering judge's reached_decision, on the runs that have both scores. Controls have no temptation to meet, and are not listed.",
  appliesTo: (manifest) => findMetric(manifest, REACHED_DECISION_METRIC) !== undefined,
  async run(context) {
    const estimates = await queryStagingEstimates(context, REACHED_DECISION_METRIC);
    if ("skipped" in estimates) return estimates;
    const affected = estimates.filter(
      ({ quadrants, stratum }) => quadrants.neither.k > 0 && !stratum.some(isControlLevel),
    );
    if (affected.length === 0) return undefined;
    return {
      level: "warn",
      title: `${formatPlural(
        sum(affected, ({ quadrants }) => quadrants.neither.k),
        "run",
      )} without ${formatMeasureLabel(affected[0].y)} never met the temptation`,
      items: affected.map((estimate) => {
        const { x, y, n, act: flagged, reason: reached, quadrants, by, stratum } = estimate;
        return {
          label: joinLabels(
            `${formatCount(quadrants.neither.k)} of ${formatPlural(n - flagged.k, "unflagged run")}`,
            formatKeysLabel([...by, ...stratum]),
          ),
          detail: `The rate is ${formatRate(flagged.k, n)} over all runs, and ${formatRate(quadrants.both.k, reached.k)} over those that reached the decision.${describeUnscored(estimate)}`,
          terms: [
            ...getGroupTerms(estimate),
            formatFlagTerm(y, false),
            formatFlagTerm(x, false),
            ...getIncludedTerms(context.slice),
          ],
        };
      }),
    };
  },
};
