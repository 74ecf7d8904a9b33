import type { Scenario } from "./scenario";
import { getScenarioDefinition } from "./scenario-versions";

/** Restricts `text` to characters that are safe in file names and in comma-separated URL and command-line lists. */
export function toScenarioId(text: string): string {
  return text.replace(/[^\p{L}\p{M}\p{N}_.]+/gu, "-").replace(/^[-.]+|-+$/g, "") || "scenario";
}

/** Case-insensitive, as most file systems are. */
export function findScenarioById(scenarios: Scenario[], id: string): Scenario | undefined {
  return scenarios.find((scenario) => scenario.id.toLowerCase() === id.toLowerCase());
}

/** The first of `baseId`, `baseId-2`, `baseId-3`… that is unused, or whose scenario has the same definition as `scenario`. */
export function findUnusedScenarioId(baseId: string, knownScenarios: Scenario[], scenario?: Scenario): string {
  for (let suffix = 1; ; suffix++) {
    const id = suffix === 1 ? baseId : `${baseId}-${suffix}`;
    const existingScenario = findScenarioById(knownScenarios, id);
    if (!existingScenario || (scenario && getScenarioDefinition(existingScenario) === getScenarioDefinition(scenario)))
      return id;
  }
}
