// A replaced or removed version's files are deleted only once no tab reads them.
import { getPrefixRange } from "./indexed-db";
import { openStudyDatabase } from "./study-database";
import { isPinned } from "./study-pins";

const LEASE_MS = 86_400_000;
const LEASE_RENEWAL_MS = 600_000;

/** Browsers withhold Web Locks from pages served over plain HTTP. There, readers renew a lease instead. */
const lockManager: LockManager | undefined = navigator.locks;

function getLockName(storageId: string): string {
  return `gramscope-files-${storageId}`;
}

/** Resolves once the files are protected from garbage collection, with the function that releases them. */
export function retainFiles(storageId: string): Promise<() => void> {
  if (!lockManager) {
    const timer = setInterval(() => renewLease(storageId).catch(console.warn), LEASE_RENEWAL_MS);
    return Promise.resolve(() => clearInterval(timer));
  }
  return new Promise((resolve, reject) => {
    lockManager
      .request(getLockName(storageId), { mode: "shared" }, () => new Promise<void>(resolve))
      .then(collectGarbage, reject);
  });
}

async function renewLease(storageId: string): Promise<void> {
  const { store, done } = (await openStudyDatabase()).transaction("unfinished", "readwrite");
  const entry = await store.get(storageId);
  await Promise.all([entry && store.put({ ...entry, started: Date.now() }), done]);
}

/** Never rejects: what it fails to delete stays listed for the next call. */
export async function collectGarbage(): Promise<void> {
  try {
    for (const { shelf: storageId, started, retired } of await (await openStudyDatabase()).getAll("unfinished")) {
      // Files that are not retired may belong to an import in another tab.
      if (!(retired && lockManager) && started > Date.now() - LEASE_MS) continue;
      const deleteUnlessPinned = async (): Promise<void> => {
        if (!(await isPinned(storageId))) await deleteUnreferencedFiles(storageId);
      };
      if (!lockManager) await deleteUnlessPinned();
      else
        await lockManager.request(
          getLockName(storageId),
          { ifAvailable: true },
          (lock) => lock && deleteUnlessPinned(),
        );
    }
  } catch (error) {
    console.warn("Garbage collection of study files failed", error);
  }
}

/** Does nothing if a study record has come to refer to the files. */
export async function deleteUnreferencedFiles(storageId: string): Promise<void> {
  const transaction = (await openStudyDatabase()).transaction(["files", "unfinished"], "readwrite");
  const unreferenced = transaction.objectStore("unfinished");
  if (!(await unreferenced.getKey(storageId))) return;
  await Promise.all([
    transaction.objectStore("files").delete(getPrefixRange(storageId)),
    unreferenced.delete(storageId),
    transaction.done,
  ]);
}
