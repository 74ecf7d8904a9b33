// In SQL, a text term is a table of ids: matching('reasoning:"a test"'). DuckDB holds no transcripts, so the search
// runs first and its result replaces the call. The unresolved SQL still identifies the result, and can be rerun.
import type { SearchResults } from "../../search/search-results";
import { type Search, formatSearchTerm, getSearchKey } from "../../search/search";
import { toSqlLiteral, replaceInSqlCode } from "../sql";
import { parseFilter } from "./parse";
import { hasTextTerm } from "./syntax";

const MATCHING_CALL_PATTERN = /\b(not_)?matching\s*\(\s*'((?:[^']|'')*)'\s*(?:,\s*'((?:[^']|'')*)'\s*)?\)/;

/** The SQL condition for rows with a hit. With `includeUnsearched`, unsearched rows match too. */
export function buildMatchingSql(search: Search, includeUnsearched: boolean): string {
  const term = [formatSearchTerm(search), ...(search.within ? [search.within] : [])].map(toSqlLiteral).join(", ");
  return includeUnsearched ? `id NOT IN not_matching(${term})` : `id IN matching(${term})`;
}

/** NULL for a row that was not searched. Redacted reasoning cannot be searched either. */
export function buildThreeValuedMatchingSql(search: Search): string {
  const isRedacted = search.scope === "reasoning" ? " OR reasoning_kind = 'redacted'" : "";
  return `CASE WHEN ${buildMatchingSql(search, false)} THEN true WHEN ${buildMatchingSql(search, true)}${isRedacted} THEN NULL ELSE false END`;
}

export function extractSearches(sql: string): Search[] {
  const searches = new Map<string, Search>();
  replaceCalls(sql, (search) => (searches.set(getSearchKey(search), search), ""));
  return [...searches.values()];
}

/** Replaces each `matching()` call with a subquery. `resultsByKey` is keyed by `getSearchKey`. */
export function resolveSearches(sql: string, resultsByKey: Map<string, SearchResults>): string {
  return replaceCalls(sql, (search, isHit) => {
    const bits = resultsByKey.get(getSearchKey(search))!.getBitString(isHit);
    return `(SELECT id FROM main.trajectories WHERE get_bit('${bits}0'::BIT, rowid::INTEGER) = 1)`;
  });
}

function replaceCalls(sql: string, replace: (search: Search, isHit: boolean) => string): string {
  if (!/matching/i.test(sql)) return sql;
  return replaceInSqlCode(sql, MATCHING_CALL_PATTERN, (negationPrefix, quoted, quotedFilter) => {
    const text = quoted.replaceAll("''", "'");
    const term = parseFilter(text);
    const within = quotedFilter?.replaceAll("''", "'");
    if (within && hasTextTerm(parseFilter(within)))
      throw new Error(`The second argument of matching() cannot have a text term, but is '${within}'.`);
    if (term.type === "text") return replace({ ...term, within }, !negationPrefix);
    throw new Error(`matching() takes one text term, such as '"a phrase"' or 'tool:/rm -rf/', and not '${text}'.`);
  });
}
