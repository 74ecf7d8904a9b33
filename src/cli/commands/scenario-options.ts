// The `--scenarios` and `--vary` options.
import { BUILT_IN_SCENARIOS } from "../../audit/built-in";
import type { Scenario } from "../../audit/scenario";
import { importScenarios } from "../../audit/scenario-import";
import { describeMissingFactors, getScenarioDefinition, resolveFactorNames } from "../../audit/scenario-versions";
import { formatSuggestion, getErrorMessage } from "../../util/errors";
import { listFiles } from "../node/files";
import { printWarning } from "../node/output";

export async function findScenarios(names: string[] | undefined): Promise<Scenario[]> {
  if (!names) return BUILT_IN_SCENARIOS;
  const scenariosById = new Map<string, Scenario>();
  for (const name of names) {
    const builtIn = BUILT_IN_SCENARIOS.find(({ id }) => id === name.toLowerCase());
    for (const scenario of builtIn ? [builtIn] : await readScenarios(name)) {
      if (getScenarioDefinition(scenariosById.get(scenario.id) ?? scenario) !== getScenarioDefinition(scenario))
        throw new Error(`${name}: another scenario already has the id "${scenario.id}"`);
      scenariosById.set(scenario.id, scenario);
    }
  }
  return [...scenariosById.values()];
}

async function readScenarios(path: string): Promise<Scenario[]> {
  const { files } = await listFiles([path]).catch((cause) => {
    const ids = BUILT_IN_SCENARIOS.map(({ id }) => id);
    throw new Error(`--scenarios: there is no scenario, file or directory "${path}".${formatSuggestion(path, ids)}`, {
      cause,
    });
  });
  const { scenarios } = await importScenarios(files, { strict: true });
  if (scenarios.length === 0) throw new Error(`--scenarios: ${path} contains no scenario; expected .md or .txt files`);
  return scenarios;
}

export function resolveVariedFactors(names: string[] | undefined, scenarios: Scenario[]): string[] {
  try {
    const factorNames = resolveFactorNames(names ?? [], scenarios);
    describeMissingFactors(factorNames, scenarios).forEach(printWarning);
    return factorNames;
  } catch (cause) {
    throw new Error(`--vary: ${getErrorMessage(cause)}`, { cause });
  }
}
