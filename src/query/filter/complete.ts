import { SEARCH_SCOPES } from "../../search/search";
import type { Manifest } from "../../study/manifest";
import { quoteFilterValue } from "./edit";
import { listFieldNames, findField } from "./fields";
import type { SourceRange } from "./syntax";
import { getTagFieldName, isTagField } from "./tag-terms";

const MAX_COMPLETIONS = 12;

/** `text` replaces the source range from `start` to `end`. */
export interface FilterCompletion extends SourceRange {
  text: string;
  hint: string;
}

/** Completions at `caret`: field names, or the values of the preceding field. */
export function listFilterCompletions(
  source: string,
  caret: number,
  manifest: Manifest,
  tagNames: string[] = [],
): FilterCompletion[] {
  const tagFieldNames = tagNames.length > 0 ? [getTagFieldName(manifest)] : [];
  const textBeforeCaret = source.slice(Math.max(0, caret - 500), caret);
  const end = caret + /^[^\s,()]*/.exec(source.slice(caret))![0].length;
  const rankCompletions = (prefix: string, options: [text: string, hint: string][]): FilterCompletion[] => {
    const searchText = prefix.replace(/^"/, "").toLowerCase();
    const getMatchIndex = (text: string): number => text.toLowerCase().indexOf(searchText);
    return options
      .filter(([text]) => getMatchIndex(text) >= 0 && text !== prefix)
      .sort(([a], [b]) => Math.sign(getMatchIndex(a)) - Math.sign(getMatchIndex(b)))
      .slice(0, MAX_COMPLETIONS)
      .map(([text, hint]) => ({ text, hint, start: caret - prefix.length, end }));
  };

  const valueMatch = /(?:^|[\s(-])([\p{L}\p{N}_]+):(?:(?:"[^"]*"|[^\s,()"]+),)*("[^"]*|[^\s,()"]*)$/u.exec(
    textBeforeCaret,
  );
  if (valueMatch) {
    const name = valueMatch[1].toLowerCase();
    const values =
      name === "has"
        ? [...listFieldNames(manifest), ...tagFieldNames]
        : isTagField(manifest, name)
          ? tagNames
          : (findField(manifest, name)?.values ?? []);
    return rankCompletions(
      valueMatch[2],
      values.map((option) => [quoteFilterValue(String(option)), name]),
    );
  }
  const nameMatch = /(?:^|[\s(])-?([\p{L}\p{N}_]*)$/u.exec(textBeforeCaret);
  if (!nameMatch || textBeforeCaret.split('"').length % 2 === 0) return [];
  const factors = manifest.factors.filter(({ facet, name }) => facet || (nameMatch[1] && name !== "shard"));
  return rankCompletions(nameMatch[1], [
    ...factors.map(({ name }): [string, string] => [`${name}:`, "factor"]),
    ...manifest.metrics.map(({ name, type, threshold }): [string, string] => [
      type === "category" ? `${name}:` : `${name}>=${threshold ?? ""}`,
      "metric",
    ]),
    ...tagFieldNames.map((name): [string, string] => [`${name}:`, "your tags"]),
    ["has:", "is present"],
    ...SEARCH_SCOPES.filter((scope) => scope !== "text").map((scope): [string, string] => [`${scope}:`, "search"]),
  ]);
}
