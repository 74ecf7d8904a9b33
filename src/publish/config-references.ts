// The columns and values that claims and saved views name. They are published, and must match the same runs.
import { parseFilter } from "../query/filter/parse";
import { listFilterTerms } from "../query/filter/syntax";
import { parseRoute } from "../view-state/route";
import type { StudyConfig } from "../study/config-schema";

export interface FieldReferences {
  /** The lower-case values that filters name, for each factor or metric that is named. */
  valuesByField: Map<string, Set<string>>;
  hasTextSearch: boolean;
}

/** The parameters of a link whose value is a factor or a metric. */
const FIELD_PARAMETERS = ["by", "split", "sort", "metric", "x", "y"];

export function findConfigReferences({ main, claims = [], views = [] }: StudyConfig): FieldReferences {
  const links = views.map(({ link }) => parseRoute(link).params);
  const filters = [...claims.flatMap(({ where, versus }) => [where, versus]), ...links.map(({ q }) => q)];
  const fieldNames = [
    main,
    ...claims.map(({ metric }) => metric),
    ...links.flatMap((params) => FIELD_PARAMETERS.map((parameter) => params[parameter]?.replace(/^-/, ""))),
    ...links.flatMap((params) => Object.keys(params).map((key) => /^t\.(.+)/.exec(key)?.[1])),
  ];
  return findReferences(filters, fieldNames);
}

export function findReferences(
  filters: (string | undefined)[],
  fieldNames: (string | undefined)[] = [],
): FieldReferences {
  const valuesByField = new Map<string, Set<string>>();
  const addField = (name: string, values: { text: string }[] = []): void => {
    const field = name.toLowerCase().replace(/^score_/, "");
    valuesByField.set(
      field,
      new Set([...(valuesByField.get(field) ?? []), ...values.map(({ text }) => text.toLowerCase())]),
    );
  };
  for (const name of fieldNames) if (name) addField(name);
  const terms = filters.flatMap((filter) => listFilterTerms(parseFilter(filter ?? "")));
  for (const term of terms) {
    if (term.type === "compare") addField(term.name.text, [term.value]);
    else if (term.type === "values" && term.name.text === "has") for (const { text } of term.values) addField(text);
    else if (term.type === "values") addField(term.name.text, term.values);
  }
  return { valuesByField, hasTextSearch: terms.some(({ type }) => type === "text") };
}
