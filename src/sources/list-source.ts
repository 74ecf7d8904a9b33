import { computeShortId } from "../util/hash";
import { readCachedJson, writeCachedJson } from "./cached-json";
import type { SourceClient } from "./client";
import { getCacheKey } from "./download";
import { findUnchangedChecksum, listFileSource } from "./file-url";
import { listGitHubSource } from "./github";
import { listHubSource } from "./hub";
import { type SourceListing, sourceContentsSchema } from "./listing";
import {
  type SourceLocation,
  formatSourceUrl,
  getCacheScope,
  getPinnedVersion,
  isPublishedStudy,
  parseSourceUrl,
} from "./location";
import { listPublishedStudy } from "./published-study";

/**
 * Lists every file of `source` and pins its version. A pinned source that was listed before needs no request.
 * A file URL that is larger than `expectedBytes` counts as changed.
 */
export async function listSource(
  client: SourceClient,
  source: SourceLocation,
  expectedBytes?: number,
): Promise<SourceListing> {
  const pinnedSource =
    source.kind === "file"
      ? { ...source, sha256: source.sha256 ?? (await findUnchangedChecksum(client, source)) }
      : source;
  const cachedListing = getPinnedVersion(pinnedSource) && (await readCachedListing(client, pinnedSource));
  if (cachedListing) return cachedListing;

  const listing = await fetchListing(client, source, expectedBytes);
  const key = getListingKey(client, parseSourceUrl(listing.url));
  await writeCachedJson(client.options.cache, key, sourceContentsSchema, listing);
  return listing;
}

function fetchListing(client: SourceClient, source: SourceLocation, expectedBytes?: number): Promise<SourceListing> {
  if (source.kind === "github") return listGitHubSource(client, source);
  if (source.kind === "hub") return listHubSource(client, source);
  return isPublishedStudy(source) ? listPublishedStudy(client, source) : listFileSource(client, source, expectedBytes);
}

async function readCachedListing(client: SourceClient, source: SourceLocation): Promise<SourceListing | undefined> {
  const { cache } = client.options;
  const contents = await readCachedJson(cache, getListingKey(client, source), sourceContentsSchema);
  if (!contents) return undefined;
  const [file] = contents.files;
  const isFileMissing = source.kind === "file" && (await cache.get(getCacheKey(source, file)))?.size !== file.size;
  return isFileMissing ? undefined : { ...contents, url: formatSourceUrl(source) };
}

/** A listing's download URLs depend on the endpoints, and on whether there is a token. */
function getListingKey(client: SourceClient, source: SourceLocation): string {
  const hasToken = source.kind !== "file" && client.getToken(source.kind) !== "";
  return `${getCacheScope(source)}/listing-${computeShortId(formatSourceUrl(source), client.options.endpoints, hasToken)}`;
}
