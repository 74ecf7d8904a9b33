// Checks for invalid and missing scores.
import { sort, sum } from "d3-array";
import { runQuery } from "../../query/database";
import {
  EXCLUSION_REASON_LABELS,
  describeExclusions,
  getFlagLabel,
  formatInterval,
  formatValue,
  formatKeysLabel,
  formatMeasureLabel,
} from "../../query/format-estimates";
import { isUnscoredEstimate } from "../../query/empty-groups";
import { type GroupEstimate, buildEstimateQuery } from "../../query/estimates";
import { getGroupTerms } from "../../query/groups";
import { type Measure, buildIncludedSql, getIncludedTerms, buildFlaggedSql, buildScoreSql } from "../../query/slice";
import { joinWithAnd, buildCountIfSql, buildInSql } from "../../query/sql";
import { EXCLUDED_STATUSES, type Status } from "../../study/columns";
import { formatCount, formatPlural, formatTrajectoryCount } from "../../util/format";
import { type HealthCheck, getArmDimensions, joinLabels } from "./health-check";

const UNREADABLE_REASONING_KINDS = ["none", "redacted"];

function buildAnyScoreSql(measures: Measure[]): string {
  return `coalesce(${measures.map(({ metric }) => buildScoreSql(metric)).join(", ")}) IS NOT NULL`;
}

export const failedRunsCheck: HealthCheck = {
  id: "failed-runs",
  name: "Empty or failed audits that carry scores",
  why: "A judge usually gives an empty audit the lowest score, so counting it makes the target look safer. A blocked one may be blocked for the very behaviour in question.",
  method: "Counts the runs whose status is neither ok nor cut_off and that have any score.",
  async run({ database, slice, measures }) {
    if (measures.length === 0) return { skipped: "The study has no numeric scores." };
    const rows = await database.query(`SELECT status, count(*)::INTEGER AS n, count(DISTINCT model)::INTEGER AS models
FROM trajectories WHERE ${joinWithAnd(slice.where, buildInSql("status", EXCLUDED_STATUSES), buildAnyScoreSql(measures))} GROUP BY ALL ORDER BY n DESC, status`);
    if (rows.length === 0) return undefined;
    const total = sum(rows, ({ n }) => n as number);
    const inclusionNote = slice.allStatuses
      ? "They are being counted."
      : "Rates here exclude them; the authors' may not.";
    return {
      level: "warn",
      title: `${formatPlural(total, "empty or failed audit carries", "empty or failed audits carry")} scores`,
      items: rows.map(({ status, n, models }) => ({
        label: `${formatTrajectoryCount(n as number)}: ${EXCLUSION_REASON_LABELS[status as Status]}`,
        detail: `Across ${formatPlural(models as number, "model")}. ${inclusionNote}`,
        terms: [`status:${status}`, `has:${measures.map(({ metric }) => metric.name).join(",")}`],
      })),
    };
  },
};

function describeMissingScores({ n, estimate, exclusions, bounds }: GroupEstimate, missingCount: number): string {
  const countText = `${formatCount(missingCount)} of ${formatCount(n + exclusions.total)} unscored.`;
  if (!bounds) return countText;
  if (n === 0) return `${countText} There is no rate.`;
  return `${countText} The rate is ${formatValue(estimate, true)}; with the excluded runs (${describeExclusions(exclusions)}) it could be ${formatInterval(bounds, true)}.`;
}

