import { type Value, getJudgeColumn } from "../study/columns";
import { compareValues } from "../study/factors";
import type { Manifest, Metric } from "../study/manifest";
import type { QueryRow } from "./database";
import { formatValueTerm } from "./filter/edit";
import { requireField } from "./filter/fields";
import { parseFilter } from "./filter/parse";
import { isControlLevel } from "../study/audit-columns";
import { UNPOOLED_FACTORS } from "./pooling";
import { type Measure, type Slice, formatFlagTerm, buildFlaggedSql, hasMultipleValues } from "./slice";
import { quoteIdentifier } from "./sql";

/** Something to group by. */
export interface Dimension {
  name: string;
  sql: string;
  /** The filter term that selects one of its values. */
  term(value: Value): string;
}

export interface GroupKey {
  name: string;
  value: Value;
  term: string;
}

/** A group's keys: `by` for the requested dimensions, `stratum` for the unpooled factors. */
export interface GroupKeys {
  by: GroupKey[];
  stratum: GroupKey[];
}

export function createFieldDimension(manifest: Manifest, fieldName: string): Dimension {
  const { name, column } = requireField(manifest, fieldName.toLowerCase());
  return { name, sql: quoteIdentifier(column), term: (value) => formatValueTerm(name, value) };
}

export function createFlagDimension(measure: Measure): Dimension {
  const { name } = measure.metric;
  return {
    name,
    sql: buildFlaggedSql(measure),
    term: (value) => (value === null ? formatValueTerm(name, null) : formatFlagTerm(measure, value === true)),
  };
}

/** The columns of `factor` that vary in the study. Each metric can have a judge column of its own. */
function listVaryingColumns(manifest: Manifest, metrics: Metric[], factor: string): string[] {
  const columns = factor === "judge" ? metrics.map(({ name }) => getJudgeColumn(manifest, name)) : [factor];
  return [...new Set(columns)].filter((column) => hasMultipleValues(manifest, column));
}

/** The factors that are not pooled by default and that vary for these metrics. */
export function listVaryingFactors(manifest: Manifest, metrics: Metric[]): string[] {
  return UNPOOLED_FACTORS.filter((factor) => listVaryingColumns(manifest, metrics, factor).length > 0);
}

/** The unpooled columns that vary for `metrics`, except those already in `by`. */
export function getStratumDimensions({ manifest, stratifyBy }: Slice, metrics: Metric[], by: Dimension[]): Dimension[] {
  return stratifyBy
    .flatMap((factor) => listVaryingColumns(manifest, metrics, factor))
    .filter((name) => !by.some((dimension) => dimension.name === name))
    .map((name) => createFieldDimension(manifest, name));
}

/** `a AS g0, b AS g1, ` */
export function buildGroupSelectSql(dimensions: Dimension[]): string {
  return dimensions.map(({ sql }, i) => `${sql} AS g${i}, `).join("");
}

export function formatGroupAliases(dimensions: Dimension[]): string {
  return dimensions.map((_, i) => `g${i}, `).join("");
}

/** Reads the keys g0, g1… of each row, and sorts. Keys that are constant across `rows` are dropped from `stratum`. */
export function readGroups(
  rows: QueryRow[],
  by: Dimension[],
  stratumDimensions: Dimension[],
): (GroupKeys & { row: QueryRow })[] {
  const readKeys = (row: QueryRow): GroupKey[] =>
    [...by, ...stratumDimensions].map(({ name, term }, i) => ({
      name,
      value: row[`g${i}`] as Value,
      term: term(row[`g${i}`] as Value),
    }));
  const isVarying = stratumDimensions.map((_, i) => new Set(rows.map((row) => row[`g${by.length + i}`])).size > 1);
  return rows
    .map((row) => {
      const keys = readKeys(row);
      return { row, by: keys.slice(0, by.length), stratum: keys.slice(by.length).filter((_, i) => isVarying[i]) };
    })
    .sort((a, b) => compareKeys(a.stratum, b.stratum) || compareKeys(a.by, b.by));
}

/** Controls go last, so that the first group is a headline rate. */
export function compareKeys(a: GroupKey[], b: GroupKey[]): number {
  return a.reduce(
    (order, key, i) =>
      order || Number(isControlLevel(key)) - Number(isControlLevel(b[i])) || compareValues(key.value, b[i].value),
    0,
  );
}

/** Equal for equal values, so that it can key a map or a list. */
export function getGroupId(keys: GroupKey[]): string {
  return JSON.stringify(keys.map((key) => key.value));
}

export function getGroupTerms({ by, stratum }: GroupKeys): string[] {
  return [...by, ...stratum].map((key) => key.term);
}

/** The filter terms for the union of `groups`, with shared terms factored out. */
export function getGroupUnionTerms(groups: string[][]): string[] {
  const sharedTerms = groups[0].filter((term) => groups.every((terms) => terms.includes(term)));
  const alternatives = [
    ...new Set(groups.map((terms) => terms.filter((term) => !sharedTerms.includes(term)).join(" "))),
  ];
  if (alternatives.includes("")) return sharedTerms;
  const name = /^[^:\s]+:/.exec(alternatives[0])?.[0] ?? "";
  const isList =
    name !== "-has:" &&
    alternatives.every((alternative) => alternative.startsWith(name) && parseFilter(alternative).type === "values");
  return [
    ...sharedTerms,
    isList
      ? name + alternatives.map((alternative) => alternative.slice(name.length)).join(",")
      : `(${alternatives.join(" or ")})`,
  ];
}
