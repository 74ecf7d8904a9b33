import type { SourcePointer } from "../../../sources/pointer";
import type { StudySummary } from "../../../study/catalogue";
import type { StudyConfig } from "../../../study/config-schema";
import { openStudy } from "../../../study/study";
import { inheritSourcePointer } from "../session/source-pointer";
import { deleteUnreferencedFiles } from "./file-retention";
import { finalizeStoredStudy } from "./finalize-study";
import { allocateStorageId, commitStudy, createIndexedDbFileStore, mergeIntoDuplicate } from "./study-storage";
import { type StoredStudy, isStoredStudy } from "./study-record";
import type { StudyLibrary } from "./library.svelte";
import type { Session } from "../session/session";

export interface StoreStudyOptions {
  /** Writes a new version of the study with this id, or creates it. */
  id?: string;
  /** With `id`: rejects if the stored version has another hash. */
  expectedHash?: string;
  /** The study that this one is derived from. It is replaced only if it is stored and still the current version. */
  base?: Session;
  /** For an offline copy, where the study is served. */
  sourceUrl?: string;
  /** Gives the source that the study was imported from. If it throws, the study is not stored. */
  createSource?: (setup: StudyConfig) => SourcePointer | undefined;
  /** With `base`: only the set-up changed, so a link can still rebuild the study from the source of `base`. */
  keepsSource?: boolean;
  /** Aborts the computation of derived columns. */
  signal?: AbortSignal;
}

/**
 * Adds the study that `write` creates to the library, atomically. Without `id` or `base` it replaces nothing,
 * and resolves to the existing study if that has the same content.
 */
export async function storeStudy(
  library: StudyLibrary,
  write: (storageId: string) => Promise<StudySummary>,
  options: StoreStudyOptions = {},
): Promise<StoredStudy> {
  const { base, sourceUrl } = options;
  const storageId = await allocateStorageId();
  let stored: StoredStudy | undefined;
  try {
    const studySummary = await finalizeStoredStudy(storageId, await write(storageId), options.signal);
    // Registers the base, so that what was stored under its link id follows it.
    await base?.getIdentity();
    const earlierKeys = base ? [base.versionKey] : [];
    const source = await resolveSourcePointer(storageId, options);
    stored = await commitVersion(
      { ...studySummary, storageId, storedAt: Date.now(), sourceUrl, source, earlierKeys },
      options,
    );
  } finally {
    if (stored?.storageId !== storageId) await deleteUnreferencedFiles(storageId);
  }
  await library.publishChange();
  return stored;
}

async function resolveSourcePointer(
  storageId: string,
  { base, keepsSource, createSource }: StoreStudyOptions,
): Promise<SourcePointer | undefined> {
  if (createSource) return createSource((await openStudy(createIndexedDbFileStore(storageId))).manifest.setup);
  return base && keepsSource ? inheritSourcePointer(base) : undefined;
}

async function commitVersion(study: StoredStudy, { id, expectedHash, base }: StoreStudyOptions): Promise<StoredStudy> {
  if (id !== undefined) {
    return commitStudy({ ...study, id }, ({ hash }) => {
      if (expectedHash === undefined || hash === expectedHash) return true;
      throw new Error(`study "${id}" was changed in another tab: its hash is ${hash}, expected ${expectedHash}`);
    });
  }
  const studySummary = base?.studySummary;
  // The id stays, so that links to the study still open.
  if (studySummary && isStoredStudy(studySummary))
    return commitStudy({ ...study, id: studySummary.id }, ({ storageId }) => storageId === studySummary.storageId);
  return (await mergeIntoDuplicate(study)) ?? commitStudy(study, () => false);
}
