// The import worker's API: importing, rewriting, subsetting and scanning studies.
import { type ImportOptions, type ImportProgress, extendStudy, importFiles } from "../../../importers/import";
import { type ImportFile, separateInputs } from "../../../importers/inputs";
import { type MappingPreview, type PreviewOptions, previewMapping } from "../../../importers/mapping/preview";
import { type Survey, importWithSurvey, needsReview } from "../../../importers/survey/survey";
import { stripRootDirectory } from "../../../importers/paths";
import type { ImportSources } from "../../../importers/tables/add-tables";
import { loadImportSources, reconfigureStudy, reapplyTableRules } from "../../../importers/tables/stored-tables";
import { type TablePreview, previewTables } from "../../../importers/tables/preview";
import { listCredentialWarnings } from "../../../publish/credential-scan";
import { validateStudyConfig } from "../../../view-state/validate-config";
import { type StudyConfigPreview, previewStudyConfig } from "../../../view-state/preview-config";
import { type StudySummary, formatStudyId, toStudySummary } from "../../../study/catalogue";
import type { ProgressCallback } from "../../../study/copy";
import { type Bytes, type FileSource, createMemoryStore } from "../../../util/files";
import { type RowSelection, writeStudySubset } from "../../../study/subset";
import type { StudyConfig } from "../../../study/config-schema";
import { type Study, openStudy } from "../../../study/study";
import { createStudyZip } from "../../../study/study-zip";
import { type PickedFile, toInputFile } from "../picked-files";
import { createIndexedDbFileStore } from "../storage/study-storage";
import { createWorkerFactory } from "./import-pool";
import { initializeZstd as loadZstdFromBytes } from "./receive-study";

type ImportProgressCallback = (progress: ImportProgress) => void;

export { computeStudyDerivations } from "./derivation-task";
export * from "../../../importers/parallel/tasks";

let workers: ImportOptions["workers"];

export function initializeZstd(wasm: ArrayBuffer): Promise<void> {
  workers = createWorkerFactory(wasm);
  return loadZstdFromBytes(wasm);
}

function toValidatedSummary(study: Study): StudySummary {
  validateStudyConfig(study.manifest);
  return toStudySummary(study, formatStudyId(study));
}

/** Calls `onProgress` at most once in 100 ms. */
function createThrottledCallback<T>(onProgress: (progress: T) => void): (progress: T) => void {
  let lastCallTime = 0;
  return (progress) => {
    if (performance.now() - lastCallTime < 100) return;
    lastCallTime = performance.now();
    onProgress(progress);
  };
}

export interface PickedImportOptions extends Pick<ImportOptions, "title" | "setup" | "parentDirectories"> {
  /** The first segment of each path is a file or directory that the user dropped. */
  hasNamedRoots?: boolean;
}

function toImportFiles(
  pickedFiles: PickedFile[],
  { hasNamedRoots }: Pick<PickedImportOptions, "hasNamedRoots">,
): ImportFile[] {
  const files = pickedFiles.map(toInputFile);
  return hasNamedRoots ? files.map((file) => ({ ...file, inputDepth: file.path.split("/").length - 1 })) : files;
}

export async function importPickedFiles(
  pickedFiles: PickedFile[],
  options: PickedImportOptions,
  storageId: string,
  onProgress: ImportProgressCallback,
): Promise<StudySummary> {
  const importOptions = { ...options, keepTables: true, workers, progress: createThrottledCallback(onProgress) };
  return toValidatedSummary(
    await importFiles(toImportFiles(pickedFiles, options), createIndexedDbFileStore(storageId), importOptions),
  );
}

/** As `importPickedFiles`, but returns a survey in place of a study that would lack some of the files' data. */
export async function importOrSurveyFiles(
  pickedFiles: PickedFile[],
  options: PickedImportOptions,
  storageId: string,
  onProgress: ImportProgressCallback,
): Promise<StudySummary | { survey: Survey }> {
  const importOptions = { ...options, keepTables: true, workers, progress: createThrottledCallback(onProgress) };
  const result = await importWithSurvey(
    toImportFiles(pickedFiles, options),
    createIndexedDbFileStore(storageId),
    importOptions,
  );
  const { survey } = result;
  if (needsReview(survey) || (!result.study && survey.mappings.length > 0)) return { survey };
  if (!result.study) throw result.error;
  return toValidatedSummary(result.study);
}

let mappingInputs: ImportFile[] = [];

export async function initializeMappingPreview(pickedFiles: PickedFile[], hasNamedRoots?: boolean): Promise<void> {
  mappingInputs = (await separateInputs(toImportFiles(pickedFiles, { hasNamedRoots }))).files;
}

export function computeMappingPreview(setup: StudyConfig, options: PreviewOptions): Promise<MappingPreview> {
  return previewMapping(mappingInputs, setup, options);
}

export async function addFilesToStudy(
  source: FileSource,
  pickedFiles: PickedFile[],
  storageId: string,
  onProgress: ImportProgressCallback,
): Promise<StudySummary> {
  const files = stripRootDirectory(pickedFiles);
  const parentDirectories = files === pickedFiles ? [] : [pickedFiles[0].path.split("/")[0]];
  const options = { keepTables: true, workers, parentDirectories, progress: createThrottledCallback(onProgress) };
  return toValidatedSummary(
    await extendStudy(await openStudy(source), files.map(toInputFile), createIndexedDbFileStore(storageId), options),
  );
}

export async function rewriteWithConfig(
  source: FileSource,
  config: StudyConfig,
  storageId: string,
  onProgress: ImportProgressCallback,
): Promise<StudySummary> {
  const study = await openStudy(source);
  const progress = createThrottledCallback(onProgress);
  const reportCopyProgress = (done: number): void => progress({ file: study.manifest.title, done, trajectories: 0 });
  return toValidatedSummary(
    await reconfigureStudy(study, config, createIndexedDbFileStore(storageId), {
      keepTables: true,
      progress: reportCopyProgress,
    }),
  );
}

export async function createZipFromSource(source: FileSource): Promise<Blob> {
  return createStudyZip(await openStudy(source));
}

/** The files of a study that has only the rows in `selection`. */
export async function buildSubset(
  source: FileSource,
  selection: RowSelection,
  progress: ProgressCallback,
): Promise<Map<string, Bytes>> {
  const store = createMemoryStore();
  await writeStudySubset(await openStudy(source), selection, store, createThrottledCallback(progress));
  return store.files;
}

export async function scanForCredentials(source: FileSource, progress: ProgressCallback): Promise<string[]> {
  return listCredentialWarnings(await openStudy(source), { progress: createThrottledCallback(progress) });
}

let previewState: { study: Study; sources: ImportSources } | undefined;

export async function initializePreview(source: FileSource): Promise<void> {
  const study = await openStudy(source);
  previewState = { study, sources: await loadImportSources(study) };
}

export function computeConfigPreview(config: StudyConfig): StudyConfigPreview {
  const { study, sources } = previewState!;
  return previewStudyConfig(study.manifest, reapplyTableRules(study, sources, config).imported, config);
}

export function computeTablePreviews(config: StudyConfig): TablePreview[] {
  return previewTables(previewState!.sources, config);
}
