// The evidence of claims, comparisons, robustness and health findings.
import { addTerms } from "../../query/filter/edit";
import {
  describeGroupEstimate,
  describeIntervals,
  formatDecimal,
  formatMeasureLabel,
  formatPercent,
} from "../../query/format-estimates";
import { encodeIdPrefixSet } from "../../query/id-prefix-set";
import type { Manifest } from "../../study/manifest";
import type { ResultQualification } from "../../study/qualification-schema";
import { describeQualification } from "../../study/qualification-text";
import { deduplicateQualifications } from "../../study/qualifications";
import { formatCount, formatPlural } from "../../util/format";
import type { RouteParams } from "../../view-state/route";
import {
  type CheckedClaim,
  CLAIM_VERDICT_LABELS,
  describeAlternateResult,
  describeClaimTest,
  describeCounts,
  describeScope,
  getReportedText,
  isNotSignificant,
} from "../claims/claims";
import { encodeClaims } from "../claims/user-claims";
import { type Comparison, formatComparisonVerdict, formatStratumLabel } from "../comparison/comparison";
import { describeDifference, describeTests } from "../comparison/contrast";
import type { HealthCheckResult } from "../health/health-check";
import {
  formatSpecificationCells,
  listSpecificationHeaders,
  summarizeRobustness,
} from "../robustness/format-robustness";
import type { Robustness } from "../robustness/robustness";
import { formatBlockLink } from "./block-link";
import type { EvidenceContent, Snapshot } from "./report";
import { createSnapshotTable } from "./snapshot-table";

/** Bounds the transcripts that one block adds to an HTML export, and the length of its links. */
export const MAX_CITED_TRAJECTORIES = 500;

export function isAuthorClaim({ setup }: Manifest, encodedClaim: string): boolean {
  return (setup.claims ?? []).some((claim) => encodeClaims([claim]) === encodedClaim);
}

function describeVerdict(checkedClaim: CheckedClaim): string {
  const scope = describeScope(checkedClaim);
  return `${CLAIM_VERDICT_LABELS[checkedClaim.verdict]}${scope && ` (${scope})`}`;
}

function formatClaimLink(manifest: Manifest, { claim, allStatuses }: CheckedClaim, params: RouteParams): string | null {
  const encodedClaim = encodeClaims([claim]);
  const derivationEntries = Object.entries(params).filter(([name]) => /^(metric|factor)\./.test(name));
  return formatBlockLink("claims", {
    ...Object.fromEntries(derivationEntries),
    all: allStatuses && claim.all_statuses === undefined && "1",
    claim: !isAuthorClaim(manifest, encodedClaim) && encodedClaim,
  });
}

export function createClaimEvidence(manifest: Manifest, checked: CheckedClaim, params: RouteParams): EvidenceContent {
  const { claim, recomputed, allStatuses } = checked;
  const [cell] = recomputed?.cells ?? [];
  const counts = recomputed && ` (${recomputed.cells.map(describeCounts).join(" minus ")})`;
  const qualifications = checked.qualifications.map(describeQualification);
  const sliceLabel = [claim.where, claim.versus].filter((q) => q !== undefined).join(" minus ");
  const isSingleRate = cell && claim.versus === undefined;
  const chanceWarning = isNotSignificant(checked) ? "The difference may be chance." : [];
  // A reviewer's claim is recomputed without their other claims, so its adjusted test is not one of its figures.
  const isAuthors = isAuthorClaim(manifest, encodeClaims([claim]));
  const snapshot: Snapshot = {
    title: claim.text,
    summary: [
      `Reported ${getReportedText(claim)}${recomputed ? `, recomputed ${recomputed.text}${counts}` : ""}: the claim ${describeVerdict(checked)}.`,
      isAuthors ? chanceWarning : [],
      describeAlternateResult(checked) ?? [],
    ].flat(),
    notes: [
      isSingleRate
        ? describeIntervals(cell, cell.k === null ? formatDecimal : formatPercent).map((line) => `${line}.`)
        : [],
      isAuthors ? [] : chanceWarning,
      describeClaimTest(checked),
      checked.notes.filter((note) => !qualifications.includes(note)),
      cell ? `${formatMeasureLabel(cell.measure)}.` : [],
      sliceLabel ? `Filter: ${sliceLabel}.` : [],
      allStatuses ? "Failed runs are included." : [],
      claim.source ? `Source: ${claim.source}.` : [],
      claim.note ?? [],
    ].flat(),
    qualifications,
  };
  const source = { kind: "claim", claim: encodeClaims([claim]) } as const;
  return { source, link: formatClaimLink(manifest, checked, params), snapshot, trajectoryIds: [] };
}

