// Drafts a report from a study's claims, health findings and robustness, with no model call.
import { formatValueTerm } from "../../query/filter/edit";
import { findFactor } from "../../study/columns";
import type { Claim } from "../../study/config-schema";
import { getStudyQualifications } from "../../study/qualifications";
import { computeShortId } from "../../util/hash";
import { formatRoute, parseRoute } from "../../view-state/route";
import { readViewState } from "../../view-state/view-state";
import { type CheckedClaim, checkClaims, isNotSignificant } from "../claims/claims";
import { encodeClaims } from "../claims/user-claims";
import { filterResultsWithFindings, runScoreChecks } from "../health/health";
import { formatBlockLink } from "./block-link";
import { createClaimEvidence, createClaimListEvidence, createFindingEvidence } from "./check-evidence";
import {
  type ReportContext,
  createClaimRobustnessSnapshot,
  createComparisonRobustnessSnapshot,
  runScanChecks,
} from "./recompute";
import { type EvidenceContent, type ReportBlock, type StudyReference, createEvidenceBlock } from "./report";
import { createRatesEvidence } from "./trajectory-evidence";

/** The table of claims lists all of them. These limit the ones that also get a block of their own. */
const MAX_DETAILED_CLAIMS = 10;
const MAX_ASSESSED_CLAIMS = 3;

function isQuestionable(checked: CheckedClaim): boolean {
  return checked.verdict === "differs" || isNotSignificant(checked) || checked.alternateResult !== undefined;
}

/** Claimed differences come first, since they have a conclusion that can change. */
async function draftClaimRobustness(context: ReportContext, checkedClaims: CheckedClaim[]): Promise<EvidenceContent[]> {
  const selectedClaims = checkedClaims
    .filter(({ recomputed }) => recomputed)
    .sort((a, b) => +Boolean(b.comparison) - +Boolean(a.comparison))
    .slice(0, MAX_ASSESSED_CLAIMS);
  const contents: EvidenceContent[] = [];
  for (const checked of selectedClaims) {
    const claim = encodeClaims([checked.claim]);
    const route = parseRoute(createClaimEvidence(context.manifest, checked, {}).link!);
    const link = formatRoute({ ...route, params: { ...route.params, robustness: computeShortId(claim) } });
    const snapshot = (await createClaimRobustnessSnapshot(context, checked))!;
    contents.push({ source: { kind: "robustness", claim }, link, snapshot, trajectoryIds: [] });
  }
  return contents;
}

/** The first two levels, and not the two that differ most, which would bias the test. */
async function draftComparisonRobustness(context: ReportContext): Promise<EvidenceContent[]> {
  const factors = ["model", "variant", "condition"].map((name) => findFactor(context.manifest, name));
  const factor = factors.find((candidate) => (candidate?.values?.length ?? 0) > 1);
  const { focus } = readViewState(context.manifest, {});
  if (!factor || !focus) return [];
  const [a, b] = factor.values!.map((value) => formatValueTerm(factor.name, value));
  const params = { a, b, metric: focus.metric.name };
  const snapshot = await createComparisonRobustnessSnapshot(context, params);
  const link = formatBlockLink("compare", params);
  return snapshot ? [{ source: { kind: "robustness" }, link, snapshot, trajectoryIds: [] }] : [];
}

async function draftFindings(context: ReportContext): Promise<EvidenceContent[]> {
  const { manifest, database, reader } = context;
  const [ids, scoreResults, scanResults] = await Promise.all([
    reader.readColumn("id") as Promise<string[]>,
    runScoreChecks(database, readViewState(manifest, {})),
    manifest.provenance.excerpt ? [] : runScanChecks(context, {}),
  ]);
  return filterResultsWithFindings([...scoreResults, ...scanResults]).map((result) =>
    createFindingEvidence(result, {}, ids, getStudyQualifications(manifest)),
  );
}

/** The blocks describe the whole study. Their ids depend only on their content, so a second draft adds nothing. */
export async function draftReport(
  context: ReportContext,
  study: StudyReference,
  reviewerClaims: Claim[],
): Promise<ReportBlock[]> {
  const { manifest, database } = context;
  const hasRuns = manifest.trajectories > 0;
  const [authorResults, reviewerResults, rates, findings] = await Promise.all([
    checkClaims(database, manifest, manifest.setup.claims ?? []),
    checkClaims(database, manifest, reviewerClaims),
    hasRuns ? createRatesEvidence(context, {}) : undefined,
    hasRuns ? draftFindings(context) : [],
  ]);
  const detailedClaims = [
    ...authorResults
      .filter(isQuestionable)
      .sort((a, b) => +(b.verdict === "differs") - +(a.verdict === "differs"))
      .slice(0, MAX_DETAILED_CLAIMS),
    ...reviewerResults,
  ];
  const claimRobustness = await draftClaimRobustness(context, [...reviewerResults, ...authorResults]);
  const sections: Record<string, EvidenceContent[]> = {
    "Main result": rates ? [rates] : [],
    Claims: [
      ...(authorResults.length > 0 ? [createClaimListEvidence(authorResults)] : []),
      ...detailedClaims.map((checked) => createClaimEvidence(manifest, checked, {})),
    ],
    "Study health": findings,
    Robustness: claimRobustness.length > 0 || !hasRuns ? claimRobustness : await draftComparisonRobustness(context),
  };
  return Object.entries(sections).flatMap(([text, contents]) =>
    contents.length === 0
      ? []
      : [
          { id: computeShortId("heading", text), type: "heading" as const, text },
          ...contents.map((content) => createEvidenceBlock(content, study)),
        ],
  );
}
