import { formatSuggestion } from "../../util/errors";
import type { Manifest } from "../../study/manifest";
import { joinWithAnd, quoteIdentifier, buildInSql, toSqlLiteral } from "../sql";
import { type FilterField, findField, formatUnknownFieldError } from "./fields";
import { buildMatchingSql, buildThreeValuedMatchingSql } from "./matching";
import { ANY_TAG, TAGS_UNAVAILABLE_MESSAGE, buildTaggedSql, isTagField } from "./tag-terms";
import { type CompareTerm, type Filter, FilterError, type Token } from "./syntax";

const NUMBER_PATTERN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const SEARCH_HINT = " To search for text that has a colon, put it in quotation marks.";
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));

/** Compiles `filter` to a SQL condition. Calls `warn` for each value that no trajectory has. */
export function toFilterSql(filter: Filter, manifest: Manifest, warn: (text: string) => void = () => {}): string {
  return compileFilter(filter, manifest, warn, "exclude");
}

/** Like `toFilterSql`, but also selects unsearched rows that could match. */
export function toPossibleMatchSql(filter: Filter, manifest: Manifest): string {
  return compileFilter(filter, manifest, () => {}, "include");
}

/** NULL where a missing value or an unsearched transcript leaves `filter` undecided. */
export function toThreeValuedSql(filter: Filter, manifest: Manifest): string {
  return compileFilter(filter, manifest, () => {}, "null");
}

function compileFilter(
  filter: Filter,
  manifest: Manifest,
  warn: (text: string) => void,
  undecided: "exclude" | "include" | "null",
): string {
  const resolveField = (name: Token, hint = ""): FilterField => {
    const field = findField(manifest, name.text.toLowerCase());
    if (field) return field;
    const message = formatUnknownFieldError(manifest, name.text);
    throw new FilterError(message.endsWith("?") ? message : message + hint, name);
  };
  const compileTags = (name: Token, tagNames: string[]): string => {
    if (undecided === "null") throw new FilterError(TAGS_UNAVAILABLE_MESSAGE, name);
    return joinWithOr(tagNames.map(buildTaggedSql));
  };
  const compilePresence = (name: Token): string =>
    isTagField(manifest, name.text)
      ? compileTags(name, [ANY_TAG])
      : `${quoteIdentifier(resolveField(name).column)} IS NOT NULL`;
  const compileNode = (node: Filter, negated: boolean): string => {
    switch (node.type) {
      case "and":
        return joinWithAnd(...node.parts.map((part) => compileNode(part, negated)));
      case "or":
        return joinWithOr(node.parts.map((part) => compileNode(part, negated)));
      case "not":
        if (undecided === "null") return `(NOT (${compileNode(node.part, !negated)}))`;
        // So that a missing value, which matches no term, matches the term's negation.
        return `((${compileNode(node.part, !negated)}) IS NOT TRUE)`;
      case "compare":
        if (isTagField(manifest, node.name.text))
          throw new FilterError(`${node.name.text} takes ":" and not "${node.operator}".`, node.name);
        return compileComparison(resolveField(node.name), node, warn);
      case "values":
        if (isTagField(manifest, node.name.text))
          return compileTags(
            node.name,
            node.values.map(({ text }) => text),
          );
        if (node.name.text !== "has") return compileValueList(resolveField(node.name, SEARCH_HINT), node.values, warn);
        return joinWithOr(node.values.map(compilePresence));
      case "text":
        if (undecided === "null") return buildThreeValuedMatchingSql(node);
        // An unsearched transcript gets the truth value that excludes or includes it.
        return buildMatchingSql(node, negated !== (undecided === "include"));
    }
  };
  return compileNode(filter, false);
}

function joinWithOr(conditions: string[]): string {
  return conditions.length === 1 ? conditions[0] : `(${conditions.join(" OR ")})`;
}

function compileComparison(
  field: FilterField,
  { operator, value, name }: CompareTerm,
  warn: (text: string) => void,
): string {
  const column = quoteIdentifier(field.column);
  if (field.type === "number") return `${column} ${operator} ${toNumberLiteral(field, value.text, value)}`;
  if (operator === "=") return compileValueList(field, [value], warn);
  if (operator === "!=") return `(NOT ${compileValueList(field, [value], warn)})`;
  throw new FilterError(`${field.name} is not a number, so it takes ":" and not "${operator}".`, name);
}

function compileValueList(field: FilterField, tokens: Token[], warn: (text: string) => void): string {
  const column = quoteIdentifier(field.column);
  if (field.type === "number") return joinWithOr(tokens.map((token) => compileNumberOrRange(field, token)));
  if (field.type === "boolean")
    return buildInSql(
      column,
      tokens.map((token) => toBoolean(field, token)),
    );

  const texts = tokens.map((token) => token.text);
  if (!field.values) {
    const lowerCaseLiterals = texts.map((text) => `lower(${toSqlLiteral(text)})`);
    return field.matchCase ? buildInSql(column, texts) : `lower(${column}) IN (${lowerCaseLiterals.join(", ")})`;
  }
  const knownValues = field.values.map(String);
  const matches = texts.flatMap((text) => {
    const matchingValues = knownValues.includes(text)
      ? [text]
      : knownValues.filter((value) => value.toLowerCase() === text.toLowerCase());
    if (matchingValues.length === 0)
      warn(`No trajectory has the ${field.name} "${text}".${formatSuggestion(text, knownValues)}`);
    return matchingValues.length > 0 ? matchingValues : [text];
  });
  return buildInSql(column, matches);
}

function compileNumberOrRange(field: FilterField, token: Token): string {
  const column = quoteIdentifier(field.column);
  const [, from, to] = /^(.*?)\.\.(.*)$/.exec(token.text) ?? [];
  if (!from && !to) return `${column} = ${toNumberLiteral(field, token.text, token)}`;
  const compileBound = (operator: string, text: string): string =>
    text ? `${column} ${operator} ${toNumberLiteral(field, text, token)}` : "true";
  if (from && to && Number(from) > Number(to)) throw new FilterError(`Put the lower end first: ${to}..${from}.`, token);
  return `(${joinWithAnd(compileBound(">=", from), compileBound("<=", to))})`;
}

function toNumberLiteral(field: FilterField, text: string, token: Token): string {
  if (NUMBER_PATTERN.test(text) && Number.isFinite(Number(text))) return toSqlLiteral(Number(text));
  throw new FilterError(`${field.name} is a number, and "${text}" is not.`, token);
}

function toBoolean(field: FilterField, token: Token): boolean {
  const value = BOOLEANS.get(token.text.toLowerCase());
  if (value === undefined) throw new FilterError(`${field.name} is true or false, not "${token.text}".`, token);
  return value;
}
