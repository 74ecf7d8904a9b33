// Downloads one file, and continues with a range request when the connection drops.
import { sha1 } from "@noble/hashes/legacy.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { SourceClient, SourceRequest } from "./client";
import { SourceError, hasStatus } from "./source-error";

export const DOWNLOAD_CONCURRENCY = 6;
/** Chunks are moved into a Blob at this size, since a browser can page a Blob to disk. */
const MAX_BUFFERED_BYTES = 2 ** 24;

export class FileTransfer {
  /** The bytes received so far. */
  blob = new Blob();
  /** Of the latest response. */
  headers = new Headers();
  private maxReceivedBytes = 0;

  /** `onProgress` may throw, to refuse a size. `isImmutable` means that `request.url` is pinned to a commit. */
  constructor(
    private readonly client: SourceClient,
    private readonly request: SourceRequest,
    private readonly isImmutable: boolean,
    private readonly onProgress: (receivedBytes: number, headers: Headers) => void,
  ) {}

  /** `verify` runs on the complete file. If it throws a transient error, the download starts again. */
  run(verify?: (blob: Blob) => Promise<void>): Promise<Blob> {
    const attempt = async (): Promise<Blob> => {
      try {
        await this.receive();
      } catch (error) {
        if (!hasStatus(error, 416)) throw error;
        this.blob = new Blob();
        await this.receive();
      }
      const { blob } = this;
      this.blob = new Blob();
      await verify?.(blob);
      return blob;
    };
    return this.client.retry(attempt, () => {
      const hasMadeProgress = this.blob.size > this.maxReceivedBytes;
      this.maxReceivedBytes = Math.max(this.maxReceivedBytes, this.blob.size);
      return hasMadeProgress;
    });
  }

  private receive(): Promise<void> {
    const previousVersion = getResponseVersion(this.headers);
    const offset = this.isImmutable || previousVersion ? this.blob.size : 0;
    const headers = { ...this.request.headers, ...(offset > 0 && { range: `bytes=${offset}-` }) };
    return this.client.send({ ...this.request, headers }, async (response, chunks) => {
      const isContinuation = response.status === 206;
      const hasChanged = !this.isImmutable && getResponseVersion(response.headers) !== previousVersion;
      if (!isContinuation || hasChanged) this.blob = new Blob();
      if (isContinuation && hasChanged)
        throw new SourceError("transient", `${this.request.subject} changed during the download. Try again`);
      if (!isContinuation) this.headers = response.headers;

      let [buffered, receivedBytes] = [[] as Uint8Array<ArrayBuffer>[], this.blob.size];
      try {
        this.onProgress(receivedBytes, this.headers);
        for await (const chunk of chunks) {
          buffered.push(chunk);
          this.onProgress((receivedBytes += chunk.length), this.headers);
          if (receivedBytes - this.blob.size > MAX_BUFFERED_BYTES)
            [this.blob, buffered] = [new Blob([this.blob, ...buffered]), []];
        }
      } finally {
        this.blob = new Blob([this.blob, ...buffered]);
      }
    });
  }
}

function getResponseVersion(headers: Headers): string | null {
  return headers.get("etag") ?? headers.get("last-modified");
}

/** In the form of `RemoteFile.checksum`. Streams, since a file can be larger than a typed array. */
export async function computeChecksum(blob: Blob, algorithm: "git" | "sha256"): Promise<string> {
  const hash =
    algorithm === "git" ? sha1.create().update(new TextEncoder().encode(`blob ${blob.size}\0`)) : sha256.create();
  // Small slices keep the page responsive.
  for (let start = 0; start < blob.size; start += 2 ** 21)
    hash.update(new Uint8Array(await blob.slice(start, start + 2 ** 21).arrayBuffer()));
  return `${algorithm}-${bytesToHex(hash.digest())}`;
}