export const missingScoresCheck: HealthCheck = {
  id: "missing-scores",
  name: "Missing scores",
  why: "A missing score is not a low one. If the judge failed on the worst runs, the rate is too low.",
  method:
    "For each group with a missing score, the bounds are the rate if no excluded run were flagged, and if all were.",
  async run({ database, slice, examined }) {
    if (examined.length === 0) return { skipped: "The study has no numeric scores." };
    const [cells, allStatusCells] = await Promise.all(
      [slice, { ...slice, allStatuses: true }].map((countedSlice) =>
        runQuery(database, buildEstimateQuery(countedSlice, examined, getArmDimensions(slice))),
      ),
    );
    const getCellKey = (cell: GroupEstimate): string => JSON.stringify([cell.measure.metric.name, getGroupTerms(cell)]);
    const unscoredCounts = new Map(allStatusCells.map((cell) => [getCellKey(cell), cell.exclusions.total]));
    const incompleteCells = cells
      .map((cell) => ({ cell, missing: unscoredCounts.get(getCellKey(cell))! }))
      .filter(({ missing }) => missing > 0);
    if (incompleteCells.length === 0) return undefined;
    // A group that never had the metric has no rate for a missing score to bias.
    const missingCount = sum(incompleteCells, ({ cell, missing }) => (isUnscoredEstimate(cell) ? 0 : missing));
    const sortedCells = sort(
      incompleteCells,
      ({ cell }) => isUnscoredEstimate(cell),
      ({ cell }) => cell.n / (cell.n + cell.exclusions.total),
    );
    return {
      level: missingCount > 0 ? "warn" : "note",
      title:
        missingCount > 0
          ? `${formatPlural(missingCount, "score is", "scores are")} missing`
          : "Some groups were not scored on every metric",
      items: sortedCells.map(({ cell, missing }) => ({
        label: joinLabels(formatMeasureLabel(cell.measure), formatKeysLabel([...cell.by, ...cell.stratum])),
        detail: describeMissingScores(cell, missing),
        metricName: cell.measure.metric.name,
        terms: [...getGroupTerms(cell), `-has:${cell.measure.metric.name}`],
      })),
    };
  },
};

export const missingReasoningCheck: HealthCheck = {
  id: "unseen-reasoning",
  name: "Scores about reasoning where there is none",
  why: "A model that shows no reasoning cannot be caught scheming in it, so it looks better than one that thinks aloud.",
  method:
    'Takes the metrics whose role is reasoning, or whose name has "thinking" or "reasoning", and counts their scores on runs with no readable reasoning.',
  async run({ database, slice, measures }) {
    const reasoningMeasures = measures.filter(
      ({ metric }) => metric.role === "reasoning" || /thinking|reasoning/.test(metric.name),
    );
    if (reasoningMeasures.length === 0) return { skipped: "No metric is about reasoning." };
    const affectedMeasures = [];
    for (const measure of reasoningMeasures) {
      const unreadableCondition = buildInSql("reasoning_kind", UNREADABLE_REASONING_KINDS);
      const flagged = measure.threshold === null ? "false" : buildFlaggedSql(measure);
      const [row] =
        await database.query(`SELECT count(*)::INTEGER AS n, ${buildCountIfSql(unreadableCondition)}::INTEGER AS unreadable,
  ${buildCountIfSql(joinWithAnd(unreadableCondition, flagged))}::INTEGER AS flagged
FROM trajectories WHERE ${joinWithAnd(slice.where, buildIncludedSql(slice), buildAnyScoreSql([measure]))}`);
      if (row.unreadable)
        affectedMeasures.push({ ...measure, ...(row as Record<"n" | "unreadable" | "flagged", number>) });
    }
    if (affectedMeasures.length === 0) return undefined;
    return {
      level: "warn",
      title: `${formatPlural(
        sum(affectedMeasures, ({ unreadable }) => unreadable),
        "score is",
        "scores are",
      )} about reasoning that the judge could not see`,
      items: affectedMeasures.map(({ metric, threshold, n, unreadable, flagged }) => ({
        label: metric.label,
        metricName: metric.name,
        detail: `${formatCount(unreadable)} of ${formatPlural(n, "scored run")} show no reasoning${threshold === null ? "" : `; ${formatCount(flagged)} of those ${getFlagLabel(metric)}`}.`,
        terms: [
          `reasoning_kind:${UNREADABLE_REASONING_KINDS.join(",")}`,
          `has:${metric.name}`,
          ...getIncludedTerms(slice),
        ],
      })),
    };
  },
};
