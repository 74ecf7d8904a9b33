import { basename, dirname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { type ImportOptions, importFiles } from "../../importers/import";
import type { ImportFile } from "../../importers/inputs";
import { stripRootDirectory, isSystemFile } from "../../importers/paths";
import { computeDerivations } from "../../query/compute-derivations";
import { validateStudyConfig } from "../../view-state/validate-config";
import { precomputeResults } from "../../view-state/precomputed-results";
import { type Bytes, type FileStore, createDirectorySource } from "../../util/files";
import { MANIFEST_FILE, PRECOMPUTED_RESULTS_FILE } from "../../study/manifest";
import { parseStudyConfig } from "../../study/config-file";
import { type Study, openStudy } from "../../study/study";
import { formatTrajectoryCount } from "../../util/format";
import { isZip, listZipEntries } from "../../util/zip";
import { openDatabase } from "./database";
import { createDirectoryStore, createInputFile, readTextFile, statPath } from "./files";
import { createWorkerFactory } from "./import-pool";
import { listInputs } from "./inputs";
import { withErrorContext, printProgress, printWarning } from "./output";
import { recoverDirectory } from "./replace/work-directory";

const LARGE_IMPORT_TRAJECTORIES = 50_000;

/** `path` is a study's directory, its study.json, or a zip archive. */
export async function loadStudyFromPath(path: string): Promise<Study> {
  const stats = await statPath(path);
  return withErrorContext(path, async () => {
    if (stats.isDirectory() || basename(path) === MANIFEST_FILE) {
      const directory = stats.isDirectory() ? path : dirname(path);
      await recoverDirectory(directory);
      return openStudy(createDirectoryStore(directory));
    }
    const file = createInputFile(path, path, stats.size);
    if (!(await isZip(file))) throw new Error('the file is not a study; create one from logs with "gramscope build"');
    const members = (await listZipEntries(file)).filter((member) => !isSystemFile(member.path));
    return openStudy(createDirectorySource(stripRootDirectory(members), ""));
  });
}

/** Computes the derived columns and the precomputed results of the study that was just written to `store`. */
export async function finalizeStudy(writtenStudy: Study, store: FileStore): Promise<Study> {
  const study = await computeDerivations(writtenStudy, store, async (version) => (await openDatabase(version)).select);
  validateStudyConfig(study.manifest);
  await store.write(PRECOMPUTED_RESULTS_FILE, await buildPrecomputedResults(study));
  return study;
}

export async function buildPrecomputedResults(study: Study): Promise<Bytes> {
  return precomputeResults(study, await openDatabase(study));
}

/**
 * Imports `paths` into `directory` and prints each notice. `outputPath` is the study's final location. Without it, the
 * study is only served, and retains its source tables so that the page can reconfigure it; a saved study must not.
 */
export async function importStudy(
  paths: string[],
  configPath: string | undefined,
  directory: string,
  outputPath?: string,
): Promise<Study> {
  const { files, options } = await prepareImport(paths, configPath, outputPath);
  const store = createDirectoryStore(directory);
  const importedStudy = await importFiles(files, store, { ...options, keepTables: outputPath === undefined });
  printProgress("");
  const study = await withErrorContext(configPath ?? MANIFEST_FILE, () => finalizeStudy(importedStudy, store));
  for (const { level, file, text } of study.manifest.provenance.notices)
    printWarning(`${level}: ${file ? `${file}: ` : ""}${text}`);
  return study;
}

/** Reads the set-up and lists the inputs, apart from `outputPath`. */
export async function prepareImport(
  paths: string[],
  configPath: string | undefined,
  outputPath: string | undefined,
): Promise<{ files: ImportFile[]; options: ImportOptions }> {
  const setup = configPath ? parseStudyConfig(await readTextFile(configPath), configPath) : undefined;
  const { files, ...layout } = await listInputs(paths, { outputPath, configPath, setup });
  let isHeapGrowthLimited = false;
  const progress: ImportOptions["progress"] = ({ done: fraction, trajectories: trajectoryCount, file }) => {
    printProgress(`${Math.floor(fraction * 100)}%  ${formatTrajectoryCount(trajectoryCount)}  ${file}`);
    if (isHeapGrowthLimited || trajectoryCount < LARGE_IMPORT_TRAJECTORIES) return;
    // By default the heap can reach four times its live size between collections, which here would be gigabytes.
    setFlagsFromString("--heap-growing-percent=30");
    isHeapGrowthLimited = true;
  };
  return { files, options: { ...layout, setup, progress, workers: createWorkerFactory() } };
}
