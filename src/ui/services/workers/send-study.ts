// Sends a study to a worker. Reads go through the page, since a worker cannot read a single HTML file's contents.
import { proxy, transfer } from "comlink";
import zstdUrl from "zstd-files/zstd.wasm?url";
import type { FileSource } from "../../../util/files";
import { AsyncLruCache } from "../../../util/async-lru-cache";
import type { Study } from "../../../study/study";
import type { TransferredStudy } from "./receive-study";
import { fetchAsset } from "../site/site";

const zstdCache = new AsyncLruCache<ArrayBuffer>(1);

export function fetchZstd(): Promise<ArrayBuffer> {
  return zstdCache.get(zstdUrl, async () => (await fetchAsset(zstdUrl)).arrayBuffer());
}

export async function toTransferredStudy({ manifest, hash }: Study): Promise<TransferredStudy> {
  return { manifest, hash, zstd: await fetchZstd() };
}

/** Lets a worker read `source`. Comlink requires the proxy to be a top-level argument. */
export function createFileSourceProxy(source: FileSource): FileSource {
  return proxy({
    async read(path: string, version?: string) {
      const bytes = await source.read(path, version);
      // `fetch` and IndexedDB return a new buffer for every read, so it can be transferred without a copy.
      return bytes && transfer(bytes, [bytes.buffer]);
    },
  });
}
