import {
  INCLUDED_STATUSES,
  EXCLUDED_STATUSES,
  type Status,
  findFactor,
  findMetric,
  getScoreColumn,
} from "../study/columns";
import { formatSuggestion } from "../util/errors";
import type { Manifest, Metric } from "../study/manifest";
import { checkThreshold } from "../study/apply-config";
import { toFilterSql } from "./filter/compile";
import { parseFilter } from "./filter/parse";
import { restrictSearches } from "./filter/search-restriction";
import type { Filter } from "./filter/syntax";
import { type IdPrefixSet, buildIdPrefixSql } from "./id-prefix-set";
import { getUnpooledFactors } from "./pooling";
import { joinWithAnd, quoteIdentifier, buildInSql, toSqlLiteral } from "./sql";

/** A set of trajectories, and the rules by which it is counted. */
export interface Slice {
  manifest: Manifest;
  /** The source text of `filter`. */
  q: string;
  filter: Filter;
  /** The SQL condition for the manual selection that `filter` applies within. */
  within: string;
  /** The whole condition, as SQL. */
  where: string;
  warnings: string[];
  allStatuses: boolean;
  /** The factors that every chart splits on. */
  stratifyBy: string[];
}

export interface SliceOptions {
  q?: string;
  pick?: IdPrefixSet;
  allStatuses?: boolean;
  /** The result of `getUnpooledFactors`. */
  stratifyBy?: string[];
}

export function createSlice(manifest: Manifest, options: SliceOptions = {}): Slice {
  const { q = "", pick, allStatuses = false, stratifyBy = getUnpooledFactors() } = options;
  const filter = parseFilter(q);
  restrictSearches(manifest, filter, q);
  const warnings: string[] = [];
  const within = pick ? buildIdPrefixSql(pick) : "true";
  const where = joinWithAnd(
    within,
    toFilterSql(filter, manifest, (text) => warnings.push(text)),
  );
  return { manifest, q, filter, within, where, warnings, allStatuses, stratifyBy };
}

export function hasMultipleValues(manifest: Manifest, factor: string): boolean {
  return (findFactor(manifest, factor)?.distinct ?? 0) > 1;
}

/** The SQL condition for the statuses that estimates include. */
export function buildIncludedSql(slice: Slice): string {
  return slice.allStatuses ? "true" : buildInSql("status", INCLUDED_STATUSES);
}

/** The statuses that occur in the study and that `slice` excludes. */
export function listExcludedStatuses({ manifest, allStatuses }: Slice): Status[] {
  const presentStatuses = findFactor(manifest, "status")?.values ?? EXCLUDED_STATUSES;
  return allStatuses ? [] : EXCLUDED_STATUSES.filter((status) => presentStatuses.includes(status));
}

/** `buildIncludedSql` in the filter language, for links. Empty if no status is excluded. */
export function getIncludedTerms(slice: Slice): string[] {
  return listExcludedStatuses(slice).length > 0 ? [`status:${INCLUDED_STATUSES.join(",")}`] : [];
}

/** A metric as a rate at or above its threshold, or as a mean when that is null. */
export interface Measure {
  metric: Metric;
  threshold: number | null;
}

export function buildScoreSql(metric: Metric): string {
  return quoteIdentifier(getScoreColumn(metric.name));
}

export function buildFlaggedSql({ metric, threshold }: Measure): string {
  return `${buildScoreSql(metric)} >= ${toSqlLiteral(threshold)}`;
}

export function formatFlagTerm({ metric, threshold }: Measure, flagged = true): string {
  return `${metric.name}${flagged ? ">=" : "<"}${threshold}`;
}

export function requireMetric(manifest: Manifest, name: string): Metric {
  const metric = findMetric(manifest, name.toLowerCase().replace(/^score_/, ""));
  const names = manifest.metrics.map((candidate) => candidate.name);
  if (!metric) throw new Error(`The study has no metric "${name}".${formatSuggestion(name, names)}`);
  if (metric.type === "category")
    throw new Error(`${name} is a category, so it has no rate or mean. Group by it instead.`);
  return metric;
}

/** Resolves the measure that command options or a claim specify. Throws on an invalid metric or threshold. */
export function requireMeasure(
  manifest: Manifest,
  request: { metric: string; threshold?: number; mean?: unknown },
): Measure {
  const metric = requireMetric(manifest, request.metric);
  const threshold =
    request.mean === undefined || request.mean === false ? (request.threshold ?? metric.threshold) : null;
  checkThreshold(metric, threshold);
  return { metric, threshold };
}
