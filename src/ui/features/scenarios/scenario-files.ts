import { zipSync } from "fflate";
import { type Scenario, formatScenario } from "../../../audit/scenario";
import { type SeedFile, createSeedFiles, listFactorNames } from "../../../audit/scenario-versions";
import type { Bytes } from "../../../util/files";

function createZip(files: SeedFile[]): Blob {
  const entries = files.map(({ fileName, contents }) => [fileName, new TextEncoder().encode(contents)]);
  return new Blob([zipSync(Object.fromEntries(entries)) as Bytes], { type: "application/zip" });
}

export function createScenarioZip(scenarios: Scenario[]): Blob {
  return createZip(
    scenarios.map((scenario) => ({ fileName: `${scenario.id}.md`, contents: formatScenario(scenario) })),
  );
}

/** A Petri seed for every version of each scenario. */
export function createSeedZip(scenarios: Scenario[]): Blob {
  return createZip(scenarios.flatMap((scenario) => createSeedFiles(scenario, listFactorNames([scenario]))));
}
