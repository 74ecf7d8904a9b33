// A slice's qualifications: those of its study, and the transcripts that its filter could not search.
import { formatSearchTerm } from "../search/search";
import type { Manifest } from "../study/manifest";
import { getScoreColumn } from "../study/columns";
import type { Qualification, ResultQualification } from "../study/qualification-kinds";
import { getStudyQualifications } from "../study/qualifications";
import type { RowSelection } from "../study/subset";
import { type Database, type Query, type QueryRow, runQuery } from "./database";
import { toPossibleMatchSql } from "./filter/compile";
import { extractSearches } from "./filter/matching";
import { hasTextTerm } from "./filter/syntax";
import { buildRowListQuery } from "./row-list";
import { type Slice, createSlice } from "./slice";
import { joinWithAnd, quoteIdentifier } from "./sql";

export interface Qualified<Value> {
  value: Value;
  qualifications: ResultQualification[];
}

/** A query whose result is shown or exported only together with the qualifications of `slice`. */
export interface SliceQuery<Value> extends Query<Value> {
  slice: Slice;
}

/**
 * Counts the rows that the filter excludes only because they were not searched. A row that another term excludes or
 * selects is not counted. Undefined when the filter has no text term.
 */
export function buildUnsearchedQuery(slice: Slice): Query<Qualification[]> | undefined {
  const { manifest, q, filter, within, where } = slice;
  if (!hasTextTerm(filter)) return undefined;
  const undecidedCondition = joinWithAnd(within, toPossibleMatchSql(filter, manifest), `(${where}) IS NOT TRUE`);
  const read = ([row]: QueryRow[]): Qualification[] => {
    const { trajectories, unreadable } = row as Record<string, number>;
    return trajectories > 0 ? [{ kind: "unsearched", trajectories, unreadable, filter: q }] : [];
  };
  return {
    sql: `SELECT count(*)::INTEGER AS trajectories, count(shard)::INTEGER AS unreadable FROM trajectories WHERE ${undecidedCondition}`,
    read,
  };
}

async function queryUnsearched(database: Database, slice: Slice): Promise<Qualification[]> {
  const query = buildUnsearchedQuery(slice);
  return query ? runQuery(database, query) : [];
}

/** The definitions of the derived metrics and factors that the generated `sql` reads. */
export function listDefinitions({ metrics, factors }: Manifest, sql: string): ResultQualification[] {
  return [...metrics, ...factors].flatMap(({ name, definition }) =>
    definition && [name, getScoreColumn(name)].some((column) => sql.includes(quoteIdentifier(column)))
      ? { kind: "definition", name, definition }
      : [],
  );
}

/** `sql` is what the result computes besides the slice's filter: a query, or only its score column. */
export async function queryQualifications(database: Database, slice: Slice, sql = ""): Promise<ResultQualification[]> {
  const { manifest, where } = slice;
  return [
    ...getStudyQualifications(manifest),
    ...(await queryUnsearched(database, slice)),
    ...listDefinitions(manifest, `${where} ${sql}`),
  ];
}

/** For a user's own SQL: the study's qualifications, and what each `matching()` call could not search. */
export async function querySqlQualifications(
  database: Database,
  manifest: Manifest,
  sql: string,
): Promise<Qualification[]> {
  const slices = extractSearches(sql).map((search) =>
    createSlice(manifest, { q: `${search.within ? `(${search.within}) ` : ""}${formatSearchTerm(search)}` }),
  );
  const unsearched = await Promise.all(slices.map((slice) => queryUnsearched(database, slice)));
  return [...getStudyQualifications(manifest), ...unsearched.flat()];
}

export async function runQualifiedQuery<Value>(
  database: Database,
  query: SliceQuery<Value>,
): Promise<Qualified<Value>> {
  const [value, qualifications] = await Promise.all([
    runQuery(database, query),
    queryQualifications(database, query.slice, query.sql),
  ]);
  return { value, qualifications };
}

/** The rows of `slice`, with what a subset or an export must record about their selection. Pass `knownRows` to skip their query. */
export async function selectRows(database: Database, slice: Slice, knownRows?: number[]): Promise<RowSelection> {
  const [rows, unsearched] = await Promise.all([
    knownRows ?? runQuery(database, buildRowListQuery(slice, undefined)),
    queryUnsearched(database, slice),
  ]);
  return { rows, filter: slice.q, manual: slice.within !== "true", unsearched };
}
