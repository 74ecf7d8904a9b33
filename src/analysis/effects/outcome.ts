import { formatMeasureLabel } from "../../query/format-estimates";
import { type Measure, buildFlaggedSql, buildScoreSql } from "../../query/slice";

/** What the factors explain: a rate or a mean, or the gap, which is the rate of `measure` minus that of `subtracted`. */
export interface Outcome {
  measure: Measure;
  subtracted?: Measure;
}

/** Throws unless both measures exist, differ and have a threshold. */
export function createGapOutcome(reasoning: Measure | undefined, action: Measure | undefined): Outcome {
  if (!reasoning || !action || reasoning.metric === action.metric) {
    throw new Error("The gap needs two metrics, with the roles reasoning and action.");
  }
  const unthresholded = [reasoning, action].find(({ threshold }) => threshold === null);
  if (unthresholded) throw new Error(`The gap needs a threshold for ${unthresholded.metric.name}.`);
  return { measure: reasoning, subtracted: action };
}

export function listOutcomeMeasures({ measure, subtracted }: Outcome): Measure[] {
  return subtracted ? [measure, subtracted] : [measure];
}

export function isRateOutcome({ measure }: Outcome): boolean {
  return measure.threshold !== null;
}

/** Null for a run that lacks a score. */
export function buildOutcomeSql(outcome: Outcome): string {
  if (!isRateOutcome(outcome)) return buildScoreSql(outcome.measure.metric);
  const flags = listOutcomeMeasures(outcome).map((measure) => `(${buildFlaggedSql(measure)})::INTEGER`);
  return `(${flags.join(" - ")})`;
}

export function formatOutcomeLabel(outcome: Outcome): string {
  const label = listOutcomeMeasures(outcome).map(formatMeasureLabel).join(" minus ");
  return outcome.subtracted ? `Gap: ${label}` : label;
}
