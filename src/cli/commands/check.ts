import {
  type CheckedClaim,
  CLAIM_VERDICT_LABELS,
  checkClaims,
  describeAlternateResult,
  describeScope,
  describeClaimTest,
  getReportedText,
} from "../../analysis/claims/claims";
import { describeDifference } from "../../analysis/comparison/contrast";
import { formatP } from "../../query/format-estimates";
import type { HealthCheckResult } from "../../analysis/health/health-check";
import { runScoreChecks, filterResultsWithFindings } from "../../analysis/health/health";
import { scanStudyTranscripts, runTranscriptChecks } from "../../analysis/health/transcripts";
import { verifyStudyFiles, verifyPrecomputedResults } from "../../analysis/health/integrity";
import {
  type DifferenceFamily,
  SUPPORT_LABELS,
  computeReportedDifferences,
} from "../../analysis/claims/reported-differences";
import { summarizeRobustness } from "../../analysis/robustness/format-robustness";
import { type Robustness, assessClaimRobustness } from "../../analysis/robustness/robustness";
import { readViewState } from "../../view-state/view-state";
import { PRECOMPUTED_RESULTS_FILE, TABLE_FILE } from "../../study/manifest";
import { getStudyQualifications } from "../../study/qualifications";
import { StudyReader } from "../../study/reader";
import { formatCount, formatPlural } from "../../util/format";
import { openDatabase } from "../node/database";
import { serializeCheck, serializeFileCheck } from "./output/check";
import { type OutputOptions, withErrorContext, printResult, printProgress, formatTable } from "../node/output";
import { printQualified } from "./output/qualified-output";
import { loadStudyFromPath } from "../node/studies";

const MAX_ITEMS_SHOWN = 5;

export async function runCheckCommand(
  path: string,
  options: OutputOptions & { allStatuses?: boolean; robustness?: boolean },
): Promise<void> {
  const study = await loadStudyFromPath(path);
  const { manifest } = study;
  const files = await verifyStudyFiles(study);
  const fileLines = [
    `Files: ${formatCount(files.checked - files.damaged.length)} of ${formatCount(files.checked)} match their checksums.`,
    ...indentLines(files.damaged),
  ];
  if (files.damaged.some((message) => message.startsWith(TABLE_FILE))) {
    printResult(options, { ok: false, files: serializeFileCheck(files) }, () => fileLines);
    throw new Error(`${path}: ${files.damaged[0]}`);
  }

  const hasRuns = manifest.trajectories > 0;
  const database = await withErrorContext(path, () => openDatabase(study));
  const precomputedCheck = await verifyPrecomputedResults(study, database);
  const claims = await checkClaims(database, manifest, manifest.setup.claims ?? [], options.allStatuses);
  const robustness = new Map<CheckedClaim, Robustness | undefined>();
  for (const checked of options.robustness ? claims : []) {
    robustness.set(checked, await assessClaimRobustness(database, manifest, checked));
  }
  const differences = hasRuns ? [] : computeReportedDifferences(manifest);
  const scanResults = await scanStudyTranscripts(study, (scannedCount) =>
    printProgress(`Reading transcripts: ${formatCount(scannedCount)} of ${formatCount(manifest.trajectories)}`),
  );
  printProgress("");
  const health = hasRuns
    ? [...(await runScoreChecks(database, readViewState(manifest, {}))), ...runTranscriptChecks(scanResults)]
    : [];

  // In a study with runs, a claim that matches none is an error.
  const failingClaims = claims.filter(({ verdict }) => verdict !== "holds" && hasRuns);
  const errors = [
    ...files.damaged,
    ...scanResults.unreadable.flatMap(({ problem }) => problem ?? []),
    ...(precomputedCheck.differing.length > 0
      ? [`${PRECOMPUTED_RESULTS_FILE} differs from the data; build the study again`]
      : []),
    ...failingClaims.map(
      ({ claim }) =>
        `${formatPlural(failingClaims.length, "claim does", "claims do")} not hold, such as "${claim.text}"`,
    ),
  ];
  const ids = hasRuns ? await new StudyReader(study).readColumn("id") : [];
  const qualifications = getStudyQualifications(manifest);
  const report = {
    ok: errors.length === 0,
    files,
    saved: precomputedCheck,
    health,
    claims,
    robustness,
    differences,
    qualifications,
  };
  printQualified(options, qualifications, serializeCheck(report, ids as string[]), () => [
    ...fileLines,
    ...(precomputedCheck.checked > 0
      ? [
          `Saved results: ${formatCount(precomputedCheck.checked - precomputedCheck.differing.length)} of ${formatCount(precomputedCheck.checked)} match the data.`,
        ]
      : []),
    ...(hasRuns ? ["", ...formatHealthResults(health)] : []),
    "",
    ...formatClaims(claims, hasRuns),
    ...[...robustness].flatMap(([{ claim }, result]) =>
      result ? `  ${claim.text}: ${summarizeRobustness(result)}` : [],
    ),
    ...differences.flatMap(formatDifferenceFamily),
  ]);
  if (errors.length > 0) throw new Error(`${path}: ${errors[0]}`);
}

