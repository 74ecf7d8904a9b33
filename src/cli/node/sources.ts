// Downloads source URLs into a cache directory, so that a repeated or interrupted import requests only what it lacks.
import { openAsBlob } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { ImportFile } from "../../importers/inputs";
import { type DownloadCache, SourceClient } from "../../sources/client";
import { downloadFiles } from "../../sources/download";
import { type SourceEndpoints, sourceEndpointsSchema } from "../../sources/endpoints";
import { listSource } from "../../sources/list-source";
import type { SourceListing } from "../../sources/listing";
import { formatSourceName, hasUrlCredential, parseSourceUrl } from "../../sources/location";
import { selectSourceFiles, sumFileSizes } from "../../sources/selection";
import { SourceError } from "../../sources/source-error";
import type { StudyConfig } from "../../study/config-schema";
import { formatByteSize, formatPlural } from "../../util/format";
import { createRandomId } from "../../util/random-id";
import { findPermalinkRoute } from "../../view-state/route";
import { createInputFile } from "./files";
import { printProgress, printWarning } from "./output";

const TOKEN_VARIABLES = { github: "GITHUB_TOKEN", hub: "HF_TOKEN" } as const;

export function readSourceEndpoints(): SourceEndpoints {
  const readBaseUrl = (name: string): string | undefined => {
    const url = process.env[name]?.trim().replace(/\/+$/, "") || undefined;
    if (url && !/^https?:$/.test(URL.parse(url)?.protocol ?? "")) throw new Error(`${name} must be an http(s) URL`);
    return url;
  };
  return sourceEndpointsSchema.parse({
    githubApi: readBaseUrl("GITHUB_API_URL"),
    githubRaw: readBaseUrl("GITHUB_RAW_URL"),
    githubMedia: readBaseUrl("GITHUB_MEDIA_URL") ?? readBaseUrl("GITHUB_RAW_URL")?.concat("/media"),
    hub: readBaseUrl("HF_ENDPOINT"),
  });
}

function getCachePath(key: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "gramscope", "sources", key);
}

const directoryCache: DownloadCache = {
  get: async (key) => {
    try {
      return await openAsBlob(getCachePath(key));
    } catch {
      return undefined;
    }
  },
  async put(key, blob) {
    const path = getCachePath(key);
    // A source can be private.
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    // Renamed into position, so that no other process reads a partial file.
    const temporaryPath = `${path}.${createRandomId()}.tmp`;
    await writeFile(temporaryPath, blob.stream());
    await rename(temporaryPath, path);
  },
  delete: (key) => rm(getCachePath(key), { force: true }),
};

async function withSourceClient<T>(url: string, operation: (client: SourceClient) => Promise<T>): Promise<T> {
  const client = new SourceClient({
    fetch,
    endpoints: readSourceEndpoints(),
    cache: directoryCache,
    tokens: { github: process.env[TOKEN_VARIABLES.github], hub: process.env[TOKEN_VARIABLES.hub] },
    onProgress: ({ label, receivedBytes, totalBytes }) =>
      printProgress(
        `${formatByteSize(receivedBytes)}${totalBytes ? ` of ${formatByteSize(totalBytes)}` : ""}  ${label}`,
      ),
  });
  try {
    return await operation(client);
  } catch (cause) {
    const { kind } = parseSourceUrl(url);
    if (!(cause instanceof SourceError) || cause.kind !== "access" || kind === "file") throw cause;
    throw new Error(`${cause.message} (the token is read from ${TOKEN_VARIABLES[kind]})`, { cause });
  } finally {
    printProgress("");
  }
}

export async function listSourceUrl(url: string): Promise<SourceListing> {
  if (findPermalinkRoute(url))
    throw new Error('a shared link has its own set-up; pass it alone to "gramscope open", or give its source\'s URL');
  return withSourceClient(url, (client) => listSource(client, parseSourceUrl(url)));
}

/** Downloads the files that `setup` selects. They have the same paths as in the page, and so the same study hash. */
export async function downloadListing(listing: SourceListing, setup: StudyConfig = {}): Promise<ImportFile[]> {
  const selectedFiles = selectSourceFiles(listing, setup);
  const source = parseSourceUrl(listing.url);
  const name = hasUrlCredential(source) ? formatSourceName(source) : listing.url;
  if (selectedFiles.length === 0) throw new Error(`${name} has no data files that the set-up selects`);
  const size = formatByteSize(sumFileSizes(selectedFiles));
  printWarning(`source: ${name} (${formatPlural(selectedFiles.length, "file")}, ${size})`);
  const files = await withSourceClient(listing.url, (client) => downloadFiles(client, listing, selectedFiles));
  return files.map(({ path, cacheKey, blob }) => createInputFile(getCachePath(cacheKey), path, blob.size));
}
