import {
  type Comparison,
  listComparisonWarnings,
  formatComparisonVerdict,
  formatStratumLabel,
} from "../../../analysis/comparison/comparison";
import type { Robustness } from "../../../analysis/robustness/robustness";
import { listNumericMetrics } from "../../../study/columns";
import { serializeQualifications } from "../../../study/qualification-schema";
import { serializeGroup, serializeTest } from "./intervals";
import { serializeRobustness } from "./robustness";

/** One part of a comparison, with its robustness if that was requested. */
export interface ComparisonReport {
  comparison: Comparison;
  robustness?: Robustness;
}

/** The first part is at the top level, and the others are under `kept_apart`. */
export function serializeComparison(parts: ComparisonReport[]): object {
  const [mainPart, ...otherParts] = parts.map((part) => serializePart(part, parts.length));
  return { ...mainPart, kept_apart: otherParts };
}

function listScopeCautions(comparison: Comparison, partCount: number): string[] {
  if (partCount === 1) return [];
  return [
    `This result covers only ${formatStratumLabel(comparison)}, one of ${partCount} groups that are not pooled. ` +
      "The first is at the top level, and the others are in kept_apart.",
  ];
}

function serializePart({ comparison, robustness }: ComparisonReport, partCount: number): object {
  const { contrast, untested, differences, sharedKeys, sides, overlap, mix = [], qualifications } = comparison;
  return {
    metric: sides[0].measure.metric.name,
    a: contrast.a,
    b: contrast.b,
    difference: contrast.difference,
    these: serializeTest(contrast.these, !untested),
    like: serializeTest(contrast.like, !untested),
    fisherP: untested ? null : contrast.fisherP,
    holmP: comparison.correction?.holmP ?? null,
    metrics: listNumericMetrics(sides[0].slice.manifest).length,
    paired: contrast.paired,
    scenarios: contrast.scenarios,
    dropped: contrast.dropped,
    threshold: sides[0].measure.threshold,
    group: serializeGroup(sharedKeys),
    sides: sides.map(({ cell, keys }) => ({
      k: cell?.k ?? null,
      n: cell?.n ?? 0,
      excluded: cell?.exclusions.total ?? 0,
      estimate: cell?.estimate ?? null,
      // Present only where it says more than the part's own `group`.
      group: keys.length > sharedKeys.length ? serializeGroup(keys) : undefined,
    })),
    overlap,
    verdict: formatComparisonVerdict(comparison),
    cautions: [...listScopeCautions(comparison, partCount), ...listComparisonWarnings(comparison)],
    mix: mix.map(({ factor, imbalance, level, shares }) => ({ factor, imbalance, level, a: shares[0], b: shares[1] })),
    robustness: robustness && serializeRobustness(robustness),
    protocol: differences.map(({ name, a, b }) => ({ name, a, b })),
    qualifications: serializeQualifications(qualifications),
  };
}
