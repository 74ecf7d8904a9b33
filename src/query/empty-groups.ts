// A group with no counted score has no estimate, so charts name it in a sentence instead of drawing it.
import { flatRollup, sum } from "d3-array";
import { formatCount, formatPlural } from "../util/format";
import type { Exclusions } from "./exclusions";
import { describeExclusions, formatKeysLabel } from "./format-estimates";
import type { GroupKeys } from "./groups";

const MAX_NAMED_GROUPS = 3;

interface CountedGroup extends GroupKeys {
  n: number;
  exclusions: Exclusions;
  excludedFlaggedCount?: number;
}

/** A group whose excluded runs are flagged is not empty, since its row reports them. */
export function isEmptyEstimate({ n, excludedFlaggedCount }: CountedGroup): boolean {
  return n === 0 && !excludedFlaggedCount;
}

/** Whether the metric was never applied to the group, as opposed to its runs or its judge having failed. */
export function isUnscoredEstimate(estimate: CountedGroup): boolean {
  const reasons = new Map(estimate.exclusions.reasons);
  return isEmptyEstimate(estimate) && reasons.has("no_score") && !reasons.has("judge_failed");
}

/** `emptyEstimates` has one estimate for each omitted group. Empty if there are none. */
export function describeEmptyGroups(emptyEstimates: CountedGroup[]): string {
  if (emptyEstimates.length === 0) return "";
  const labels = emptyEstimates
    .slice(0, MAX_NAMED_GROUPS)
    .map(({ by, stratum }) => formatKeysLabel([...by, ...stratum]));
  if (emptyEstimates.length > labels.length) labels.push(`${formatCount(emptyEstimates.length - labels.length)} more`);
  const reasons = flatRollup(
    emptyEstimates.flatMap(({ exclusions }) => exclusions.reasons),
    (entries) => sum(entries, ([, count]) => count),
    ([reason]) => reason,
  );
  const total = sum(reasons, ([, count]) => count);
  const cause = emptyEstimates.every(isUnscoredEstimate) ? "" : ` Excluded: ${describeExclusions({ total, reasons })}.`;
  return `Not shown: ${formatPlural(emptyEstimates.length, "group")} with no counted score (${labels.join("; ") || "all runs"}).${cause}`;
}
