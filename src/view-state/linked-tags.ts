// The URL parameter `tagged` carries the tags that a shared view depends on: a JSON object from name to id prefixes.
import { parseFilter } from "../query/filter/parse";
import { ANY_TAG, type TagIndex, listFilterTags } from "../query/filter/tag-terms";
import { decodeIdPrefixSet, encodeIdPrefixSet, findRowsByIdPrefix } from "../query/id-prefix-set";
import type { Manifest } from "../study/manifest";
import type { RouteParams } from "./route";

/** The tags that the view at `params` reads. Any parameter may hold a filter. */
export function listRouteTags(manifest: Manifest, params: RouteParams): string[] {
  if (params.tab === "tags") return [ANY_TAG];
  return Object.values(params).flatMap((value) => {
    try {
      return listFilterTags(manifest, parseFilter(value));
    } catch {
      return [];
    }
  });
}

/** Only the tags in `names`, so that a link reveals no others. `ids` is the study's whole id column. */
export function encodeLinkedTags(tagIndex: TagIndex, names: string[], ids: readonly string[]): string {
  const entries = [...tagIndex]
    .filter(([name]) => names.includes(ANY_TAG) || names.includes(name))
    .map(([name, taggedIds]) => {
      const taggedIdSet = new Set(taggedIds);
      const rows = [...ids.keys().filter((row) => taggedIdSet.has(ids[row]))];
      return [name, encodeIdPrefixSet(rows, ids)];
    });
  return JSON.stringify(Object.fromEntries(entries));
}

export function decodeLinkedTags(text: string, ids: readonly string[]): TagIndex {
  try {
    return new Map(
      Object.entries<string>(JSON.parse(text)).map(([name, prefixes]) => [
        name,
        findRowsByIdPrefix(decodeIdPrefixSet(prefixes), ids).rows.map((row) => ids[row]),
      ]),
    );
  } catch (cause) {
    throw new Error("The link's list of tags is damaged. It may have been truncated when it was sent.", { cause });
  }
}
