import { createContext } from "svelte";
import { WORKSPACE_FILE } from "../../../publish/site-files";
import { precomputeResults, loadPrecomputedResults } from "../../../view-state/precomputed-results";
import { type StudySummary, toStudySummary } from "../../../study/catalogue";
import { listDeferredColumns } from "../../../study/chart-table";
import type { FileSource } from "../../../util/files";
import { computeShortId } from "../../../util/hash";
import { type StudyContent, readStudyContent } from "../../../study/identity";
import { AsyncLruCache } from "../../../util/async-lru-cache";
import { type Manifest, PRECOMPUTED_RESULTS_FILE } from "../../../study/manifest";
import { StudyReader } from "../../../study/reader";
import { labelScorings } from "../../../study/scorings";
import { type Study, loadChecksums } from "../../../study/study";
import { findSubset } from "../../../study/qualifications";
import { isSingleFile } from "../site/embedded-files";
import { SessionAnnotations } from "../annotations/session-annotations.svelte";
import { applyLinkedDerivations, findRestorableParams } from "./apply-linked-derivations";
import { readSavedDerivations } from "./saved-derivations";
import { startEngine } from "../database/query-engine";
import { retainFiles } from "../storage/file-retention";
import {
  createHostedSource,
  getSourceUrl,
  cacheScoreFiles,
  openHostedStudy,
  openWithPrecomputedResults,
} from "../site/hosted-study";
import { type StudyIdentity, type StudyVersion, resolveIdentity } from "../storage/identity-storage";
import { canInstallApp, installApp } from "../site/install-app";
import { isHttpUrl } from "../site/site";
import { createIndexedDbFileStore, listStoredStudies } from "../storage/study-storage";
import { isStoredStudy } from "../storage/study-record";
import { QueryManager } from "../database/query-manager.svelte";
import type { Services } from "../../app/service-context";
import type { StudyLibrary } from "../storage/library.svelte";
import type { ForegroundJob } from "../workers/foreground-job.svelte";

/** One open study. */
export interface Session {
  studySummary: StudySummary;
  /** Whether the study is in this browser's IndexedDB. */
  isLocal: boolean;
  study: Study;
  /** `study` without the derived columns that the URL adds. */
  baseStudy: Study;
  /** `study.manifest`, with display labels. It is never stored or hashed. */
  manifest: Manifest;
  reader: StudyReader;
  queryManager: QueryManager;
  annotations: SessionAnnotations;
  /** Identifies this version in storage: the hash of `baseStudy`, except for an empty study. */
  versionKey: string;
  /** Aborted when the study is closed. */
  signal: AbortSignal;
  /** Stable across set-ups, copies, added logs and republishing. The first call for a version reads its table. */
  getIdentity(): Promise<StudyIdentity>;
  /** Why the claims and reviews in a saved HTML file could not be loaded. */
  workspaceError?: unknown;
  /** The row index of the transcript that was open last, so that the list can scroll back to it. */
  lastOpenedRow?: number;
  readIds(): Promise<string[]>;
  /** Call after the first view's files have loaded, so that the engine's download does not delay them. */
  startEngine(): Promise<void>;
}

export type WorkspaceImporter = (data: unknown, version: StudyVersion, ids: string[]) => Promise<void>;

export const [useSession, provideSession, hasSession] = createContext<Session>();

/** False where a change makes a copy: for a site's study, and for a version that another tab has replaced. */
export function canReplaceStudy(library: StudyLibrary, { studySummary }: Session): boolean {
  return isStoredStudy(studySummary) && library.getVersionStatus(studySummary) !== "replaced";
}

export function createStudySource(studySummary: StudySummary): FileSource {
  return isStoredStudy(studySummary)
    ? createIndexedDbFileStore(studySummary.storageId)
    : createHostedSource(studySummary);
}

/**
 * Protects the stored files that `createStudySource(studySummary)` reads from garbage collection, until `signal`
 * has aborted and any export in progress has ended.
 */
export async function retainStudy(
  foregroundJob: ForegroundJob,
  studySummary: StudySummary,
  signal: AbortSignal,
): Promise<void> {
  // Where storage is denied, a site's study has no offline copy.
  const stored = isStoredStudy(studySummary)
    ? studySummary
    : (await listStoredStudies().catch(() => [])).find(({ hash }) => hash === studySummary.hash);
  if (!stored) return;
  const release = await retainFiles(stored.storageId);
  if (signal.aborted) release();
  else signal.addEventListener("abort", () => foregroundJob.settled.then(release));
}

