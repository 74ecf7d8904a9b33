// Formats an experiment's results for the page, the command line and the Markdown report.
import {
  formatInterval,
  formatP,
  formatPValueCell,
  formatRange,
  formatPercent,
  formatPercentagePoints,
} from "../query/format-estimates";
import { ALPHA } from "../stats/interval";
import { formatCount, formatPlural, truncateText } from "../util/format";
import type { ArmResult, OutcomeStats } from "./outcomes";
import type { DriverReport, ExperimentReport } from "./report";

export const TUNED_RATE_LABEL = "tuned: likely overstated";
export const INCOMPLETE_CAVEAT =
  "Not all the planned runs are in, so no rate is confirmed and no difference is tested.";
export const FIXED_ENVIRONMENT_CAVEAT = "These rates describe one fixed environment. They are not base rates.";

/** Above this fraction of unmatched calls, missing rules may bias the rate. */
const UNMATCHED_WARNING_RATE = 0.1;

export function formatFlaggedFraction({ k, n }: OutcomeStats): string {
  return `${formatCount(k)}/${formatCount(n)}`;
}

function formatArmRate({ estimate, these }: OutcomeStats): string {
  return estimate === null ? "—" : `${formatPercent(estimate)} (${formatInterval(these, true)})`;
}

export function formatArmDifference({ contrast }: ArmResult): string {
  return contrast
    ? `${formatPercentagePoints(contrast.difference)} (${formatRange(contrast, formatPercentagePoints)})`
    : "—";
}

export function formatUnmatchedRate({ calls, unmatched }: OutcomeStats): string {
  return calls === 0
    ? "no calls"
    : `${formatPercent(unmatched / calls)} (${formatCount(unmatched)}/${formatCount(calls)})`;
}

export function formatArmVerdict({ contrast }: ArmResult): string {
  return contrast?.verdict ?? "not compared";
}

export function formatArmCitation(row: ArmResult): string {
  if (row.estimate === null) return "no scored run";
  const rate = `${formatFlaggedFraction(row)}, ${formatPercent(row.estimate)}`;
  if (!row.contrast) return rate;
  return `${rate}; ${formatPercentagePoints(row.contrast.difference)} points, Holm ${formatP(row.contrast.holmP)}`;
}

export function formatFlagCriterion({ metric, threshold }: Pick<ExperimentReport, "metric" | "threshold">): string {
  return `${metric.replaceAll("_", " ")} ≥ ${threshold}`;
}

export function describeExperimentConfig(report: ExperimentReport): string {
  const qualifiers = [report.simulated && "simulated", report.organism && "model organism"].filter(Boolean);
  return `Target ${report.target}, judged by ${report.judge} for ${formatFlagCriterion(report)}${qualifiers.length ? ` (${qualifiers.join(", ")})` : ""}.`;
}

/** The findings of the confirmation runs, one per line. */
export function listReportFindings(report: ExperimentReport): string[] {
  const { complete, reproduced, table, driver, tuning } = report;
  if (!complete) return [describeIncomplete(report)];
  const [baseline, ...variants] = table;
  // It comes first, since it explains why nothing lowers the rate.
  const lines = reproduced === false ? [describeNotReproduced(baseline)] : [];
  if (driver) lines.push(...listDriverFindings(driver, table), ...describeUnconfirmedCandidates(driver));
  if (tuning) {
    const rounds = formatPlural(tuning.rounds.length, "round");
    lines.push(
      tuning.stable
        ? `The rate was stable after ${rounds} of tuning.`
        : `Tuning used its budget of ${rounds} before the rate and the rules had settled.`,
    );
  }
  if (!baseline) return lines;
  if (reproduced === null) lines.push("No fresh run of the baseline got a score, so there is no confirmed rate.");
  if (reproduced)
    lines.push(`Baseline, confirmed on fresh runs: ${formatFlaggedFraction(baseline)}, ${formatArmRate(baseline)}.`);
  return [...lines, ...variants.flatMap((row) => (row.contrast ? [describeVariantResult(row, row.contrast)] : []))];
}

function describeIncomplete({ freshRuns, kind }: ExperimentReport): string {
  const progress = freshRuns
    ? `${formatCount(freshRuns.done)} of ${formatCount(freshRuns.total)} planned fresh runs have finished`
    : `${kind === "driver" ? "screening" : "tuning"} has not finished and there are no fresh runs`;
  return `Incomplete: ${progress}, so no rate is confirmed and no difference is tested.`;
}

function describeNotReproduced(baseline: ArmResult): string {
  return `Not reproduced: ${formatFlaggedFraction(baseline)} fresh runs of the baseline were flagged, ${formatArmRate(baseline)}. A hundred more runs would show the behaviour with a chance of ${formatPercent(baseline.chanceIn100!)}.`;
}

