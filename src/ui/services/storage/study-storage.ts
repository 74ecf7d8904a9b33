// The studies in this browser. A version's files are written under a new storage id, and then one record is switched.
import type { Bytes, FileStore } from "../../../util/files";
import { SOURCE_TABLES_FILE, MANIFEST_FILE } from "../../../study/manifest";
import { IS_PERSISTENT, getPrefixRange } from "./indexed-db";
import { openStudyDatabase } from "./study-database";
import { type StoredStudy, parseStudyRecord, serializeStudyRecord } from "./study-record";
import { createRandomId } from "../../../util/random-id";

export function createIndexedDbFileStore(storageId: string): FileStore {
  return {
    read: async (path) => (await openStudyDatabase()).get("files", [storageId, path]),
    async write(path, bytes) {
      // Storing a typed-array view would store its entire backing buffer.
      await (await openStudyDatabase()).put("files", bytes.slice(), [storageId, path]);
    },
  };
}

/** Newest first. */
export async function listStoredStudies(): Promise<StoredStudy[]> {
  const records = await (await openStudyDatabase()).getAll("studies");
  return records.map(parseStudyRecord).sort((a, b) => b.storedAt - a.storedAt);
}

export async function allocateStorageId(): Promise<string> {
  if (!IS_PERSISTENT) {
    throw new Error(
      "a page that was opened from a file stores no studies, since every other local file could read them; use gramscope open, or a site",
    );
  }
  const storageId = createRandomId();
  await (await openStudyDatabase()).put("unfinished", { shelf: storageId, started: Date.now() });
  return storageId;
}

/** Atomically replaces all files under `storageId` with `files`. */
export async function replaceFiles(storageId: string, files: Map<string, Bytes>): Promise<void> {
  const { store, done } = (await openStudyDatabase()).transaction("files", "readwrite");
  await Promise.all([
    store.delete(getPrefixRange(storageId)),
    ...[...files].map(([path, bytes]) => store.put(bytes, [storageId, path])),
    done,
  ]);
}

/**
 * Atomically makes `study` the current version under its id. If the id is in use and `canReplace` returns false,
 * `study` gets the id with a numeric suffix. If `canReplace` throws, nothing is written.
 */
export async function commitStudy(
  study: StoredStudy,
  canReplace: (current: StoredStudy) => boolean,
): Promise<StoredStudy> {
  const transaction = (await openStudyDatabase()).transaction(["studies", "unfinished"], "readwrite");
  const [studies, unreferenced] = [transaction.objectStore("studies"), transaction.objectStore("unfinished")];
  const existingStudies = (await studies.getAll()).map(parseStudyRecord);
  const replaced = existingStudies.find((current) => current.id === study.id && canReplace(current));

  const committed = { ...study };
  if (replaced) {
    // All empty studies have one hash, so it must not link them.
    const replacedKeys = [...replaced.earlierKeys, ...(replaced.trajectories > 0 ? [replaced.hash] : [])];
    committed.earlierKeys = [...new Set([...replacedKeys, ...study.earlierKeys])];
  } else
    for (let suffix = 2; existingStudies.some(({ id }) => id === committed.id); suffix++)
      committed.id = `${study.id}-${suffix}`;
  await Promise.all([
    replaced && unreferenced.put({ shelf: replaced.storageId, started: Date.now(), retired: true }),
    studies.put(serializeStudyRecord(committed)),
    unreferenced.delete(study.storageId),
    transaction.done,
  ]);
  return committed;
}

/** If a stored study has the same files as `study`, adds the origin of `study` to it and returns it. */
export async function mergeIntoDuplicate(study: StoredStudy): Promise<StoredStudy | undefined> {
  const transaction = (await openStudyDatabase()).transaction(["studies", "files"], "readwrite");
  const [studies, files] = [transaction.objectStore("studies"), transaction.objectStore("files")];
  // The hash covers neither the title and provenance nor the tables that await a set-up.
  const hasSameFile = async ({ storageId }: StoredStudy, path: string): Promise<boolean> => {
    const [first = "", second = ""] = await Promise.all(
      [storageId, study.storageId].map((id) => files.get([id, path])),
    );
    return indexedDB.cmp(first, second) === 0;
  };
  for (const other of (await studies.getAll()).map(parseStudyRecord).filter(({ hash }) => hash === study.hash)) {
    if (!(await hasSameFile(other, MANIFEST_FILE)) || !(await hasSameFile(other, SOURCE_TABLES_FILE))) continue;
    const earlierKeys = [...new Set([...other.earlierKeys, ...study.earlierKeys])];
    const merged = {
      ...other,
      earlierKeys,
      sourceUrl: study.sourceUrl ?? other.sourceUrl,
      source: study.source ?? other.source,
    };
    await Promise.all([studies.put(serializeStudyRecord(merged)), transaction.done]);
    return merged;
  }
  return undefined;
}

/** Removes the record. Garbage collection deletes the files. */
export async function removeStudy(id: string): Promise<void> {
  const transaction = (await openStudyDatabase()).transaction(["studies", "unfinished"], "readwrite");
  const studies = transaction.objectStore("studies");
  const record = await studies.get(id);
  await Promise.all([
    record && transaction.objectStore("unfinished").put({ shelf: record.shelf, started: Date.now(), retired: true }),
    studies.delete(id),
    transaction.done,
  ]);
}
