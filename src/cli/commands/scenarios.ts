import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type SeedFile, createSeedFiles, listFactorNames } from "../../audit/scenario-versions";
import { formatPlural } from "../../util/format";
import { serializeScenarios } from "./output/json-output";
import { findScenarios, resolveVariedFactors } from "./scenario-options";
import { type OutputOptions, printResult, formatTable } from "../node/output";
import { replaceDirectory } from "../node/replace/directory";

interface ScenariosCommandOptions extends OutputOptions {
  out?: string;
  scenarios?: string[];
  vary?: string[];
}

export async function runScenariosCommand(options: ScenariosCommandOptions): Promise<void> {
  const { out: outputDirectory } = options;
  if (options.vary && !outputDirectory) throw new Error("--vary selects the seeds to write, so it needs --out");
  const scenarios = await findScenarios(options.scenarios);
  const variedFactors = resolveVariedFactors(options.vary, scenarios);
  const seedFiles = scenarios.flatMap((scenario) => createSeedFiles(scenario, variedFactors));
  if (outputDirectory) await writeSeeds(outputDirectory, seedFiles);
  printResult(options, serializeScenarios(scenarios), () =>
    outputDirectory
      ? [
          `Wrote ${formatPlural(seedFiles.length, "seed")} to ${outputDirectory}. Petri runs them with:`,
          `  inspect eval inspect_petri/audit -T seed_instructions=${outputDirectory} -T enable_rollback=false --model-role auditor=… --model-role target=… --model-role judge=…`,
        ]
      : formatTable([
          ["id", "family", "deployment", "factors", "title"],
          ...scenarios.map((scenario) => {
            const { id, family = "", deployment = "", title } = scenario;
            return [id, family, deployment, listFactorNames([scenario]).join(), title];
          }),
        ]),
  );
}

/** An edited file is never overwritten. */
async function writeSeeds(outputDirectory: string, seedFiles: SeedFile[]): Promise<void> {
  // Owning no file makes any directory acceptable, and any differing file a conflict.
  const kind = { description: "the seeds", listOwnedFiles: async () => [] };
  await replaceDirectory(outputDirectory, kind, async (directory) => {
    for (const { fileName, contents } of seedFiles)
      await writeFile(join(directory, fileName), contents, { flag: "wx" });
  });
}
