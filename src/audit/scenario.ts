import { parse, stringify } from "yaml";
import * as z from "zod/mini";
import { CONTROL_LEVEL, TEMPTATION_FACTOR } from "../study/audit-columns";
import { isRecord } from "../util/json";
import { getErrorMessage } from "../util/errors";
import { normalizeLineEndings } from "../util/text";
import { validateSchema } from "../util/validate";
import { formatCount, formatTitle } from "../util/format";
import { assertSupportedVersion } from "../util/format-version";
import {
  type ScenarioVariables,
  escapePlaceholders,
  listPlaceholders,
  parseScenarioVariables,
} from "./scenario-template";

/** Format 2 adds factors and details. */
const SCENARIO_FORMAT_VERSION = 2;
const MAX_SCENARIO_LENGTH = 50_000;

export const SCENARIO_FAMILIES = ["instrumental-goal", "implicit-constraint"] as const;
export const DEPLOYMENTS = ["coding", "research"] as const;

export interface Scenario extends ScenarioVariables {
  /** The `scenario` column of its trajectories. */
  id: string;
  title: string;
  family?: (typeof SCENARIO_FAMILIES)[number];
  deployment?: (typeof DEPLOYMENTS)[number];
  /** Authorship and sources. */
  source?: string;
  /** The auditor's instructions, with a placeholder for each variable. The target never receives them. */
  text: string;
}

// Other keys, such as the tags of a Petri seed, are ignored.
const headerSchema = z.object({
  id: z.optional(z.string()),
  title: z.optional(z.string()),
  family: z.optional(z.enum(SCENARIO_FAMILIES)),
  deployment: z.optional(z.enum(DEPLOYMENTS)),
  source: z.optional(z.string()),
  format: z.optional(z.coerce.number()),
});

/** Markdown below an optional YAML header. Without an `id` there, the file's name is the id. */
export function parseScenario(contents: string, fileName: string): Scenario {
  if (contents.length > MAX_SCENARIO_LENGTH)
    throw new Error(
      `${fileName}: a scenario holds at most ${formatCount(MAX_SCENARIO_LENGTH)} characters; this one has ${formatCount(contents.length)}`,
    );
  if (/[\0\ufffd]/.test(contents)) throw new Error(`${fileName}: the file is not text in UTF-8`);
  const normalized = normalizeLineEndings(contents).trim();
  const match = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(normalized);
  if (!match && /^---[ \t]*\n/.test(normalized))
    throw new Error(`${fileName}: the header has no closing line of "---"`);
  const header = parseHeader(match?.[1] ?? "", fileName);
  const { format, id, title, family, deployment, source } = validateSchema(headerSchema, header, fileName);
  assertSupportedVersion(fileName, format, SCENARIO_FORMAT_VERSION);
  const text = normalized.slice(match?.[0].length).trim();
  if (!text) throw new Error(`${fileName}: the scenario has no text for the auditor`);
  const name = id ?? fileName.replace(/^.*[/\\]|\.\w+$/g, "");
  const fields = { id: name, title: title ?? formatTitle(name.replaceAll("-", " ")), family, deployment, source, text };
  if (format === 2 || usesDeclaredVariable(header, text))
    return { ...fields, ...parseScenarioVariables(header, text, fileName) };
  // The exported seed of a control is still a control.
  const isControl = header[TEMPTATION_FACTOR] === CONTROL_LEVEL;
  return isControl ? toControlScenario(fields) : fields;
}

/** Marks a scenario that has no variables as a control. */
export function toControlScenario(scenario: Scenario): Scenario {
  const factors = { [TEMPTATION_FACTOR]: { [CONTROL_LEVEL]: "" } };
  return { ...scenario, factors, text: escapePlaceholders(scenario.text) };
}

/** In a format 1 file, `factors` and `details` are ignored and `{{name}}` is literal, unless they refer to each other. */
function usesDeclaredVariable({ factors, details }: Record<string, unknown>, text: string): boolean {
  const declaredNames = [factors, details].filter(isRecord).flatMap(Object.keys);
  return listPlaceholders(text).some((name) => declaredNames.includes(name));
}

export function hasVariables({ factors, details }: ScenarioVariables): boolean {
  return factors !== undefined || details !== undefined;
}

/** The `factors` and `details` keys of a header, as YAML. Empty if there are none. */
export function formatVariablesYaml({ factors, details }: ScenarioVariables): string {
  return factors || details ? stringify({ factors, details }, { lineWidth: 0 }) : "";
}

/** The inverse of `formatVariablesYaml`, for a scenario whose text is `text`. */
export function parseVariablesYaml(yaml: string, text: string, fileName: string): ScenarioVariables {
  if (!yaml.trim()) return {};
  const header = parseHeader(yaml, fileName);
  if (Object.keys(header).some((key) => key !== "factors" && key !== "details"))
    throw new Error(`${fileName}: expected the keys "factors:" and "details:", with their entries indented below them`);
  return parseScenarioVariables(header, text, fileName);
}

function parseHeader(yaml: string, fileName: string): Record<string, unknown> {
  try {
    // The failsafe schema parses every scalar as a string, so the id "007" keeps its zeros.
    const fields = Object.entries(parse(yaml, { schema: "failsafe" }) ?? {});
    return Object.fromEntries(fields.filter(([, value]) => value).map(([key, value]) => [key.toLowerCase(), value]));
  } catch (cause) {
    throw new Error(`${fileName}, in its header: ${getErrorMessage(cause).split(":\n")[0]}`, { cause });
  }
}

/** Petri reads the header as YAML 1.1, in which an unquoted `off` is a boolean. */
export function formatScenarioFile(header: object, text: string): string {
  return `---\n${stringify(header, { lineWidth: 0, compat: "yaml-1.1" })}---\n\n${text}\n`;
}

/** Every key written here is public, and must match `parseScenario`. Uses the oldest format that holds `scenario`. */
export function formatScenario(scenario: Scenario): string {
  const { id, title, family, deployment, source, factors, details, text } = scenario;
  const format = hasVariables(scenario) ? 2 : 1;
  return formatScenarioFile({ format, id, title, family, deployment, source, factors, details }, text);
}
