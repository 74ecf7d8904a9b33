// Computes a block's snapshot again, on the open study.
import { queryQualifications } from "../../query/qualifications";
import { buildRowListQuery } from "../../query/row-list";
import { runQuery } from "../../query/database";
import { formatMeasureLabel } from "../../query/format-estimates";
import { createSlice } from "../../query/slice";
import type { Route, RouteParams } from "../../view-state/route";
import { readViewState } from "../../view-state/view-state";
import { type CheckedClaim, checkClaims } from "../claims/claims";
import { decodeClaims, encodeClaims } from "../claims/user-claims";
import {
  compareSides,
  findComparisonByLabel,
  formatStratumLabel,
  listComparisonWarnings,
  withMixDifferences,
} from "../comparison/comparison";
import type { HealthCheckResult } from "../health/health-check";
import { runScoreChecks } from "../health/health";
import { type StudyScanResults, runTranscriptChecks } from "../health/transcripts";
import { assessClaimRobustness, assessComparisonRobustness } from "../robustness/robustness";
import {
  createClaimEvidence,
  createClaimListEvidence,
  createFindingEvidence,
  createRobustnessSnapshot,
  isAuthorClaim,
} from "./check-evidence";
import type { Evidence, Snapshot } from "./report";
import { type StudyAccess, createQuoteEvidence, createRatesEvidence, createSetEvidence } from "./trajectory-evidence";

export interface ReportContext extends StudyAccess {
  /** Reads every transcript. */
  scanTranscripts(): Promise<StudyScanResults>;
}

/** One of the authors' claims is checked with the others, since its p-value is adjusted for them. */
async function checkClaim(
  { database, manifest }: StudyAccess,
  text: string,
  params: RouteParams,
): Promise<CheckedClaim> {
  const claims = isAuthorClaim(manifest, text) ? manifest.setup.claims! : decodeClaims(text, "The block's claim");
  const checkedClaims = await checkClaims(database, manifest, claims, params.all === "1");
  return checkedClaims.find(({ claim }) => encodeClaims([claim]) === text) ?? checkedClaims[0];
}

export async function createClaimRobustnessSnapshot(
  { database, manifest }: StudyAccess,
  checkedClaim: CheckedClaim,
): Promise<Snapshot | undefined> {
  const robustness = await assessClaimRobustness(database, manifest, checkedClaim);
  return robustness && createRobustnessSnapshot(`Robustness: ${checkedClaim.claim.text}`, robustness);
}

/** Assesses the comparison of the filters `params.a` and `params.b` on the metric in focus. */
export async function createComparisonRobustnessSnapshot(
  { database, manifest }: StudyAccess,
  params: RouteParams,
): Promise<Snapshot | undefined> {
  const { focus: measure } = readViewState(manifest, params);
  if (!measure) return undefined;
  const [a, b] = [params.a, params.b].map((q) => ({ database, measure, slice: createSlice(manifest, { q }) }));
  const comparison = await withMixDifferences(findComparisonByLabel(await compareSides(a, b), params.part));
  if (comparison.contrast.difference === null) return undefined;
  const title = `Robustness: ${formatMeasureLabel(measure)}, ${params.a} (A) against ${params.b} (B)`;
  const snapshot = createRobustnessSnapshot(title, await assessComparisonRobustness(comparison));
  const stratumLabel = formatStratumLabel(comparison);
  return {
    ...snapshot,
    summary: [...snapshot.summary, ...(stratumLabel ? [`Only: ${stratumLabel}.`] : [])],
    notes: [...listComparisonWarnings(comparison), ...snapshot.notes],
  };
}

export async function runScanChecks(context: ReportContext, params: RouteParams): Promise<HealthCheckResult[]> {
  const { slice } = readViewState(context.manifest, params);
  const rows = await runQuery(context.database, buildRowListQuery(slice, undefined));
  return runTranscriptChecks(await context.scanTranscripts(), new Set(rows));
}

async function recomputeFinding(context: ReportContext, checkId: string, params: RouteParams): Promise<Snapshot> {
  const { manifest, database, reader } = context;
  const view = readViewState(manifest, params);
  const findCheck = (results: HealthCheckResult[]): HealthCheckResult | undefined =>
    results.find(({ id }) => id === checkId);
  const result =
    findCheck(await runScoreChecks(database, view)) ??
    (manifest.provenance.excerpt ? undefined : findCheck(await runScanChecks(context, params)));
  if (!result) throw new Error(`The check "${checkId}" cannot be run on this study.`);
  const ids = (await reader.readColumn("id")) as string[];
  return createFindingEvidence(result, params, ids, await queryQualifications(database, view.slice)).snapshot;
}

/** `route` is the block's link. Undefined if the study has no such result, and for a result that only a view computes. */
export async function recomputeSnapshot(
  context: ReportContext,
  { source, snapshot }: Evidence,
  { id, params }: Route,
): Promise<Snapshot | undefined> {
  const { manifest, database } = context;
  switch (source.kind) {
    case "claim":
      return createClaimEvidence(manifest, await checkClaim(context, source.claim, params), params).snapshot;
    case "claims":
      return createClaimListEvidence(await checkClaims(database, manifest, manifest.setup.claims ?? [])).snapshot;
    case "robustness":
      return source.claim
        ? createClaimRobustnessSnapshot(context, await checkClaim(context, source.claim, params))
        : createComparisonRobustnessSnapshot(context, params);
    case "finding":
      return recomputeFinding(context, source.check, params);
    case "rates":
      return (await createRatesEvidence(context, params))?.snapshot;
    case "set":
      return (await createSetEvidence(context, params)).snapshot;
    case "quote":
      return (await createQuoteEvidence(context, id ?? "", snapshot.quote ?? "", Number(params.m) || null)).snapshot;
  }
}
