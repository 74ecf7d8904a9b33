import { quoteFilterString } from "../../search/search";
import type { Value } from "../../study/columns";
import { parseFilter } from "./parse";
import { type Filter, type ValuesTerm, getConjuncts } from "./syntax";

export function quoteFilterValue(text: string): string {
  return /^[^\s,()"“]+$/.test(text) ? text : quoteFilterString(text);
}

export function formatValueTerm(name: string, value: Value): string {
  return value === null ? `-has:${name}` : `${name}:${quoteFilterValue(String(value))}`;
}

/** Appends `terms` to `source` as conjuncts, skipping duplicates. */
export function addTerms(source: string, terms: string[]): string {
  const filter = parseFilter(source);
  const existingTerms = getConjuncts(filter).map((part) => source.slice(part.start, part.end));
  const newTerms = [...new Set(terms)].filter((term) => !existingTerms.includes(term));
  if (newTerms.length === 0) return source;
  return [filter.type === "or" ? `(${source.trim()})` : source.trim(), ...newTerms].join(" ").trim();
}

/** Removes the conjuncts of `source` for which `shouldRemove` is true. */
export function removeTerms(source: string, shouldRemove: (part: Filter) => boolean): string {
  const remainingParts = getConjuncts(parseFilter(source)).filter((part) => !shouldRemove(part));
  return remainingParts.map((part) => source.slice(part.start, part.end)).join(" ");
}

/** Whether `part` is a value list for the factor `name`, as a facet writes it. */
export function isFacetSelection(part: Filter, name: string): part is ValuesTerm {
  return part.type === "values" && part.name.text === name;
}

/** The values that the facet `name` shows as selected. */
export function getSelectedValues(filter: Filter, name: string): string[] {
  return getConjuncts(filter).flatMap((part) =>
    isFacetSelection(part, name) ? part.values.map(({ text }) => text) : [],
  );
}

export function setSelectedValues(source: string, name: string, values: string[]): string {
  const rest = removeTerms(source, (part) => isFacetSelection(part, name));
  return values.length === 0 ? rest : addTerms(rest, [`${name}:${values.map(quoteFilterValue).join(",")}`]);
}

/** Replaces the range terms of the numeric field `name` with `terms`. */
export function setRangeTerms(source: string, name: string, terms: string[]): string {
  const isRangeTerm = (part: Filter): boolean =>
    isFacetSelection(part, name) || (part.type === "compare" && part.name.text === name);
  return addTerms(removeTerms(source, isRangeTerm), terms);
}
