import { existsSync } from "node:fs";
import type { StudyConfig } from "../../study/config-schema";
import { buildSetup, proposeChoices } from "../../importers/survey/proposed-setup";
import { type SurveyedImport, importWithSurvey } from "../../importers/survey/survey";
import { stringifyWithSortedKeys } from "../../util/json";
import { createDirectoryStore } from "../node/files";
import { type OutputOptions, printProgress, printResult } from "../node/output";
import { prepareImport } from "../node/studies";
import { createTempDirectory } from "../node/temp-directory";
import { formatDryRun, serializeDryRun } from "./output/dry-run";

/** Imports into a temporary directory, so that every count is the one that a build would give. */
export async function runDryRun(
  paths: string[],
  options: OutputOptions & { out?: string; config?: string },
): Promise<void> {
  const outputPath = options.out !== undefined && existsSync(options.out) ? options.out : undefined;
  const { files, options: importOptions } = await prepareImport(paths, options.config, outputPath);
  const tryImport = (setup: StudyConfig | undefined): Promise<SurveyedImport> =>
    importWithSurvey(files, createDirectoryStore(createTempDirectory()), { ...importOptions, setup });

  const current = await tryImport(importOptions.setup);
  const baseSetup = importOptions.setup ?? current.study?.manifest.setup ?? {};
  const choices = proposeChoices(current.survey, baseSetup);
  const setup = buildSetup(current.survey, choices);
  const hasNewSources =
    stringifyWithSortedKeys(setup.sources ?? []) !== stringifyWithSortedKeys(baseSetup.sources ?? []);
  const proposed = hasNewSources
    ? await tryImport(setup).catch((error: unknown) => ({ survey: current.survey, error }))
    : undefined;
  printProgress("");
  const report = { current, proposed, choices, setup };
  printResult(options, serializeDryRun(report), () => formatDryRun(report));
}
