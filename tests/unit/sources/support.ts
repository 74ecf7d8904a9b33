import { SourceClient } from "../../../src/sources/client";
import { downloadFiles } from "../../../src/sources/download";
import { sourceEndpointsSchema } from "../../../src/sources/endpoints";
import { listSource } from "../../../src/sources/list-source";
import { parseSourceUrl } from "../../../src/sources/location";
import { selectSourceFiles } from "../../../src/sources/selection";

export const TOKEN = "hf_plantedToken0123456789";

export function createMemoryCache() {
  const entries = new Map();
  return {
    entries,
    get: async (key) => entries.get(key),
    put: async (key, blob) => void entries.set(key, blob),
    delete: async (key) => void entries.delete(key),
  };
}

/** Its `fetch` refuses every host but loopback, so a default endpoint is never requested. */
export function createClient(endpoints = {}, options = {}) {
  return new SourceClient({
    fetch(url, init) {
      if (new URL(url).hostname !== "127.0.0.1") throw new Error(`unexpected request to ${url}`);
      return fetch(url, init);
    },
    endpoints: sourceEndpointsSchema.parse(endpoints),
    cache: createMemoryCache(),
    retryDelayMs: 1,
    ...options,
  });
}

/** The listing of `url`, and the text of each file that `setup` selects. */
export async function downloadSource(client, url, setup = {}) {
  const listing = await listSource(client, parseSourceUrl(url));
  const files = await downloadFiles(client, listing, selectSourceFiles(listing, setup));
  const entries = await Promise.all(files.map(async ({ path, blob }) => [path, await blob.text()]));
  return { listing, texts: Object.fromEntries(entries) };
}
