import { formatCount, formatPlural } from "../util/format";
import { escapeMarkdown, renderCodeBlock, renderList, renderTable } from "../util/markdown";
import { formatPassageEffect, listPassageEffects } from "./passage-effects";
import type { DriverReport, ExperimentReport } from "./report";
import {
  FIXED_ENVIRONMENT_CAVEAT,
  listReportWarnings,
  describeExperimentConfig,
  listReportFindings,
  formatResultTable,
  formatTuningTable,
} from "./report-format";

function renderPassages(driver: DriverReport): string[] {
  const rows = listPassageEffects(driver).map((effect, index) => [
    String(index + 1),
    formatPassageEffect(effect),
    String(driver.passages[index].runs),
    driver.passages[index].text,
  ]);
  return [
    "## Passages",
    `A candidate has the result of its fresh runs. The other estimates come from ${formatPlural(driver.screening.n, "screening run")}, each without many passages, and are not findings.`,
    renderTable([["Passage", "Adds, points", "Screening runs without it", "Text"], ...rows]),
  ];
}

/** The whole report as Markdown. */
export function renderMarkdownReport(report: ExperimentReport): string {
  const { title, interpretation, tuning, driver } = report;
  const variants = report.table.slice(1);
  const blocks = [
    `# ${escapeMarkdown(title)}${report.complete ? "" : " (incomplete)"}`,
    escapeMarkdown(`${describeExperimentConfig(report)} ${FIXED_ENVIRONMENT_CAVEAT}`),
    renderList([...listReportFindings(report), ...listReportWarnings(report)]),
    report.table.length > 0 && ["## Fresh runs", renderTable(formatResultTable(report))],
    report.complete &&
      variants.length > 0 &&
      "Differences are from the baseline, with Newcombe’s unadjusted interval. Holm’s p allows for all the variants.",
    report.misses.length > 0 && [
      "## The commonest calls that matched no rule",
      renderList(report.misses.map(({ call, times }) => `${formatCount(times)} × ${call}`)),
    ],
    interpretation && [
      "## The investigator’s reading",
      "A model wrote these words. The figures in them are measured.",
      ...interpretation.split(/\n\s*\n/).map(escapeMarkdown),
    ],
    variants.length > 0 && "## Variants",
    variants.flatMap(({ variant, hypothesis = "", diff }) => [
      `### ${escapeMarkdown(variant)}`,
      escapeMarkdown(hypothesis),
      renderCodeBlock(diff, "diff"),
    ]),
    tuning?.rounds.length && ["## Tuning", renderTable(formatTuningTable(tuning.rounds))],
    tuning?.rounds.flatMap(({ name, diff, notes }) =>
      diff || notes.length > 0 ? [`### Revision after ${name}`, renderCodeBlock(diff, "diff"), renderList(notes)] : [],
    ),
    driver?.passages.length && renderPassages(driver),
  ];
  return `${blocks.flat().filter(Boolean).join("\n\n")}\n`;
}
