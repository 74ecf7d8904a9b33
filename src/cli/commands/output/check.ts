import type { RecomputedFigure } from "../../../analysis/claims/claim-groups";
import { type CheckedClaim, describeClaimTest } from "../../../analysis/claims/claims";
import type { HealthCheckResult } from "../../../analysis/health/health-check";
import type { FileCheckResult, PrecomputedCheckResult } from "../../../analysis/health/integrity";
import type { DifferenceFamily } from "../../../analysis/claims/reported-differences";
import type { Robustness } from "../../../analysis/robustness/robustness";
import { type Qualification, serializeQualifications } from "../../../study/qualification-schema";
import { serializeGroup, serializeTest } from "./intervals";
import { serializeRobustness } from "./robustness";

export interface CheckReport {
  ok: boolean;
  files: FileCheckResult;
  saved: PrecomputedCheckResult;
  health: HealthCheckResult[];
  claims: CheckedClaim[];
  /** Empty unless it was requested. */
  robustness: Map<CheckedClaim, Robustness | undefined>;
  differences: DifferenceFamily[];
  qualifications: Qualification[];
}

/** `ids` is the study's whole column. */
export function serializeCheck(report: CheckReport, ids: string[]): object {
  return {
    ok: report.ok,
    files: serializeFileCheck(report.files),
    saved: { checked: report.saved.checked, differing: report.saved.differing },
    health: report.health.map((result) => serializeHealthResult(result, ids)),
    claims: report.claims.map((checked) => serializeClaim(checked, report.robustness.get(checked))),
    differences: report.differences.flatMap(serializeFamily),
    qualifications: serializeQualifications(report.qualifications),
  };
}

export function serializeFileCheck(files: FileCheckResult): object {
  return { checked: files.checked, damaged: files.damaged };
}

function serializeHealthResult({ id, name, finding, skipped }: HealthCheckResult, ids: string[]): object {
  return {
    id,
    name,
    result: finding?.level ?? (skipped ? "skipped" : "passed"),
    text: finding?.title ?? skipped,
    items: finding?.items.map((item) => ({
      label: item.label,
      detail: item.detail,
      where: item.terms?.join(" "),
      ids: item.rows?.map((row) => ids[row]),
    })),
  };
}

function serializeClaim(checked: CheckedClaim, robustness: Robustness | undefined): object {
  const { claim, recomputed, alternateResult, groups, pooledFactors } = checked;
  return {
    text: claim.text,
    metric: claim.metric,
    threshold: claim.threshold,
    where: claim.where,
    versus: claim.versus,
    reported: claim.reported,
    of: claim.of,
    mean: claim.mean,
    all_statuses: checked.allStatuses,
    source: claim.source,
    note: claim.note,
    verdict: checked.verdict,
    recomputed: recomputed ? serializeFigure(recomputed) : null,
    otherwise: alternateResult ? serializeFigure(alternateResult) : null,
    notes: [...describeClaimTest(checked), ...checked.notes],
    groups: groups.length > 0 ? groups.map(serializeFigure) : undefined,
    pooled: pooledFactors.length > 0 ? pooledFactors : undefined,
    robustness: robustness && serializeRobustness(robustness),
    qualifications: serializeQualifications(checked.qualifications),
  };
}

function serializeFigure(figure: RecomputedFigure): object {
  return {
    value: figure.value,
    text: figure.text,
    holds: figure.holds,
    counts: figure.cells.map((cell, i) => ({
      k: cell.k,
      n: cell.n,
      se: cell.se,
      group: figure.keys[i].length > 0 ? serializeGroup(figure.keys[i]) : undefined,
    })),
  };
}

function serializeFamily({ source, measure, differences }: DifferenceFamily): object[] {
  return differences.map((difference) => ({
    source,
    measure,
    a: difference.a,
    b: difference.b,
    difference: difference.difference,
    these: serializeTest(difference.these),
    like: serializeTest(difference.like),
    fisherP: difference.fisherP,
    factor: difference.factor,
    label: difference.label,
    within: difference.within,
    runsNeeded: difference.runsNeeded,
    adjustedP: difference.adjustedP,
    support: difference.support,
  }));
}
