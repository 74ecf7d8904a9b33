// The health findings as notices, each with the number of runs by which it could move the overview's first chart.
import type { Database } from "../../query/database";
import { toFilterSql } from "../../query/filter/compile";
import { parseFilter } from "../../query/filter/parse";
import { buildCountIfSql } from "../../query/sql";
import { listScoringMeasures } from "../../view-state/view-queries";
import type { ViewState } from "../../view-state/view-state";
import type { HealthFinding } from "./health-check";
import { filterResultsWithFindings, runScoreChecks } from "./health";
import type { StudyNotice } from "./notices";

/** `listManifestNotices` and `listStatusNotices` report these sooner. */
const DUPLICATE_CHECK_IDS = ["damaged-logs", "failed-runs"];
/** Keeps the SQL short. Findings list their largest items first. */
const MAX_COUNTED_ITEMS = 100;

/** The condition for the runs in `finding`, without those that concern only a metric that is not in focus. */
function buildAffectedSql({ slice, focus }: ViewState, { items }: HealthFinding): string {
  const conditions = items
    .filter(({ terms, metricName }) => terms && (!focus || !metricName || metricName === focus.metric.name))
    .slice(0, MAX_COUNTED_ITEMS)
    .map(({ terms }) => `(${toFilterSql(parseFilter(terms!.join(" ")), slice.manifest)})`);
  return conditions.join(" OR ") || "false";
}

/** Without a focus the first chart has every metric, so a finding about some of them counts in proportion. */
function getMetricShare({ focus, measures }: ViewState, { items }: HealthFinding): number {
  const metricNames = new Set(items.map(({ metricName }) => metricName));
  return focus || metricNames.has(undefined) ? 1 : metricNames.size / measures.length;
}

export async function listFindingNotices(database: Database, overview: ViewState): Promise<StudyNotice[]> {
  const view = overview.focus ? overview : { ...overview, measures: listScoringMeasures(overview) };
  // `listJudgeNotices` reports the column `judge`, but not the judge columns of single metrics.
  const isDuplicate = (id: string, { items }: HealthFinding): boolean =>
    DUPLICATE_CHECK_IDS.includes(id) ||
    (id === "several-judges" && items.every(({ terms }) => terms![0].startsWith("judge:")));
  const results = filterResultsWithFindings(await runScoreChecks(database, view)).filter(
    ({ id, finding }) => !isDuplicate(id, finding),
  );
  if (results.length === 0) return [];
  const counts = results.map(
    ({ finding }, i) => `${buildCountIfSql(buildAffectedSql(view, finding))}::INTEGER AS n${i}`,
  );
  const [row] = await database.query(`SELECT ${counts.join(", ")} FROM trajectories WHERE ${view.slice.where}`);
  return results.map(({ id, why, finding }, i) => ({
    level: id === "several-judges" && !view.slice.stratifyBy.includes("judge") ? "critical" : finding.level,
    title: finding.title,
    details: [why],
    links: [{ text: "Details", view: "health" }],
    affectedRunCount: (row[`n${i}`] as number) * getMetricShare(view, finding),
  }));
}
