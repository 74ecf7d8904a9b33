import { type Remote, proxy } from "comlink";
import { stripRootDirectory } from "../../../importers/paths";
import type { Survey } from "../../../importers/survey/survey";
import type { StudySummary } from "../../../study/catalogue";
import type { FileSource } from "../../../util/files";
import type { StudyConfig } from "../../../study/config-schema";
import { toSlug } from "../../../util/format";
import { downloadBlob } from "../../services/download";
import type * as tasks from "../../services/workers/import-tasks";
import { type ImportWorker, withImportWorker } from "../../services/workers/import-worker";
import type { PickedFile } from "../../services/picked-files";
import { type StoredStudy, isStoredStudy } from "../../services/storage/study-record";
import { LastAddition } from "./file-addition.svelte";
import type { ForegroundJob } from "../../services/workers/foreground-job.svelte";
import type { Services } from "../../app/service-context";
import { type Session, retainStudy, createStudySource } from "../../services/session/session";
import { isPrivateStudy } from "../../services/session/share-link";
import { type StoreStudyOptions, storeStudy } from "../../services/storage/store-study";
import { PendingImport } from "./pending-import.svelte";

type StudyTask = (api: Remote<typeof tasks>, storageId: string) => Promise<StudySummary>;

/** Makes `storeStudy` discard a partial study. */
class ReviewRequiredError extends Error {
  constructor(readonly survey: Survey) {
    super("some files need a mapping");
  }
}

export function createProgressProxy(foregroundJob: ForegroundJob): (progress: ForegroundJob["progress"]) => void {
  return proxy((progress) => void (foregroundJob.progress = progress));
}

