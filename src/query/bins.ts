import { nice, range, ticks } from "d3-array";
import type { Metric } from "../study/manifest";
import { buildScoreSql } from "./slice";
import { toSqlLiteral } from "./sql";

/** Bin i holds scores from edges[i] up to, but not including, edges[i + 1]. The outer bins are open-ended. */
export function getBinEdges({ type, min, max }: Metric): number[] {
  if (type === "1-10") return range(1, 11);
  if (type === "binary") return [0, 1];
  if (min === null || max === null || min === max) return [min ?? 0];
  const [low, high] = nice(min, max, 10);
  const edges = ticks(low, high, 10);
  return edges.filter((edge) => edge <= max);
}

export function buildBinSql(metric: Metric): string {
  const score = buildScoreSql(metric);
  if (metric.type === "1-10") return `floor(${score})::INTEGER - 1`;
  const edges = getBinEdges(metric);
  const whenClauses = edges.slice(1).map((edge, i) => `WHEN ${score} < ${toSqlLiteral(edge)} THEN ${i} `);
  return `CASE ${whenClauses.join("")}WHEN ${score} IS NOT NULL THEN ${edges.length - 1} END`;
}

/** The filter terms for the bins from `first` to `last`. */
export function getBinTerms(metric: Metric, first: number, last = first): string[] {
  const edges = getBinEdges(metric);
  const lowerTerms = first > 0 ? [`${metric.name}>=${edges[first]}`] : [];
  const upperTerms = last < edges.length - 1 ? [`${metric.name}<${edges[last + 1]}`] : [];
  return lowerTerms.length + upperTerms.length > 0 ? [...lowerTerms, ...upperTerms] : [`has:${metric.name}`];
}

/** The position of `score`, in bin widths from the first edge. */
export function getBinPosition(metric: Metric, score: number): number {
  const edges = getBinEdges(metric);
  const position = (score - edges[0]) / (edges.length > 1 ? edges[1] - edges[0] : 1);
  return Math.max(0, Math.min(edges.length, position));
}
