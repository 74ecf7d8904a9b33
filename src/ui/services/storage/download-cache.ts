// The files downloaded from sources. They let a download resume, and another set-up reuse it.
import type { DBSchema } from "idb";
import type { DownloadCache } from "../../../sources/client";
import { getCacheScope, parseSourceUrl } from "../../../sources/location";
import type { Bytes } from "../../../util/files";
import { createDatabaseOpener, getPrefixRange } from "./indexed-db";
import { listStoredStudies } from "./study-storage";

/** How long the downloads of a source that no stored study came from are kept. */
const UNUSED_DOWNLOAD_TTL_MS = 7 * 86_400_000;
/** Smaller files are stored as bytes, since the browser writes and syncs a separate file for each Blob. */
const MIN_BLOB_BYTES = 2 ** 16;

interface DownloadDatabaseSchema extends DBSchema {
  files: { key: string[]; value: Blob | Bytes };
  /** When each scope was last written, in milliseconds since the Unix epoch. */
  scopes: { key: string; value: number };
}

const openDownloadDatabase = createDatabaseOpener<DownloadDatabaseSchema>("gramscope-downloads", 1, (database) => {
  database.createObjectStore("files");
  database.createObjectStore("scopes");
});

export const indexedDbDownloadCache: DownloadCache = {
  async get(key) {
    const value = await (await openDownloadDatabase()).get("files", key.split("/"));
    return value instanceof Uint8Array ? new Blob([value]) : value;
  },
  async put(key, blob) {
    const value = blob.size < MIN_BLOB_BYTES ? new Uint8Array(await blob.arrayBuffer()) : blob;
    const transaction = (await openDownloadDatabase()).transaction(["files", "scopes"], "readwrite");
    await Promise.all([
      transaction.objectStore("files").put(value, key.split("/")),
      transaction.objectStore("scopes").put(Date.now(), key.split("/")[0]),
      transaction.done,
    ]);
  },
  delete: async (key) => (await openDownloadDatabase()).delete("files", key.split("/")),
};

/** Deletes the expired downloads, and those of `releasedUrl`, unless a stored study came from them. */
export async function deleteUnusedDownloads(releasedUrl?: string): Promise<void> {
  const getScope = (url: string): string => getCacheScope(parseSourceUrl(url));
  const usedScopes = (await listStoredStudies()).flatMap(({ source }) => (source ? getScope(source.url) : []));
  const releasedScope = releasedUrl && getScope(releasedUrl);
  const transaction = (await openDownloadDatabase()).transaction(["files", "scopes"], "readwrite");
  for await (const cursor of transaction.objectStore("scopes")) {
    const isExpired = cursor.key === releasedScope || cursor.value < Date.now() - UNUSED_DOWNLOAD_TTL_MS;
    if (!isExpired || usedScopes.includes(cursor.key)) continue;
    await Promise.all([transaction.objectStore("files").delete(getPrefixRange(cursor.key)), cursor.delete()]);
  }
  await transaction.done;
}
