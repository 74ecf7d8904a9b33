// In SQL, a tag term is a table of ids: tagged('roleplay'). Tags are not part of a study, so the page replaces the call
// just before the query runs.
import type { Manifest } from "../../study/manifest";
import { replaceInSqlCode, toSqlLiteral } from "../sql";
import { findField } from "./fields";
import { type Filter, type FilterTerm, listFilterTerms } from "./syntax";

/** The ids of the trajectories that have each tag. */
export type TagIndex = ReadonlyMap<string, readonly string[]>;

export const ANY_TAG = "*";
export const TAGS_UNAVAILABLE_MESSAGE =
  "Tags are stored in the browser and not in the study, so the command line and a set-up cannot read them. Export the tagged set from the page instead.";

const TAG_FIELD_NAMES = ["tag", "review_tag"];
const TAGGED_CALL_PATTERN = /\btagged\s*\(\s*'((?:[^']|'')*)'\s*\)/;

/** Case, spacing and invisible characters do not distinguish two tags. */
export function normalizeTagName(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/[\p{Cs}\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069]/gu, "")
    .replace(/ +/g, " ")
    .trim();
}

/** A study's own column takes precedence over the tags. */
export function isTagField(manifest: Manifest, name: string): boolean {
  return TAG_FIELD_NAMES.includes(name.toLowerCase()) && !findField(manifest, name.toLowerCase());
}

export function getTagFieldName(manifest: Manifest): string {
  return isTagField(manifest, "tag") ? "tag" : "review_tag";
}

/** The tags that `term` names. `has:tag` gives `ANY_TAG`. */
function listTermTags(manifest: Manifest, term: FilterTerm): string[] {
  if (term.type === "text") return [];
  const tokens = term.type === "values" ? term.values : [term.value];
  if (term.name.text === "has") return tokens.some(({ text }) => isTagField(manifest, text)) ? [ANY_TAG] : [];
  return isTagField(manifest, term.name.text) ? tokens.map(({ text }) => normalizeTagName(text)) : [];
}

export function listFilterTags(manifest: Manifest, filter: Filter): string[] {
  return listFilterTerms(filter).flatMap((term) => listTermTags(manifest, term));
}

export function buildTaggedSql(name: string): string {
  return `id IN tagged(${toSqlLiteral(normalizeTagName(name))})`;
}

export function hasTagCall(sql: string): boolean {
  return /tagged/i.test(sql) && resolveTagCalls(sql, new Map()) !== sql;
}

export function resolveTagCalls(sql: string, tagIndex: TagIndex): string {
  return replaceInSqlCode(sql, TAGGED_CALL_PATTERN, (quoted) => {
    const name = normalizeTagName(quoted.replaceAll("''", "'"));
    const ids = name === ANY_TAG ? [...new Set([...tagIndex.values()].flat())] : (tagIndex.get(name) ?? []);
    return `(SELECT unnest([${ids.map(toSqlLiteral).join(", ")}]::VARCHAR[]))`;
  });
}
