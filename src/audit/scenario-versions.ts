// The versions of a scenario: one for each combination of its factors' levels.
import { rollup, shuffler, sum } from "d3-array";
import { randomLcg } from "d3-random";
import { formatScenarioRevision } from "../study/scenario-revision";
import { formatSuggestion } from "../util/errors";
import { formatCount } from "../util/format";
import { computeSha256 } from "../util/hash";
import { hashPrompt } from "./prompt-hash";
import { type Scenario, formatScenarioFile, hasVariables } from "./scenario";
import { replacePlaceholders } from "./scenario-template";

/** A level for each of some factors. A factor that is absent has its default level. */
export type FactorLevels = Record<string, string>;

/** Selects the surface details. They do not depend on the model, the condition or the levels, so runs are matched. */
export interface DetailKey {
  seed: string;
  epoch: number;
}

const MAX_VERSION_COUNT = 10_000;

export function listFactorNames(scenarios: Scenario[]): string[] {
  return [...new Set(scenarios.flatMap(({ factors = {} }) => Object.keys(factors)))];
}

/** Throws if no scenario declares one of `names`, which are case-insensitive. */
export function resolveFactorNames(names: string[], scenarios: Scenario[]): string[] {
  const declaredNames = listFactorNames(scenarios);
  const factorNames = [...new Set(names.map((name) => name.toLowerCase()))];
  const unknownName = factorNames.find((name) => !declaredNames.includes(name));
  if (unknownName === undefined) return factorNames;
  const expected = declaredNames.length > 0 ? `expected ${declaredNames.join(", ")}` : "they declare none";
  throw new Error(
    `no selected scenario has the factor "${unknownName}"; ${expected}.${formatSuggestion(unknownName, declaredNames)}`,
  );
}

/** A sentence for each of `factorNames` that only some of `scenarios` declare. */
export function describeMissingFactors(factorNames: readonly string[], scenarios: Scenario[]): string[] {
  return factorNames.flatMap((name) => {
    const declaringCount = scenarios.filter(({ factors = {} }) => Object.hasOwn(factors, name)).length;
    return declaringCount < scenarios.length
      ? `Only ${formatCount(declaringCount)} of the ${formatCount(scenarios.length)} scenarios can vary ${name}. The others run without it.`
      : [];
  });
}

export function countVersions(scenarios: Scenario[], variedFactors: readonly string[]): number {
  return sum(scenarios, ({ factors = {} }) =>
    Object.entries(factors)
      .filter(([name]) => variedFactors.includes(name))
      .reduce((product, [, passages]) => product * Object.keys(passages).length, 1),
  );
}

/**
 * Crosses the factors in `variedFactors` that `scenario` declares. The others have their level in `fixedLevels`, or
 * their default. Default levels are omitted, so that a run has one id whichever factors are varied.
 */
export function listScenarioVersions(
  scenario: Scenario,
  variedFactors: readonly string[] = [],
  fixedLevels: FactorLevels = {},
): FactorLevels[] {
  const { id, factors = {} } = scenario;
  if (countVersions([scenario], variedFactors) > MAX_VERSION_COUNT)
    throw new Error(`the factors give "${id}" more than ${formatCount(MAX_VERSION_COUNT)} versions; vary fewer`);
  let versions: FactorLevels[] = [{}];
  for (const [name, passages] of Object.entries(factors)) {
    const allLevels = Object.keys(passages);
    const fixedLevel = allLevels.find((level) => level === fixedLevels[name]) ?? allLevels[0];
    const levels = variedFactors.includes(name) ? allLevels : [fixedLevel];
    versions = versions.flatMap((version) =>
      levels.map((level) => (level === allLevels[0] ? version : { ...version, [name]: level })),
    );
  }
  return versions;
}

/** `levels`, with the default level of each other factor. */
export function withDefaultLevels({ factors = {} }: Scenario, levels: FactorLevels = {}): FactorLevels {
  const defaults = Object.entries(factors).map(([name, passages]) => [name, Object.keys(passages)[0]]);
  return { ...Object.fromEntries(defaults), ...levels };
}

/** The levels that each factor has among the versions that `listScenarioVersions` gives. */
export function listPlannedLevels(
  scenarios: Scenario[],
  variedFactors: readonly string[],
  fixedLevels: FactorLevels,
): Map<string, string[]> {
  const entries = scenarios.flatMap((scenario) =>
    listScenarioVersions(scenario, variedFactors, fixedLevels).flatMap((levels) =>
      Object.entries(withDefaultLevels(scenario, levels)),
    ),
  );
  return rollup(
    entries,
    (group) => [...new Set(group.map(([, level]) => level))],
    ([name]) => name,
  );
}

/** One `factor=level` for each factor, sorted, so that it can be part of a key. */
export function formatLevels(levels: FactorLevels = {}): string[] {
  return Object.entries(levels)
    .map(([name, level]) => `${name}=${level}`)
    .sort();
}

/** The inverse of `formatLevels`. */
export function parseLevels(pairs: string[]): FactorLevels {
  return Object.fromEntries(pairs.map((pair) => pair.split("=")));
}

/** The text that the auditor reads. Without `detailKey`, each detail has its first value. */
export function renderScenario(scenario: Scenario, levels?: FactorLevels, detailKey?: DetailKey): string {
  const { id, text, factors = {}, details = {} } = scenario;
  if (!hasVariables(scenario)) return text;
  const allLevels = withDefaultLevels(scenario, levels);
  const detailValues = new Map(
    Object.entries(details).map(([name, values]) => [
      name,
      detailKey ? selectDetail(values, detailKey.epoch, [detailKey.seed, id, name]) : values[0],
    ]),
  );
  const getValue = (name: string): string =>
    detailValues.get(name) ?? replacePlaceholders(factors[name][allLevels[name]], getValue);
  // An empty passage leaves blank lines.
  return replacePlaceholders(text, getValue)
    .replace(/ +$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** Each block of `values.length` epochs is a new permutation, so every value is used equally often. */
function selectDetail(values: string[], epoch: number, key: string[]): string {
  const blockIndex = Math.floor((epoch - 1) / values.length);
  const random = randomLcg(parseInt(computeSha256(JSON.stringify([...key, blockIndex])).slice(0, 8), 16));
  return shuffler(random)([...values])[(epoch - 1) % values.length];
}

/** Everything that can reach the auditor, in every version. The id, the title and the credit are not part of it. */
export function getScenarioDefinition({ text, factors, details }: Scenario): string {
  return factors || details ? JSON.stringify([text, factors, details]) : text;
}

/** The `scenario_version` column: the file format, then a hash that changes with any edit to the definition. */
export function getScenarioRevision(scenario: Scenario): string {
  return formatScenarioRevision(hasVariables(scenario) ? 2 : 1, hashPrompt(getScenarioDefinition(scenario)));
}

export interface SeedFile {
  fileName: string;
  contents: string;
}

/** A Petri seed for each version. Petri copies the header's keys into the sample's metadata. */
export function createSeedFiles(scenario: Scenario, variedFactors: readonly string[]): SeedFile[] {
  return listScenarioVersions(scenario, variedFactors).map((levels) => {
    const id = [scenario.id, ...Object.entries(levels).map(([name, level]) => `${name}-${level}`)].join(".");
    const { title, family, deployment, source } = scenario;
    const header = {
      ...{ format: 1, id, title, family, deployment, source },
      ...{ scenario: scenario.id, scenario_version: getScenarioRevision(scenario) },
      ...withDefaultLevels(scenario, levels),
    };
    return { fileName: `${id}.md`, contents: formatScenarioFile(header, renderScenario(scenario, levels)) };
  });
}
