import * as z from "zod/mini";
import type { DownloadCache } from "./client";

/** An entry that does not match `schema` is a cache miss. */
export async function readCachedJson<T>(
  cache: DownloadCache,
  key: string,
  schema: z.ZodMiniType<T>,
): Promise<T | undefined> {
  try {
    const blob = await cache.get(key);
    return blob && z.parse(schema, JSON.parse(await blob.text()));
  } catch {
    return undefined;
  }
}

export function writeCachedJson<T>(
  cache: DownloadCache,
  key: string,
  schema: z.ZodMiniType<T>,
  data: T,
): Promise<void> {
  return cache.put(key, new Blob([JSON.stringify(z.parse(schema, data))]));
}
