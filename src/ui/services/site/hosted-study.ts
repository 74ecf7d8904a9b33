// A site's study, with a fallback to copies in IndexedDB. Every file is checked against the manifest that was opened,
// wherever it comes from, so two versions of a study cannot mix.
import { type StudySummary, getStudyFileUrl } from "../../../study/catalogue";
import { listInitialFiles } from "../../../study/chart-table";
import { type Bytes, type FileSource, encodeJson } from "../../../util/files";
import { MANIFEST_FILE, PRECOMPUTED_RESULTS_FILE } from "../../../study/manifest";
import { type Study, openStudy, readVerifiedFile } from "../../../study/study";
import { isSingleFile } from "./embedded-files";
import { isHttpUrl, createSiteSource } from "./site";
import { replaceFiles, createIndexedDbFileStore, listStoredStudies } from "../storage/study-storage";
import type { StoredStudy } from "../storage/study-record";

export interface OpenedStudy {
  study: Study;
  precomputedFile: Promise<Bytes | undefined>;
}

export async function openWithPrecomputedResults(source: FileSource): Promise<OpenedStudy> {
  const precomputedFile = source.read(PRECOMPUTED_RESULTS_FILE).catch(() => undefined);
  return { study: await openStudy(source), precomputedFile };
}

/** Where a study is served. It stays the same when the study is republished. */
export function getSourceUrl({ id }: StudySummary): string {
  return isHttpUrl(id) ? id : new URL(getStudyFileUrl(id, "", ""), location.href).pathname;
}

/** Where storage is denied, the site still works. */
function listOfflineCopies(): Promise<StoredStudy[]> {
  return listStoredStudies().catch(() => []);
}

export async function openHostedStudy(studySummary: StudySummary): Promise<OpenedStudy> {
  const site = createSiteSource(studySummary);
  if (isSingleFile()) return openWithPrecomputedResults(site);
  const sourceUrl = getSourceUrl(studySummary);
  const { study, precomputedFile } = await openWithPrecomputedResults(site).catch(async (error) => {
    // Falls back to the cached score files, and then to the latest offline copy.
    const offlineCopy = (await listOfflineCopies()).find((stored) => stored.sourceUrl === sourceUrl);
    return openWithPrecomputedResults(createIndexedDbFileStore(sourceUrl))
      .catch(() =>
        offlineCopy
          ? openWithPrecomputedResults(createIndexedDbFileStore(offlineCopy.storageId))
          : Promise.reject(error),
      )
      .catch(() => Promise.reject(toOfflineError("study", error)));
  });
  return { study: { ...study, source: createHostedSource({ ...studySummary, hash: study.hash }) }, precomputedFile };
}

/** Reads from an offline copy of this version if there is one, and otherwise from the site. */
export function createHostedSource(studySummary: StudySummary): FileSource {
  const site = createSiteSource(studySummary);
  if (isSingleFile()) return site;
  let offlineCopy: FileSource | undefined;
  const findOfflineCopy = async (): Promise<void> => {
    const stored = (await listOfflineCopies()).find(({ hash }) => hash === studySummary.hash);
    if (stored) offlineCopy = createIndexedDbFileStore(stored.storageId);
  };
  // IndexedDB can take longer to open than a file takes to download, so the first reads do not wait for it.
  void findOfflineCopy();

  async function readOffline(path: string, siteError: Error): Promise<Bytes | undefined> {
    // The copy may have been made since the study was opened.
    await findOfflineCopy();
    const scoreCache = createIndexedDbFileStore(getSourceUrl(studySummary));
    const bytes = (await offlineCopy?.read(path)) ?? (await scoreCache.read(path).catch(() => undefined));
    // A copy is complete, so a file that it lacks is an optional one that the site lacks too.
    if (bytes || (await offlineCopy?.read(MANIFEST_FILE))) return bytes;
    throw toOfflineError(path.startsWith("transcripts/") ? "transcript" : "file", siteError);
  }

  return {
    async read(path, version) {
      // Only files with a checksum have a `version`. The others can differ between studies with one hash.
      const bytes = version ? await offlineCopy?.read(path) : undefined;
      return bytes ?? site.read(path, version).catch((error) => readOffline(path, error));
    },
  };
}

/** The score files are small, so they are always cached, and a visited study's charts work offline. */
export async function cacheScoreFiles(
  studySummary: StudySummary,
  { study, precomputedFile }: OpenedStudy,
): Promise<void> {
  const files = new Map([[MANIFEST_FILE, encodeJson(study.manifest)]]);
  for (const path of listInitialFiles(study.manifest)) files.set(path, await readVerifiedFile(study, path));
  const precomputedBytes = await precomputedFile;
  if (precomputedBytes) files.set(PRECOMPUTED_RESULTS_FILE, precomputedBytes);
  await replaceFiles(getSourceUrl(studySummary), files);
}

/** Only a network failure, which `fetch` reports as a TypeError, is attributed to being offline. */
function toOfflineError(subject: string, error: Error): Error {
  if (!(error.cause instanceof TypeError)) return error;
  return new Error(`this ${subject} was not kept offline, and ${error.message}`, { cause: error });
}
