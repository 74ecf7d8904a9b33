import PQueue from "p-queue";
import { computeShortId } from "../util/hash";
import { formatMebibytes } from "../util/limits";
import { SourceClient } from "./client";
import type { RemoteFile, SourceListing } from "./listing";
import { type SourceLocation, getCacheScope, parseSourceUrl } from "./location";
import { sumFileSizes } from "./selection";
import { SourceError } from "./source-error";
import { DOWNLOAD_CONCURRENCY, FileTransfer, computeChecksum } from "./transfer";

/** Of one file, which Node holds in memory until it is verified. */
export const MAX_DOWNLOAD_BYTES = 2 ** 31;
/** Larger files are downloaded one at a time, which bounds the memory in use. */
const MAX_CONCURRENT_FILE_BYTES = 2 ** 26;
/** A smaller file is not worth the cache lookup for a partial download. */
const MIN_RESUMABLE_BYTES = 100_000;
const PROGRESS_INTERVAL_MS = 100;

export interface DownloadedFile {
  path: string;
  cacheKey: string;
  blob: Blob;
}

/** By content, so a file that a later commit did not change is not downloaded again. */
export function getCacheKey(source: SourceLocation, { checksum, url }: RemoteFile): string {
  return `${getCacheScope(source)}/${checksum ?? `url-${computeShortId(url)}`}`;
}

/**
 * Resolves with all of `files` or rejects, so a partial download never becomes a study. What was received stays in the
 * cache, and the next call continues from it.
 */
export async function downloadFiles(
  { options }: SourceClient,
  listing: SourceListing,
  files: RemoteFile[],
): Promise<DownloadedFile[]> {
  const source = parseSourceUrl(listing.url);
  const oversizedFile = files.find(({ size }) => size > MAX_DOWNLOAD_BYTES);
  if (oversizedFile) {
    const message = `${oversizedFile.path} is over the limit of ${formatMebibytes(MAX_DOWNLOAD_BYTES)} for a download`;
    throw new SourceError("other", `${message}. Exclude it, or clone the repository and import it from disk`);
  }

  // The first failure stops the other transfers.
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal, ...(options.signal ? [options.signal] : [])]);
  const client = new SourceClient({ ...options, signal });
  const uniqueFiles = new Map(files.map((file) => [getCacheKey(source, file), file]));
  const totalBytes = sumFileSizes(uniqueFiles.values());
  const blobs = new Map<string, Blob>();
  let [receivedBytes, lastReportTime] = [0, -Infinity];

  async function loadFile(cacheKey: string, file: RemoteFile): Promise<void> {
    signal.throwIfAborted();
    let reportedBytes = 0;
    const reportBytes = (byteCount: number): void => {
      receivedBytes += byteCount - reportedBytes;
      reportedBytes = byteCount;
      if (performance.now() - lastReportTime < PROGRESS_INTERVAL_MS) return;
      lastReportTime = performance.now();
      options.onProgress?.({ label: file.path, receivedBytes, totalBytes });
    };
    const cachedBlob = await options.cache.get(cacheKey);
    if (cachedBlob?.size !== file.size) await downloadToCache(client, source, file, reportBytes);
    const blob = cachedBlob?.size === file.size ? cachedBlob : await options.cache.get(cacheKey);
    if (!blob) throw new SourceError("other", `${file.path} was removed from the download cache. Try again`);
    blobs.set(cacheKey, blob);
    reportBytes(file.size);
  }

  const smallFileQueue = new PQueue({ concurrency: DOWNLOAD_CONCURRENCY - 1 });
  const largeFileQueue = new PQueue({ concurrency: 1 });
  await Promise.all(
    [...uniqueFiles].map(([cacheKey, file]) =>
      (file.size > MAX_CONCURRENT_FILE_BYTES ? largeFileQueue : smallFileQueue).add(() =>
        loadFile(cacheKey, file).catch((error: unknown) => controller.abort(error)),
      ),
    ),
  );
  signal.throwIfAborted();
  return files.map((file) => {
    const cacheKey = getCacheKey(source, file);
    return { path: file.path, cacheKey, blob: blobs.get(cacheKey)! };
  });
}

async function downloadToCache(
  client: SourceClient,
  source: SourceLocation,
  file: RemoteFile,
  onProgress: (receivedBytes: number) => void,
): Promise<void> {
  const { cache } = client.options;
  const { path, size, checksum, url, accept } = file;
  if (!url && source.kind === "file")
    throw new SourceError("other", `${path} was removed from the download cache. Try again`);
  if (!url) {
    const message = `${path} is in Git LFS in a private repository, which GitHub's API does not serve`;
    throw new SourceError("other", `${message}. Exclude it, or clone the repository and import it from disk`);
  }
  const createMismatchError = (): SourceError =>
    new SourceError("transient", `${path} does not match the size and checksum in the listing. Try again`);

  const service = source.kind === "file" ? undefined : source.kind;
  const request = { url, subject: path, service, headers: accept ? { accept } : undefined };
  const transfer = new FileTransfer(client, request, true, (receivedBytes) => {
    if (receivedBytes <= size) return onProgress(receivedBytes);
    throw createMismatchError();
  });
  const cacheKey = getCacheKey(source, file);
  const partialKey = `${cacheKey}.part`;
  const isResumable = size >= MIN_RESUMABLE_BYTES;
  const partialBlob = isResumable && (await cache.get(partialKey));
  if (partialBlob) transfer.blob = partialBlob;
  try {
    const blob = await transfer.run(async (blob) => {
      const algorithm = checksum?.startsWith("git-") ? "git" : "sha256";
      if (blob.size !== size || (checksum && (await computeChecksum(blob, algorithm)) !== checksum))
        throw createMismatchError();
    });
    await cache.put(cacheKey, blob);
  } finally {
    const { blob } = transfer;
    if (isResumable && blob.size > 0 && blob.size < size) await cache.put(partialKey, blob);
    else if (partialBlob) await cache.delete(partialKey);
  }
}
