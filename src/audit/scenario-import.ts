import { isSystemFile } from "../importers/paths";
import { getErrorMessage } from "../util/errors";
import type { InputFile } from "../util/files";
import { formatCount } from "../util/format";
import { decodeTextFile } from "../util/text";
import { type Scenario, parseScenario } from "./scenario";
import { findScenarioById, findUnusedScenarioId, toScenarioId } from "./scenario-id";

const MAX_SCENARIO_FILES = 500;
const MAX_SCENARIO_BYTES = 200_000;
const SCENARIO_EXTENSION = /\.(md|markdown|txt)$/i;

export interface ScenarioImportResult {
  scenarios: Scenario[];
  /** One sentence for each file that was skipped or given another id. */
  warnings: string[];
}

/**
 * By default, expands zip archives, reports invalid files as warnings, and gives each scenario an id that is not in
 * `existing`. With `strict`, skips READMEs and other file types, throws on an invalid file, keeps ids as written,
 * and has no size limit.
 */
export async function importScenarios(
  files: InputFile[],
  { existing = [], strict = false }: { existing?: Scenario[]; strict?: boolean } = {},
): Promise<ScenarioImportResult> {
  if (strict) {
    const scenarioFiles = files.filter(({ path }) => SCENARIO_EXTENSION.test(path) && !/(^|\/)readme\./i.test(path));
    return {
      scenarios: await Promise.all(scenarioFiles.map((file) => readScenarioFile(file, Infinity))),
      warnings: [],
    };
  }
  const { scenarios, warnings }: ScenarioImportResult = { scenarios: [], warnings: [] };
  for (const file of await expandArchives(files, warnings)) {
    try {
      const scenario = await readScenarioFile(file, MAX_SCENARIO_BYTES);
      const knownScenarios = [...existing, ...scenarios];
      const requestedId = toScenarioId(scenario.id);
      const id = findUnusedScenarioId(requestedId, knownScenarios, scenario);
      if (findScenarioById(knownScenarios, id)) {
        warnings.push(`${file.path}: the scenario already exists, with the id ${id}.`);
        continue;
      }
      if (id !== requestedId) warnings.push(`${file.path}: the id ${requestedId} is in use, so it was renamed ${id}.`);
      scenarios.push({ ...scenario, id });
    } catch (error) {
      warnings.push(`${getErrorMessage(error)}.`);
    }
  }
  return { scenarios, warnings };
}

/** Replaces each zip archive by its entries and drops system files. Appends unreadable archives to `warnings`. */
async function expandArchives(inputFiles: InputFile[], warnings: string[]): Promise<InputFile[]> {
  const expandedFiles: InputFile[] = [];
  for (const file of inputFiles) {
    try {
      const isArchive = /\.zip$/i.test(file.path);
      expandedFiles.push(...(isArchive ? await (await import("../util/zip")).listZipEntries(file) : [file]));
    } catch (error) {
      warnings.push(`${file.path}: ${getErrorMessage(error)}.`);
    }
  }
  const files = expandedFiles.filter(({ path }) => !isSystemFile(path));
  if (files.length > MAX_SCENARIO_FILES)
    throw new Error(`${formatCount(files.length)} files were selected; import at most ${MAX_SCENARIO_FILES} at a time`);
  return files;
}

async function readScenarioFile({ path, size, read }: InputFile, maxBytes: number): Promise<Scenario> {
  if (!SCENARIO_EXTENSION.test(path)) throw new Error(`${path}: a scenario is a .md or .txt file`);
  if (size > maxBytes)
    throw new Error(
      `${path}: ${formatCount(size)} bytes is too long for a scenario; the maximum is ${maxBytes / 1000} kB`,
    );
  return parseScenario(decodeTextFile(await read(0, size), path), path);
}
