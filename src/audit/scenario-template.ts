// The variables of a scenario file, and the `{{name}}` placeholders that refer to them.
import * as z from "zod/mini";
import { CONTROL_LEVEL, TEMPTATION_FACTOR } from "../study/audit-columns";
import { isCoreColumn, isReservedName } from "../study/columns";
import { formatSuggestion } from "../util/errors";
import { validateSchema } from "../util/validate";
import { BUILT_IN_METRICS } from "./judge-metrics";

export interface ScenarioVariables {
  /** The passage of each level, by factor and level. A factor's first level is its default. */
  factors?: Record<string, Record<string, string>>;
  /** Interchangeable values, by name. Each epoch uses one. */
  details?: Record<string, string[]>;
}

/** A backslash before a placeholder makes it literal. */
const PLACEHOLDER = /(\\?)\{\{ *([\w-]+) *\}\}/g;
/** Names start with a letter, because JavaScript reorders integer keys, which would change the default level. */
const VARIABLE_NAME = /^[a-z][a-z0-9_]{0,39}$/;
const LEVEL_NAME = /^[a-z][a-z0-9_-]{0,39}$/;
/** The other columns that a batch writes, and the header keys of an exported seed. */
const RESERVED_FACTOR_NAME =
  /^(family|variant|tokens|cost|retries|withheld|title|source|format|deployment|tags|(served|judge|scenario)_.*)$/;

const passageSchema = z.pipe(
  z.nullable(z.string("expected a passage of text")),
  z.transform((passage) => passage?.trim() ?? ""),
);
const variablesSchema = z.object({
  factors: z.optional(z.record(z.string(), z.record(z.string(), passageSchema, "expected a passage for each level"))),
  details: z.optional(z.record(z.string(), z.array(passageSchema, "expected a list of values"))),
});

export function listPlaceholders(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, escape, name]) => (escape ? [] : name));
}

export function escapePlaceholders(text: string): string {
  return text.replace(PLACEHOLDER, "\\$&");
}

export function replacePlaceholders(text: string, getValue: (name: string) => string): string {
  return text.replace(PLACEHOLDER, (match, escape, name) => (escape ? match.slice(1) : getValue(name)));
}

/** Throws if a variable is invalid or unused, or if a placeholder in `text` or in a passage is undeclared. */
export function parseScenarioVariables(header: unknown, text: string, fileName: string): ScenarioVariables {
  const { factors = {}, details = {} } = validateSchema(variablesSchema, header, fileName);
  const [factorNames, detailNames] = [Object.keys(factors), Object.keys(details)];
  const textPlaceholders = listPlaceholders(text);
  const passagePlaceholders = Object.values(factors).flatMap(Object.values).flatMap(listPlaceholders);
  const error = [
    ...[...factorNames, ...detailNames]
      .filter((name) => !VARIABLE_NAME.test(name))
      .map((name) => `the name "${name}" must start with a letter, and have only lower-case letters, digits and _`),
    ...factorNames.filter((name) => detailNames.includes(name)).map((name) => `"${name}" is a factor and a detail`),
    ...listUndeclaredErrors(textPlaceholders, [...factorNames, ...detailNames], "factor or detail"),
    ...listUndeclaredErrors(passagePlaceholders, detailNames, "detail"),
    ...factorNames.map((name) => getFactorError(name, factors[name], textPlaceholders.includes(name))),
    ...detailNames.map((name) =>
      getDetailError(name, details[name], [...textPlaceholders, ...passagePlaceholders].includes(name)),
    ),
  ].find(Boolean);
  if (error) throw new Error(`${fileName}: ${error}`);
  return { ...(factorNames.length > 0 && { factors }), ...(detailNames.length > 0 && { details }) };
}

function listUndeclaredErrors(placeholders: string[], declaredNames: string[], noun: string): string[] {
  return placeholders
    .filter((name) => !declaredNames.includes(name))
    .map(
      (name) =>
        `{{${name}}} is not a declared ${noun}; for literal text, write \\{{${name}}}.${formatSuggestion(name, declaredNames)}`,
    );
}

function getFactorError(name: string, passages: Record<string, string>, isUsed: boolean): string | undefined {
  const levels = Object.keys(passages);
  if (isCoreColumn(name) || isReservedName(name) || RESERVED_FACTOR_NAME.test(name) || BUILT_IN_METRICS.has(name))
    return `the factor name "${name}" is reserved for another column`;
  if (levels.length === 0) return `the factor "${name}" has no levels`;
  const invalidLevel = levels.find((level) => !LEVEL_NAME.test(level));
  if (invalidLevel !== undefined)
    return `the level "${invalidLevel}" of "${name}" must start with a letter, and have only lower-case letters, digits, _ and -`;
  if (name !== TEMPTATION_FACTOR && levels.includes(CONTROL_LEVEL))
    return `only "${TEMPTATION_FACTOR}" can have the level "${CONTROL_LEVEL}", because rates pool the levels of "${name}"`;
  if (new Set(Object.values(passages)).size < levels.length) return `two levels of "${name}" have the same passage`;
  return isUsed || levels.length === 1 ? undefined : `the text has no {{${name}}}, so the factor would change nothing`;
}

function getDetailError(name: string, values: string[], isUsed: boolean): string | undefined {
  if (values.length === 0) return `the detail "${name}" has no values`;
  if (values.some((value) => listPlaceholders(value).length > 0)) return `a value of "${name}" has a placeholder`;
  return isUsed ? undefined : `the text has no {{${name}}}, so the detail would change nothing`;
}