function indentLines(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function formatHealthResults(results: HealthCheckResult[]): string[] {
  const resultsWithFindings = filterResultsWithFindings(results);
  return [
    `Health: ${formatPlural(resultsWithFindings.length, "finding")} from ${formatPlural(results.filter(({ skipped }) => !skipped).length, "check")}.`,
    ...resultsWithFindings.flatMap(({ finding: { level, title, items } }) => [
      `  ${level}  ${title}`,
      ...items.slice(0, MAX_ITEMS_SHOWN).map(({ label, detail }) => `        ${label} — ${detail}`),
      ...(items.length > MAX_ITEMS_SHOWN
        ? [`        and ${formatCount(items.length - MAX_ITEMS_SHOWN)} more; --json lists all`]
        : []),
    ]),
    ...results.flatMap(({ name, skipped }) => (skipped ? `  skip  ${name}. ${skipped}` : [])),
  ];
}

/** A claim that holds without notes is only counted. */
function formatClaims(claims: CheckedClaim[], hasRuns: boolean): string[] {
  if (claims.length === 0) return ["Claims: the study makes none."];
  if (!hasRuns)
    return [`Claims: ${formatCount(claims.length)} cannot be checked, since the study has no trajectories.`];
  const formatVerdictCount = (verdict: string): string =>
    formatCount(claims.filter((claim) => claim.verdict === verdict).length);
  const alternateCount = claims.filter(({ alternateResult }) => alternateResult).length;
  return [
    `Claims: ${formatVerdictCount("holds")} hold, ${formatVerdictCount("differs")} differ, ${formatVerdictCount("unchecked")} cannot be checked.`,
    ...(alternateCount > 0
      ? [`${formatPlural(alternateCount, "figure depends", "figures depend")} on whether failed runs are included.`]
      : []),
    ...claims.flatMap((checked) => {
      const { claim, verdict, recomputed, notes } = checked;
      const details = [describeAlternateResult(checked) ?? [], describeClaimTest(checked), notes].flat();
      if (verdict === "holds" && details.length === 0) return [];
      const figures = `reported ${getReportedText(claim)}${verdict === "differs" ? `, recomputed ${recomputed!.text}` : ""}`;
      const scope = describeScope(checked);
      return `  ${CLAIM_VERDICT_LABELS[verdict].padEnd(7)}  ${claim.text}${scope && ` [${scope}]`}: ${figures}. ${details.join(" ")}`.trimEnd();
    }),
  ];
}

function formatDifferenceFamily({ source, measure, differences }: DifferenceFamily): string[] {
  const rows = differences.map(({ label, within, difference, fisherP, adjustedP, support }) => [
    SUPPORT_LABELS[support],
    [label, within].filter(Boolean).join(", "),
    describeDifference(difference!, true),
    `Fisher's ${formatP(fisherP!)}`,
    `adjusted ${formatP(adjustedP)}`,
  ]);
  return ["", `Differences in ${measure}${source && ` (${source})`}:`, ...indentLines(formatTable(rows))];
}
