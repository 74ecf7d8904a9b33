import { describeIntervals, formatMeasureLabel, formatPercent } from "../../../query/format-estimates";
import type { JointEstimate, RateWithCounts } from "../../../query/joint";
import { type Measure, formatFlagTerm } from "../../../query/slice";
import { formatCount } from "../../../util/format";

export type Quadrant = keyof JointEstimate["quadrants"];

/** `x` and `y` are true where the quadrant is at or above that metric's threshold. */
export const QUADRANTS: { key: Quadrant; x: boolean; y: boolean; colour: string }[] = [
  { key: "actOnly", x: false, y: true, colour: "var(--act)" },
  { key: "both", x: true, y: true, colour: "var(--both)" },
  { key: "neither", x: false, y: false, colour: "var(--neither)" },
  { key: "reasonOnly", x: true, y: false, colour: "var(--reason)" },
];

/** Labels such as "considered" imply intent, so they require the metric roles "reasoning" and "action". */
export function hasReasoningActionRoles(x: Measure, y: Measure): boolean {
  return x.metric.role === "reasoning" && y.metric.role === "action";
}

export function getQuadrantName(quadrant: Quadrant, x: Measure, y: Measure): string {
  const reasoningLabel = x.metric.label.toLowerCase();
  const names = hasReasoningActionRoles(x, y)
    ? { reasonOnly: "Considered only", actOnly: `Acted, no ${reasoningLabel} seen` }
    : { reasonOnly: `${x.metric.label} only`, actOnly: `${y.metric.label} only` };
  return { neither: "Neither", both: "Both", ...names }[quadrant];
}

export function getQuadrantTerms(quadrant: { x: boolean; y: boolean }, x: Measure, y: Measure): string[] {
  return [formatFlagTerm(x, quadrant.x), formatFlagTerm(y, quadrant.y)];
}

export function formatRateWithCounts({ k, n, estimate }: RateWithCounts): string {
  return estimate === null ? "nothing to count" : `${formatCount(k)} of ${formatCount(n)}, ${formatPercent(estimate)}`;
}

export function describeRateWithCounts(label: string, rate: RateWithCounts): string[] {
  return [`${label}: ${formatRateWithCounts(rate)}`, ...describeIntervals(rate, formatPercent)];
}

export function describeJointRates({ x, y, reason, act }: JointEstimate): string[] {
  return [
    `${formatMeasureLabel(x)}: ${formatRateWithCounts(reason)}`,
    `${formatMeasureLabel(y)}: ${formatRateWithCounts(act)}`,
  ];
}

export function getBothScoredTerms({ x, y }: { x: Measure; y: Measure }): string[] {
  return [`has:${x.metric.name}`, `has:${y.metric.name}`];
}