/** The verdicts of all of the authors' claims. */
export function createClaimListEvidence(checkedClaims: CheckedClaim[]): EvidenceContent {
  const countVerdict = (name: string): string =>
    formatCount(checkedClaims.filter(({ verdict }) => verdict === name).length);
  const rows = checkedClaims.map((checked) => ({
    cells: [
      checked.claim.text,
      getReportedText(checked.claim),
      checked.recomputed?.text ?? "—",
      describeVerdict(checked) + (isNotSignificant(checked) ? ", may be chance" : ""),
    ],
  }));
  const qualifications = deduplicateQualifications(checkedClaims.flatMap((checked) => checked.qualifications));
  const snapshot = {
    title: `The authors' ${formatPlural(checkedClaims.length, "claim")}`,
    summary: [
      `Hold: ${countVerdict("holds")}. Differ: ${countVerdict("differs")}. Cannot be checked: ${countVerdict("unchecked")}.`,
    ],
    table: createSnapshotTable(["Claim", "Reported", "Recomputed", "Verdict"], rows),
    notes: [],
    qualifications: qualifications.map(describeQualification),
  };
  return { source: { kind: "claims" }, link: formatBlockLink("claims"), snapshot, trajectoryIds: [] };
}

/** `caption` names the sides and holds the comparison's warnings. */
export function createComparisonSnapshot(comparison: Comparison, labels: string[], caption: string): Snapshot {
  const { contrast, sides, untested } = comparison;
  const isRate = sides[0].measure.threshold !== null;
  const difference = contrast.difference === null ? "" : `A − B: ${describeDifference(contrast.difference, isRate)}. `;
  const stratumLabel = formatStratumLabel(comparison);
  return {
    title: `${formatMeasureLabel(sides[0].measure)}: ${labels.join(" against ")}${stratumLabel && ` (${stratumLabel})`}`,
    summary: [
      difference + formatComparisonVerdict(comparison),
      ...describeTests(contrast, isRate, !untested).map((line) => `${line}.`),
      ...sides.map(({ cell }, i) => `${"AB"[i]}: ${cell ? describeGroupEstimate(cell).join(". ") : "no runs"}.`),
    ],
    notes: [caption],
    qualifications: comparison.qualifications.map(describeQualification),
  };
}

export function createRobustnessSnapshot(title: string, robustness: Robustness): Snapshot {
  const rows = robustness.specifications.map((specification) => ({
    cells: formatSpecificationCells(specification, robustness),
  }));
  return {
    title,
    summary: [summarizeRobustness(robustness)],
    table: createSnapshotTable(listSpecificationHeaders(robustness), rows),
    notes: robustness.notes,
    qualifications: robustness.qualifications.map(describeQualification),
  };
}

/** `params` select the set that was checked. `ids` is the study's id column. */
export function createFindingEvidence(
  { id, name, why, finding, skipped }: HealthCheckResult,
  params: RouteParams,
  ids: string[],
  qualifications: ResultQualification[],
): EvidenceContent {
  const rows = finding?.items.map(({ label, detail, terms, rows }) => {
    const isListable = rows && rows.length > 0 && rows.length <= MAX_CITED_TRAJECTORIES;
    const changes = terms
      ? { q: addTerms(params.q ?? "", terms) }
      : isListable && { q: undefined, pick: encodeIdPrefixSet(rows, ids) };
    return {
      cells: [label, detail],
      link: changes ? formatBlockLink("trajectories", { ...params, ...changes }) : null,
    };
  });
  const citedRows = finding?.items.flatMap((item) => item.rows ?? []) ?? [];
  const level = finding?.level === "warn" ? " It can change a figure." : "";
  const snapshot = {
    title: name,
    summary: [finding ? `${finding.title}.${level}` : skipped ? `Not checked. ${skipped}` : "None found."],
    table: rows && createSnapshotTable(["Trajectories", "Finding"], rows),
    notes: [why, ...describeSelection(params)],
    qualifications: qualifications.map(describeQualification),
  };
  return {
    source: { kind: "finding", check: id },
    link: formatBlockLink("health", params),
    snapshot,
    trajectoryIds: citedRows.slice(0, MAX_CITED_TRAJECTORIES).map((row) => ids[row]),
  };
}

export function describeSelection({ pick, q, all }: RouteParams): string[] {
  return [pick && "A manual selection.", q && `Filter: ${q}.`, all === "1" && "Failed runs are included."].filter(
    (text): text is string => Boolean(text),
  );
}
