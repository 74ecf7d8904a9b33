import type { Search } from "../../search/search";

export interface SourceRange {
  start: number;
  end: number;
}

export interface Token extends SourceRange {
  text: string;
  quoted: boolean;
}

export const OPERATORS = [">=", "<=", "!=", ">", "<", "="] as const;

export interface ValuesTerm extends SourceRange {
  type: "values";
  name: Token;
  values: Token[];
}

export interface CompareTerm extends SourceRange {
  type: "compare";
  name: Token;
  operator: (typeof OPERATORS)[number];
  value: Token;
}

export interface TextTerm extends SourceRange, Search {
  type: "text";
}

export type FilterTerm = ValuesTerm | CompareTerm | TextTerm;
export type Filter =
  FilterTerm | (SourceRange & ({ type: "and" | "or"; parts: Filter[] } | { type: "not"; part: Filter }));

export class FilterError extends Error {
  constructor(
    message: string,
    readonly range: SourceRange,
  ) {
    super(message);
  }
}

export function listFilterTerms(filter: Filter): FilterTerm[] {
  if ("parts" in filter) return filter.parts.flatMap(listFilterTerms);
  return filter.type === "not" ? listFilterTerms(filter.part) : [filter];
}

export function hasTextTerm(filter: Filter): boolean {
  return listFilterTerms(filter).some(({ type }) => type === "text");
}

/** The top-level operands of the conjunction. */
export function getConjuncts(filter: Filter): Filter[] {
  return filter.type === "and" ? filter.parts : [filter];
}

/** The text terms under an even number of negations. Only their hits are highlighted. */
export function getPositiveTextTerms(filter: Filter, negated = false): TextTerm[] {
  if ("parts" in filter) return filter.parts.flatMap((part) => getPositiveTextTerms(part, negated));
  if (filter.type === "not") return getPositiveTextTerms(filter.part, !negated);
  return filter.type === "text" && !negated ? [filter] : [];
}
