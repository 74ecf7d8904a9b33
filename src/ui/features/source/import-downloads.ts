import { proxy } from "comlink";
import type { DownloadedFile } from "../../../sources/download";
import type { StudyConfig } from "../../../study/config-schema";
import type { Services } from "../../app/service-context";
import { deleteUnreferencedFiles } from "../../services/storage/file-retention";
import { finalizeStoredStudy } from "../../services/storage/finalize-study";
import { type StoreStudyOptions, storeStudy } from "../../services/storage/store-study";
import type { StoredStudy } from "../../services/storage/study-record";
import { allocateStorageId, createIndexedDbFileStore } from "../../services/storage/study-storage";
import { createProgressProxy, openFiles, runInImportWorker } from "../import/study-actions";

interface ImportDownloadsOptions extends Pick<StoreStudyOptions, "createSource"> {
  title: string;
  setup: StudyConfig;
  laterSetup?: StudyConfig;
  /** Skips the import screen. */
  isConfirmed: boolean;
}

/** Resolves to undefined on error or cancellation. */
export function importDownloads(
  services: Services,
  downloads: DownloadedFile[],
  { title, laterSetup, isConfirmed, createSource, ...options }: ImportDownloadsOptions,
): Promise<StoredStudy | undefined> {
  const { library, foregroundJob } = services;
  const files = downloads.map(({ path, blob }) => ({ path, file: new File([blob], path) }));
  // A finished study among the files keeps its own set-up unless it is given one.
  const setup = Object.keys(options.setup).length > 0 ? options.setup : undefined;
  if (!laterSetup)
    return openFiles(services, files, { title, setup, isConfirmed, store: { createSource }, shouldNavigate: false });

  // Repeats the sender's two steps. One import with the later set-up could give other trajectory ids.
  return runInImportWorker(foregroundJob, "Importing", async (worker, signal) => {
    const baseId = await allocateStorageId();
    try {
      const base = await worker.call((api) =>
        api.importPickedFiles(files, { title, setup }, baseId, createProgressProxy(foregroundJob)),
      );
      await finalizeStoredStudy(baseId, base, signal);
      const baseFiles = proxy(createIndexedDbFileStore(baseId));
      return await storeStudy(
        library,
        (storageId) =>
          worker.call((api) =>
            api.rewriteWithConfig(baseFiles, laterSetup, storageId, createProgressProxy(foregroundJob)),
          ),
        { createSource, signal },
      );
    } finally {
      await deleteUnreferencedFiles(baseId);
    }
  });
}
