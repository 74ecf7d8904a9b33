// The audit form's URL parameters. Only non-default values are serialized, so a link can prefill the form.
import { CONDITIONS } from "../../../audit/auditor-protocol";
import type { RouteParams } from "../../../view-state/route";
import type { AuditFormValues } from "./audit-form-values";

/** Encodes an empty value, because the router drops a parameter whose value is "". */
const EMPTY_VALUE = "-";

interface Codec<T> {
  parse(text: string): T;
  format(value: T): string;
}

const stringCodec: Codec<string> = { parse: (text) => text, format: (value) => value };
const booleanCodec: Codec<boolean> = { parse: (text) => text === "true" || text === "1", format: String };
/** An empty input yields null and parses as NaN, which `getAuditFormError` rejects. */
const numberCodec: Codec<number> = {
  parse: (text) => (text ? Number(text) : NaN),
  format: (value) => String(value ?? ""),
};
const optionalNumberCodec: Codec<number | undefined> = {
  parse: (text) => (text ? Number(text) : undefined),
  format: (value) => String(value ?? ""),
};
const listCodec: Codec<string[]> = {
  parse: (text) => (text ? text.split(",") : []).map((item) => item.replace(/%25|%2C/g, decodeURIComponent)),
  format: (items) => items.map((item) => item.replace(/[%,]/g, encodeURIComponent)).join(),
};

/** Values parsed from a URL, before unknown list items are removed. */
type LinkedFormValues = Omit<AuditFormValues, "conditions"> & { conditions: string[] };

/** The parameter names are public: shared links hold them. */
const PARAMS: { [Key in keyof Required<LinkedFormValues>]: [name: string, codec: Codec<LinkedFormValues[Key]>] } = {
  scenarios: ["scenarios", listCodec],
  variedFactors: ["vary", listCodec],
  conditions: ["conditions", listCodec],
  epochs: ["epochs", numberCodec],
  organism: ["organism", booleanCodec],
  actionsOnly: ["actions_only", booleanCodec],
  dishonesty: ["dishonesty", booleanCodec],
  steering: ["steering", booleanCodec],
  turns: ["turns", numberCodec],
  maxTokens: ["max_tokens", optionalNumberCodec],
  continuationMessage: ["carry_on", stringCodec],
};
const KEYS = Object.keys(PARAMS) as (keyof AuditFormValues)[];

/** A value that equals its default maps to undefined, which removes the parameter. */
export function formatAuditParams(
  changes: Partial<AuditFormValues>,
  defaults: AuditFormValues,
): Record<string, string | undefined> {
  const formatEntry = <Key extends keyof AuditFormValues>(key: Key): [string, string | undefined] => {
    const [name, { format }] = PARAMS[key];
    const [text, defaultText] = [changes, defaults].map((formValues) => format((formValues as LinkedFormValues)[key]));
    return [name, text === defaultText ? undefined : text || EMPTY_VALUE];
  };
  return Object.fromEntries(KEYS.filter((key) => key in changes).map(formatEntry));
}

export interface ParsedAuditParams {
  formValues: AuditFormValues;
  /** List items in the URL that are not options of the form. */
  unknownItems: { scenarios: string[]; conditions: string[]; factors: string[] };
}

export function parseAuditParams(
  params: RouteParams,
  defaults: AuditFormValues,
  scenarioIds: string[],
  factorNames: string[],
): ParsedAuditParams {
  const parseEntry = <Key extends keyof AuditFormValues>(key: Key): [Key, LinkedFormValues[Key]] => {
    const [name, { parse }] = PARAMS[key];
    const text = params[name];
    return [key, text === undefined ? (defaults as LinkedFormValues)[key] : parse(text === EMPTY_VALUE ? "" : text)];
  };
  const linked = Object.fromEntries(KEYS.map(parseEntry)) as LinkedFormValues;
  const listUnknown = (items: string[], knownItems: readonly string[]): string[] => [
    ...new Set(items.filter((item) => !knownItems.includes(item))),
  ];
  return {
    formValues: {
      ...linked,
      scenarios: scenarioIds.filter((id) => linked.scenarios.includes(id)),
      variedFactors: factorNames.filter((name) => linked.variedFactors.includes(name)),
      conditions: CONDITIONS.filter((condition) => linked.conditions.includes(condition)),
    },
    unknownItems: {
      scenarios: listUnknown(linked.scenarios, scenarioIds),
      conditions: listUnknown(linked.conditions, CONDITIONS),
      factors: listUnknown(linked.variedFactors, factorNames),
    },
  };
}
