// What `publish --withhold` tells the author.
import type { WithheldAddition } from "../../../publish/run-closure";
import type { Withholding, WithholdingReport } from "../../../publish/withhold";
import { formatPlural, truncateText, formatTrajectoryCount } from "../../../util/format";

const MAX_LISTED_ITEMS = 20;

const RELATIONS: Record<WithheldAddition["relation"], string> = {
  identical_seed: "has the same seed as",
  similar_seed: "has nearly the same seed as",
  quotes_seed: "quotes the seed of",
};

export function formatWithholding({ reports, selection: { additions, sharedPassages } }: Withholding): string[] {
  return [
    ...formatList(
      "Also withheld, although no filter matches them:",
      additions.map(({ label, relation, sourceLabel }) => `${label} ${RELATIONS[relation]} ${sourceLabel}`),
    ),
    ...reports.flatMap(formatReport),
    ...formatList(
      "These are published, and share a passage with a withheld seed:",
      sharedPassages.map(({ label, sourceLabel, wordCount }) => `${label}: ${wordCount} words of ${sourceLabel}`),
    ),
  ];
}

/** Returns no lines for no items. */
export function formatList(heading: string, items: string[]): string[] {
  return items.length === 0 ? [] : [heading, ...truncateList(items).map((item) => `  ${item}`)];
}

function formatReport(report: WithholdingReport): string[] {
  const { title, scenarioCount, trajectoryCount, omittedColumnCount, renamedMetricCount } = report;
  const amount =
    scenarioCount > 0
      ? `${formatPlural(scenarioCount, "scenario")} (${formatTrajectoryCount(trajectoryCount)})`
      : formatTrajectoryCount(trajectoryCount);
  const lines = [`${title}: withheld ${amount}. Their scores and counts are published, with these values:`];
  for (const [name, values] of [...report.publishedValues, ["metrics", report.metricNames] as const]) {
    const texts = values.map((value) => truncateText(String(value), 100));
    if (texts.length > 0) lines.push(`  ${name}: ${truncateList(texts).join(", ")}`);
  }
  if (omittedColumnCount > 0) {
    lines.push(
      `Omitted ${formatPlural(omittedColumnCount, "column")} that only withheld runs have. To keep one, list it under "factors" in the set-up.`,
    );
  }
  if (report.erasedColumns.length > 0) {
    lines.push(
      `Erased values of withheld runs from these columns: ${report.erasedColumns.join(", ")}. Rates that filter or group ` +
        'by them can change, and the published study has a caveat. To keep a column, list it under "factors" in the set-up.',
    );
  }
  if (renamedMetricCount > 0) {
    lines.push(
      `Renamed ${formatPlural(renamedMetricCount, "metric")} that only withheld runs have. To keep a name, list it under "metrics" in the set-up.`,
    );
  }
  if (report.hasTextSearch)
    lines.push(
      "A claim or saved view searches text. Readers will see withheld runs as unsearched, so its counts can differ.",
    );
  return lines;
}

function truncateList(items: string[]): string[] {
  const omittedCount = items.length - MAX_LISTED_ITEMS;
  return omittedCount > 0
    ? [...items.slice(0, MAX_LISTED_ITEMS), `and ${omittedCount} more (--json lists all)`]
    : items;
}
