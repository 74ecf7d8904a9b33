import {
  type Comparison,
  listComparisonWarnings,
  listPooledFactors,
  formatStratumLabel,
} from "../../../analysis/comparison/comparison";
import { describeMultiplicity } from "../../../analysis/comparison/all-metrics";
import { buildScoredSql } from "../../../analysis/comparison/protocol";
import { formatMeasureLabel, formatValueLabel } from "../../../query/format-estimates";
import { buildFlaggedSql, buildScoreSql } from "../../../query/slice";
import { buildCountIfSql } from "../../../query/sql";
import { createFigureQuery } from "../../components/analysis/figure-query";
import type { QualifiedQueryResource } from "../../services/database/qualified-query.svelte";
import type { SelectedSide } from "./sides";

export const SIDE_COLOURS = ["var(--series-0)", "var(--series-1)"];

/** Appends the full filter when `label` omits the page's filter, so that the caption is self-contained. */
export function describeSide({ label, q, pick }: SelectedSide): string {
  const details = [pick && "manual selection", !label.endsWith(q) && `in full: ${q}`].filter(Boolean);
  return details.length > 0 ? `${label} [${details.join("; ")}]` : label;
}

/** Includes every warning, because an exported chart has only its caption. */
export function formatComparisonCaption(sides: SelectedSide[], comparison: Comparison): string {
  const judges = [...new Set(comparison.sides.flatMap(({ protocol }) => protocol.judge))].map(formatValueLabel);
  const pooledFactors = listPooledFactors(comparison);
  return [
    `${formatMeasureLabel(sides[0].measure)}.`,
    ...sides.map((side, i) => `${side.name}: ${describeSide(side)}, n = ${comparison.sides[i].cell?.n ?? 0}.`),
    formatStratumLabel(comparison) && `Only: ${formatStratumLabel(comparison)}.`,
    judges.length > 0 && `Judge: ${judges.join(", ")}.`,
    sides[0].slice.allStatuses && "Failed runs are included.",
    pooledFactors.length > 0 && `Pooled across ${pooledFactors.join(", ")}.`,
    describeMultiplicity(comparison),
    ...listComparisonWarnings(comparison),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Builds ChartFigure's `query`. Its SQL aggregates by scenario, for the sides in the open study only. */
export function toComparisonQueryState(
  sides: SelectedSide[],
  comparison: Comparison,
): QualifiedQueryResource<unknown[]> {
  const selectStatements = comparison.sides.flatMap(({ slice, measure }, i) => {
    const aggregateSql =
      measure.threshold === null
        ? `avg(${buildScoreSql(measure.metric)}) AS mean`
        : `${buildCountIfSql(buildFlaggedSql(measure))} AS k`;
    const select = `SELECT '${sides[i].name}' AS side, scenario, ${aggregateSql}, count(*) AS n\nFROM trajectories WHERE ${buildScoredSql(slice, measure)} GROUP BY ALL`;
    return sides[i].session === sides[0].session ? select : [];
  });
  return createFigureQuery(
    sides,
    comparison.qualifications,
    `${selectStatements.join("\nUNION ALL\n")}\nORDER BY scenario, side`,
  );
}
