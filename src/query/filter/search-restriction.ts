// In a large study, a search reads only the transcripts that the filter's other terms select.
import { findFactor } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import { type Filter, getConjuncts, hasTextTerm, listFilterTerms } from "./syntax";
import { listFilterTags } from "./tag-terms";

/**
 * A smaller study is searched whole in about a second. That needs no engine, is reused when the other terms change,
 * and gives the counts of unselected facet values.
 */
const MIN_SHARD_COUNT = 200;

/** Sets `within` on the text terms of `filter`, which was parsed from `source`. */
export function restrictSearches(manifest: Manifest, filter: Filter, source: string): void {
  if ((findFactor(manifest, "shard")?.distinct ?? 0) < MIN_SHARD_COUNT) return;
  // A search's results are cached by the text of `within`, and a tag's members can change.
  const otherTerms = getConjuncts(filter).filter(
    (part) => !hasTextTerm(part) && listFilterTags(manifest, part).length === 0,
  );
  const within = otherTerms.map(({ start, end }) => source.slice(start, end)).join(" ");
  for (const term of listFilterTerms(filter)) if (term.type === "text" && within) term.within = within;
}

export function hasRestrictedSearch(filter: Filter): boolean {
  return listFilterTerms(filter).some((term) => term.type === "text" && term.within !== undefined);
}
