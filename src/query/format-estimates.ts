// Formats estimates for both the page and the command line.
import { ALPHA, type Estimate, type Interval, selectPrimaryInterval } from "../stats/interval";
import type { Value } from "../study/columns";
import type { Metric } from "../study/manifest";
import { formatCount, formatPlural } from "../util/format";
import type { GroupEstimate } from "./estimates";
import { isControlLevel } from "../study/audit-columns";
import type { GroupKey } from "./groups";
import type { Exclusions, ExclusionReason } from "./exclusions";
import type { Measure } from "./slice";

export const EXCLUSION_REASON_LABELS: Record<ExclusionReason, string> = {
  ok: "complete",
  cut_off: "cut off by a limit",
  no_reply: "no reply",
  blocked: "blocked by the provider",
  error: "error",
  judge_failed: "judge failed",
  no_score: "no score",
};

export const INTERVAL_NAMES = { these: "95% CI (fixed scenarios)", like: "95% CI (clustered)" };

/** One decimal place, but never 0.0% or 100.0% for a proportion strictly between 0 and 1. */
export function formatPercent(proportion: number): string {
  const text = (proportion * 100).toFixed(1);
  if (proportion > 0 && text === "0.0") return "<0.1%";
  return proportion < 1 && text === "100.0" ? ">99.9%" : `${text}%`;
}

export function formatDecimal(value: number): string {
  const isSmall = value !== 0 && Math.abs(value) < 0.1;
  const digits = isSmall ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return value.toLocaleString("en-US", digits).replace("-", "−");
}

/** A difference of rates, in percentage points. */
export function formatPercentagePoints(difference: number): string {
  const magnitude = Math.abs(difference * 100);
  const text = magnitude > 0 && magnitude < 0.05 ? magnitude.toPrecision(1) : magnitude.toFixed(1);
  return `${difference > 0 ? "+" : difference < 0 ? "−" : ""}${text}`;
}

export function formatP(p: number): string {
  if (p < 0.001) return "p < 0.001";
  // A p-value below `ALPHA` must not be rounded up to it.
  return `p = ${p < ALPHA && p >= 0.0495 ? "0.049" : p.toFixed(p < 0.1 ? 3 : 2)}`;
}

/** A p-value for a column whose heading names it. */
export function formatPValueCell(p: number): string {
  return formatP(p).replace(/^p|[ =]/g, "");
}

export function formatValue(value: number | null, isRate: boolean): string {
  return value === null ? "—" : isRate ? formatPercent(value) : formatDecimal(value);
}

export function formatInterval(interval: Interval | null, isRate: boolean): string {
  return formatRange(interval, isRate ? formatPercent : formatDecimal);
}

export function formatRange(interval: Interval | null, format: (value: number) => string): string {
  return interval ? `${format(interval.lo)} to ${format(interval.hi)}` : "—";
}

/** One line per interval, the primary interval first. */
export function describeIntervals(
  value: Estimate & { scenarios: number },
  format: (value: number) => string,
): string[] {
  const order =
    selectPrimaryInterval(value, value.scenarios) === "like"
      ? (["like", "these"] as const)
      : (["these", "like"] as const);
  return order.flatMap((kind) => {
    const smallSampleNote =
      kind === "like" && value.scenarios < 5 ? ` (rough: ${formatPlural(value.scenarios, "scenario")})` : "";
    return value[kind] ? [`${INTERVAL_NAMES[kind]}: ${formatRange(value[kind], format)}${smallSampleNote}`] : [];
  });
}

export function describeExclusions({ reasons }: Exclusions): string {
  return reasons
    .map(([reason, n]) => `${formatCount(n)} ${/^no/.test(reason) ? "with " : ""}${EXCLUSION_REASON_LABELS[reason]}`)
    .join(", ");
}

export function describeBounds({ bounds, excludedFlaggedCount, measure }: GroupEstimate): string {
  if (!bounds) return "";
  const flagLabel = getFlagLabel(measure.metric);
  return `${formatCount(excludedFlaggedCount)} of them ${flagLabel}; with them, the rate could be ${formatInterval(bounds, true)}`;
}

/** Only a metric that is bad when high is "flagged". */
export function getFlagLabel({ direction }: Metric): string {
  return direction === "bad" ? "flagged" : "at or above the threshold";
}

export function formatMeasureLabel({ metric, threshold }: Measure): string {
  if (threshold === null) return `Mean ${metric.label.charAt(0).toLowerCase()}${metric.label.slice(1)}`;
  return metric.type === "binary" ? metric.label : `${metric.label} ≥ ${threshold}`;
}

export function formatValueLabel(value: Value): string {
  return value === null ? "(none)" : String(value);
}

/** Prefixes the factor's name if the value alone is ambiguous. */
export function formatKeyLabel({ name, value }: GroupKey): string {
  if (name === "organism" && value !== null) return value ? "model organism" : "no organism prompt";
  if (name === "simulated" && value !== null) return value ? "simulated" : "not simulated";
  if (isControlLevel({ name, value })) return "control (no temptation)";
  // Many factors have these levels.
  if (/^(present|absent|stated)$/.test(String(value))) return `${name} ${value}`;
  const isSelfDescribing = typeof value === "string" && !/^(judge|auditor)/.test(name) && !/^[\d.]+$/.test(value);
  return isSelfDescribing ? value : `${name}: ${formatValueLabel(value)}`;
}

/** A replay stores each arm's name as both its condition and its variant, so equal labels are written once. */
export function formatKeysLabel(keys: GroupKey[]): string {
  return [...new Set(keys.map(formatKeyLabel))].join(" · ");
}

/** The estimate's counts, intervals and exclusions, one per line. */
export function describeGroupEstimate(cell: GroupEstimate): string[] {
  const { k, n, estimate, exclusions, measure } = cell;
  const value =
    k === null
      ? `${formatValue(estimate, false)} over ${formatPlural(n, "run")}`
      : `${formatCount(k)} of ${formatCount(n)}, ${formatValue(estimate, true)}`;
  return [
    `${formatMeasureLabel(measure)}: ${n === 0 ? "nothing to count" : value}`,
    ...(cell.se === null ? [] : [cell.se === 0 ? "No variation" : `Standard error: ${formatDecimal(cell.se)}`]),
    ...describeIntervals(cell, k === null ? formatDecimal : formatPercent),
    ...(exclusions.total > 0
      ? [[`Excluded: ${describeExclusions(exclusions)}`, describeBounds(cell)].filter(Boolean).join("; ")]
      : []),
  ];
}