export function runInImportWorker<T>(
  foregroundJob: ForegroundJob,
  title: string,
  task: (worker: ImportWorker, signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  return foregroundJob.run(title, (signal) => withImportWorker(signal, (worker) => task(worker, signal)));
}

function showStudy({ library, router }: Services, studySummary: StudySummary): void {
  library.reopenCount++;
  router.navigate({ view: "overview", params: library.getRouteParams(studySummary) });
}

export interface OpenFilesOptions {
  /** If set, the paths are used as they are. Otherwise a common root directory is removed, and gives the title. */
  title?: string;
  setup?: StudyConfig;
  /** Imports with `setup` and never shows the import screen. */
  isConfirmed?: boolean;
  store?: StoreStudyOptions;
  /** Defaults to true. */
  shouldNavigate?: boolean;
}

/** Imports files as a new study, through the import screen if some need a decision. Undefined on error or cancel. */
export async function openFiles(
  services: Services,
  pickedFiles: PickedFile[],
  { title, setup, isConfirmed, store, shouldNavigate = true }: OpenFilesOptions = {},
): Promise<StoredStudy | undefined> {
  const { router, library, foregroundJob, getStore } = services;
  const files = title === undefined ? stripRootDirectory(pickedFiles) : pickedFiles;
  const parentDirectories = files === pickedFiles ? [] : [pickedFiles[0].path.split("/")[0]];
  const hasNamedRoots = title === undefined && files === pickedFiles;
  const fileTitle = pickedFiles.length === 1 ? pickedFiles[0].path.replace(/\.\w+$/, "") : "Imported logs";
  const options = { title: title ?? parentDirectories[0] ?? fileTitle, setup, parentDirectories, hasNamedRoots };
  const isLinkedStudyMissing = router.params.study !== undefined && !library.find(router.params);

  const storeFiles = (worker: ImportWorker, signal: AbortSignal, write: StudyTask): Promise<StoredStudy> =>
    storeStudy(library, (storageId) => worker.call((api) => write(api, storageId)), { signal, ...store });
  const importWithSetup = (chosenSetup?: StudyConfig): Promise<StoredStudy | undefined> =>
    runInImportWorker(foregroundJob, "Importing", (worker, signal) =>
      storeFiles(worker, signal, (api, storageId) =>
        api.importPickedFiles(files, { ...options, setup: chosenSetup }, storageId, createProgressProxy(foregroundJob)),
      ),
    );
  const importOrReview = async (): Promise<StoredStudy | undefined> => {
    const result = await runInImportWorker(foregroundJob, "Importing", (worker, signal) =>
      storeFiles(worker, signal, async (api, storageId) => {
        const outcome = await api.importOrSurveyFiles(files, options, storageId, createProgressProxy(foregroundJob));
        if ("survey" in outcome) throw new ReviewRequiredError(outcome.survey);
        return outcome;
      }).catch(async (error: unknown) => {
        if (!(error instanceof ReviewRequiredError)) throw error;
        return { survey: error.survey, component: (await import("./ImportScreen.svelte")).default };
      }),
    );
    if (!result || !("survey" in result)) return result;
    return getStore(PendingImport).review(result.component, {
      ...options,
      files,
      survey: result.survey,
      importWithSetup,
    });
  };

  const storedStudy = await (isConfirmed ? importWithSetup(setup) : importOrReview());
  if (!storedStudy || !shouldNavigate) return storedStudy;
  getStore(PendingImport).close();
  // If the route named a missing study, keep its view and parameters.
  if (isLinkedStudyMissing) router.set({ study: storedStudy.id }, true);
  else showStudy(services, storedStudy);
  return storedStudy;
}

/** Copies `base` if it is a site's study or another tab replaced it. Returns undefined on error or abort. */
async function deriveStudy(
  services: Services,
  base: Session,
  title: string,
  write: (api: Remote<typeof tasks>, source: FileSource, storageId: string) => Promise<StudySummary>,
  keepsSource = false,
): Promise<StoredStudy | undefined> {
  const { library, foregroundJob } = services;
  const source = proxy({ ...base.study.source });
  const stored = await runInImportWorker(foregroundJob, title, (worker, signal) =>
    storeStudy(library, (storageId) => worker.call((api) => write(api, source, storageId)), {
      base,
      keepsSource,
      signal,
    }),
  );
  if (stored) showStudy(services, stored);
  return stored;
}

export function applyConfigToSession(
  services: Services,
  session: Session,
  config: StudyConfig,
): Promise<StoredStudy | undefined> {
  return deriveStudy(
    services,
    session,
    "Applying the set-up",
    (api, source, storageId) =>
      api.rewriteWithConfig(source, config, storageId, createProgressProxy(services.foregroundJob)),
    true,
  );
}

export async function addFiles(services: Services, session: Session, files: PickedFile[]): Promise<void> {
  const { foregroundJob, getStore } = services;
  const { studySummary, manifest } = session;
  const retention = new AbortController();
  await retainStudy(foregroundJob, studySummary, retention.signal);
  const result = await deriveStudy(services, session, "Adding to the study", (api, source, storageId) =>
    api.addFilesToStudy(source, files, storageId, createProgressProxy(foregroundJob)),
  );
  if (!result) return retention.abort();
  const replaced = isStoredStudy(studySummary) && studySummary.id === result.id ? studySummary : undefined;
  const lastAddition = getStore(LastAddition);
  lastAddition.dismiss();
  lastAddition.current = { result, baseManifest: manifest, replaced, retention };
}

export async function downloadStudyZip({ foregroundJob }: Services, studySummary: StudySummary): Promise<void> {
  const retention = new AbortController();
  const zip = await runInImportWorker(foregroundJob, "Making the zip", async (worker) => {
    await retainStudy(foregroundJob, studySummary, retention.signal);
    const source = proxy(createStudySource(studySummary));
    // A published study was scanned at publication and is already public.
    if (isPrivateStudy({ isLocal: isStoredStudy(studySummary) })) {
      const reportProgress = proxy(
        (done: number) => void (foregroundJob.progress = { file: studySummary.title, done, trajectories: 0 }),
      );
      const warnings = await worker.call((api) => api.scanForCredentials(source, reportProgress));
      if (warnings.length > 0) await foregroundJob.confirmWarning(warnings, "Save anyway");
    }
    return worker.call((api) => api.createZipFromSource(source));
  });
  retention.abort();
  if (zip) downloadBlob(`${toSlug(studySummary.title)}.zip`, zip);
}