function createStudyVersion(studySummary: StudySummary, study: Study, reader: StudyReader): StudyVersion {
  const { trajectories, setup } = study.manifest;
  // Unrelated tables that await a set-up all have the hash of the empty study.
  const isEmpty = trajectories === 0 && !setup.claims?.length;
  const contentCache = new AsyncLruCache<StudyContent>(1);
  return {
    key: isEmpty
      ? computeShortId(study.hash, isStoredStudy(studySummary) ? studySummary.storageId : getSourceUrl(studySummary))
      : study.hash,
    libraryId: studySummary.id,
    relatedKeys: isStoredStudy(studySummary) ? studySummary.earlierKeys : [],
    // A claim about a study would be checked against the wrong rows in a subset of it.
    readContent: async () =>
      isEmpty || findSubset(study.manifest)
        ? undefined
        : contentCache.get(study.hash, () => readStudyContent(study, reader)),
  };
}

async function loadEmbeddedWorkspace(
  study: Study,
  version: StudyVersion,
  reader: StudyReader,
  importWorkspace: WorkspaceImporter,
): Promise<void> {
  const bytes = await study.source.read(WORKSPACE_FILE);
  const data: unknown = bytes && JSON.parse(new TextDecoder().decode(bytes));
  if (!data) return;
  await importWorkspace(data, version, (await reader.readColumn("id")) as string[]);
}

/**
 * `importWorkspace` is given for the page's own session. The claims, reviews and drafts in a single HTML file are then
 * imported, and the reader's saved metrics are added to the URL, before this resolves.
 */
export async function openSession(
  services: Services,
  studySummary: StudySummary,
  signal: AbortSignal,
  importWorkspace?: WorkspaceImporter,
): Promise<Session> {
  const { foregroundJob, router } = services;
  const isLocal = isStoredStudy(studySummary);
  if (isLocal) await retainStudy(foregroundJob, studySummary, signal);
  const openedStudy = await (isLocal
    ? openWithPrecomputedResults(createStudySource(studySummary))
    : openHostedStudy(studySummary));
  const { precomputedFile } = openedStudy;
  if (!isLocal) void retainStudy(foregroundJob, { ...studySummary, hash: openedStudy.study.hash }, signal);
  const baseReader = new StudyReader(openedStudy.study);
  const version = createStudyVersion(studySummary, openedStudy.study, baseReader);
  // A link with a hash shows exactly its sender's columns.
  if (importWorkspace && !router.params.h) {
    // Storage can be denied.
    const saved = await readSavedDerivations({ getIdentity: () => resolveIdentity(version) }).catch(() => []);
    const restoredParams = await findRestorableParams(openedStudy.study, router.params, saved, signal);
    if (!signal.aborted && Object.keys(restoredParams).length > 0) router.set(restoredParams, true);
  }
  const study = await applyLinkedDerivations(openedStudy.study, router.params, signal);
  const reader = study === openedStudy.study ? baseReader : new StudyReader(study);
  // The list and transcript views need both files, so they are prefetched. Those views report any failure.
  if (router.route.view.startsWith("trajector"))
    void Promise.allSettled([loadChecksums(study), reader.readTableBytes(router.route.id ? ["id"] : [])]);
  const precomputedResults = await loadPrecomputedResults(study, precomputedFile);
  const deferredNames = listDeferredColumns(study.manifest);
  const readIds = (): Promise<string[]> => reader.readColumn("id") as Promise<string[]>;
  const annotations = new SessionAnnotations(services, study.manifest, readIds, signal);
  const queryManager = new QueryManager(
    precomputedResults,
    (onProgress) => startEngine(study.manifest, reader, onProgress, deferredNames),
    study,
    reader,
    annotations,
  );
  return {
    studySummary: isLocal ? studySummary : toStudySummary(study, studySummary.id),
    isLocal,
    study,
    baseStudy: openedStudy.study,
    manifest: labelScorings(study.manifest),
    reader,
    queryManager,
    annotations,
    versionKey: version.key,
    signal,
    async getIdentity() {
      // A large study's ids would compete with the engine for bandwidth.
      if (deferredNames.length > 0) await queryManager.start();
      return resolveIdentity(version);
    },
    workspaceError:
      importWorkspace && isSingleFile() && !isHttpUrl(studySummary.id)
        ? await loadEmbeddedWorkspace(study, version, reader, importWorkspace).catch((error) => error)
        : undefined,
    readIds,
    async startEngine() {
      await queryManager.start();
      if (!queryManager.isReady) return;
      // These tasks only fill caches, so their failures are ignored.
      const backgroundTasks = [
        isLocal &&
          study === openedStudy.study &&
          !precomputedResults &&
          precomputeResults(study, queryManager).then((bytes) =>
            createIndexedDbFileStore(studySummary.storageId).write(PRECOMPUTED_RESULTS_FILE, bytes),
          ),
        canInstallApp() && installApp(),
        canInstallApp() && !isLocal && !isHttpUrl(studySummary.id) && cacheScoreFiles(studySummary, openedStudy),
      ];
      await Promise.allSettled(backgroundTasks);
    },
  };
}