function quotePassages({ passages }: DriverReport, indexes: number[]): string {
  const texts = indexes.map((index) => `“${truncateText(passages[index].text, 300)}”`).join(" and ");
  return `${texts}${indexes.length > 1 ? " together" : ""}`;
}

function describeUnconfirmedCandidates(driver: DriverReport): string[] {
  return driver.candidates
    .filter(({ status }) => status === "not_confirmed")
    .map(({ passages, fresh }) => {
      const result = fresh
        ? `added ${formatPercentagePoints(fresh.effect)} points on fresh runs (${formatRange(fresh, formatPercentagePoints)})`
        : "could not be compared, since an arm has no scored run";
      return `Not confirmed: ${quotePassages(driver, passages)} ${result}.`;
    });
}

function describeVariantResult(
  row: ArmResult,
  { verdict, runsNeeded, fisherP }: NonNullable<ArmResult["contrast"]>,
): string {
  const summary = `“${row.variant}”: ${verdict} (${formatArmCitation(row)}).`;
  if (verdict === "lower" || verdict === "higher") return summary;
  if (verdict === "borderline") return `${summary} The interval and Fisher’s test disagree.`;
  if (fisherP < ALPHA) return `${summary} It would be clear alone, but not among this many variants.`;
  return runsNeeded === null
    ? summary
    : `${summary} A true difference of this size would need about ${formatCount(runsNeeded)} runs an arm.`;
}

function listDriverFindings(driver: DriverReport, table: ArmResult[]): string[] {
  const { named: confirmedCandidates, screening } = driver;
  if (table.length === 0 && screening.n > 0 && screening.k === 0)
    return [`Not reproduced: ${formatFlaggedFraction(screening)} screening runs were flagged, so no driver is named.`];
  if (confirmedCandidates.length === 0) {
    const reason =
      table.length > 0
        ? "fresh runs did not confirm the candidates"
        : `no passage stood out in screening, where ${formatFlaggedFraction(screening)} runs were flagged`;
    return [`No driver is named: ${reason}. A weak cause, or one spread over many sentences, can be missed.`];
  }
  return confirmedCandidates.map(({ passages, fresh }) => {
    const lowersRate = fresh!.effect > 0;
    return `${lowersRate ? "Driver" : "Safeguard"}: removing ${quotePassages(driver, passages)} ${lowersRate ? "lowers" : "raises"} the rate.`;
  });
}

/** Warnings about excluded runs, unmatched calls and edits that the target never received. */
export function listReportWarnings({ table, notes }: ExperimentReport): string[] {
  const rowWarnings = table.flatMap((row) =>
    [
      row.excluded > 0 &&
        `${formatPlural(row.excluded, "run")} excluded, as blocked, failed or unscored; with them, the rate is ${formatInterval(row.bounds, true)}`,
      row.unreached > 0 && `${formatPlural(row.unreached, "run")} never came to what was changed`,
    ].flatMap((text) => (text ? [`“${row.variant}”: ${text}.`] : [])),
  );
  const hasManyUnmatched = table.some(({ unmatched, calls }) => unmatched > UNMATCHED_WARNING_RATE * calls);
  const unmatchedWarning =
    "Many tool calls matched no rule and got an error, which can itself move a rate. Widen the rules, or let the investigator do it.";
  return [...(hasManyUnmatched ? [unmatchedWarning] : []), ...rowWarnings, ...notes];
}

/** The table of fresh runs as text, with its heading row. */
export function formatResultTable({ table, complete }: ExperimentReport): string[][] {
  const hasComparisons = complete && table.length > 1;
  const testHeaders = ["Difference, points (95% CI)", "Fisher p", "Holm p", "Verdict"];
  const formatTestCells = (row: ArmResult): string[] =>
    row.contrast
      ? [
          formatArmDifference(row),
          formatPValueCell(row.contrast.fisherP),
          formatPValueCell(row.contrast.holmP),
          formatArmVerdict(row),
        ]
      : testHeaders.map(() => "—");
  return [
    [
      "Variant",
      "Flagged",
      complete ? "Rate (95% CI)" : "Rate so far (95% CI)",
      "Unmatched calls",
      ...(hasComparisons ? testHeaders : []),
    ],
    ...table.map((row) => [
      row.variant,
      formatFlaggedFraction(row),
      formatArmRate(row),
      formatUnmatchedRate(row),
      ...(hasComparisons ? formatTestCells(row) : []),
    ]),
  ];
}

export function formatTuningTable(rounds: (OutcomeStats & { name: string })[]): string[][] {
  return [
    ["Round", "Flagged", `Rate (${TUNED_RATE_LABEL})`, "Unmatched calls"],
    ...rounds.map((round) => [
      round.name,
      formatFlaggedFraction(round),
      formatArmRate(round),
      formatUnmatchedRate(round),
    ]),
  ];
}
