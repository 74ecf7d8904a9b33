import type { ReviewScope } from "../../../analysis/review/review";
import { formatMeasureLabel } from "../../../query/format-estimates";
import { findMetric } from "../../../study/columns";
import type { Manifest } from "../../../study/manifest";
import { formatTrajectoryCount, escapeInvisibleCharacters } from "../../../util/format";

export function formatScopeTitle(manifest: Manifest, scope: ReviewScope): string {
  const { metric: name, threshold, category, question } = scope;
  if (question !== undefined) return escapeInvisibleCharacters(question);
  const metric = findMetric(manifest, name);
  if (category !== undefined) return escapeInvisibleCharacters(`${metric?.label ?? name}: ${category}`);
  return escapeInvisibleCharacters(metric ? formatMeasureLabel({ metric, threshold }) : `${name} ≥ ${threshold}`);
}

export function formatPopulation({ q, allStatuses, subset }: ReviewScope): string {
  const savedSet =
    subset &&
    `saved set of ${formatTrajectoryCount(subset.trajectoryIds.length)}${subset.filter ? ` (${subset.filter})` : ""}`;
  const population = q
    ? `The set “${q}”${savedSet ? ` within a ${savedSet}` : ""}`
    : savedSet
      ? `A ${savedSet}`
      : "The whole study";
  return escapeInvisibleCharacters(`${population}${allStatuses ? ", failed runs included" : ""}`);
}
