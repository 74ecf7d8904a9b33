// A file or zip URL has no commit, so listing it downloads it, and its SHA-256 pins it.
import * as z from "zod/mini";
import { formatMebibytes } from "../util/limits";
import type { SourceClient } from "./client";
import { MAX_DOWNLOAD_BYTES, getCacheKey } from "./download";
import { readCachedJson, writeCachedJson } from "./cached-json";
import type { SourceListing } from "./listing";
import { type FileLocation, decodePath, formatSourceName, formatSourceUrl, getCacheScope } from "./location";
import { SourceError } from "./source-error";
import { FileTransfer, computeChecksum } from "./transfer";

const EXTENSION_PATTERN = /\.[a-z][a-z0-9]*$/i;
const EXTENSIONS_BY_TYPE = new Map([
  ["text/csv", ".csv"],
  ["text/tab-separated-values", ".tsv"],
  ["application/json", ".json"],
  ["application/x-ndjson", ".jsonl"],
]);

const lastDownloadSchema = z.object({ etag: z.string(), sha256: z.string() });

/** The checksum of the last download of `source`, if the server reports the same ETag now. */
export async function findUnchangedChecksum(client: SourceClient, source: FileLocation): Promise<string | undefined> {
  const lastDownload = await readCachedJson(client.options.cache, getLastDownloadKey(source), lastDownloadSchema);
  if (!lastDownload) return undefined;
  const request = { url: source.url, subject: formatSourceName(source), method: "HEAD" } as const;
  // Some servers reject HEAD. The download then reports any real failure.
  const etag = await client.send(request, async ({ headers }) => headers.get("etag")).catch(() => undefined);
  return etag === lastDownload.etag ? lastDownload.sha256 : undefined;
}

function getLastDownloadKey(source: FileLocation): string {
  return `${getCacheScope(source)}/last-download`;
}

/** `expectedBytes` is the size that the user confirmed. */
export async function listFileSource(
  client: SourceClient,
  source: FileLocation,
  expectedBytes = Infinity,
): Promise<SourceListing> {
  const { cache, onProgress } = client.options;
  const name = getFileName(source);
  const createChangedError = (): SourceError =>
    new SourceError("changed", `${formatSourceName(source)} has changed since the link was made`);

  const transfer = new FileTransfer(client, { url: source.url, subject: name }, false, (receivedBytes, headers) => {
    if (headers.get("content-type")?.includes("text/html"))
      throw new SourceError("other", `${formatSourceName(source)} is a web page. Give the URL that downloads the file`);
    // With content encoding, this is the compressed size.
    const statedBytes = Number(headers.get("content-length"));
    if (receivedBytes > expectedBytes) throw createChangedError();
    if (Math.max(receivedBytes, statedBytes) > MAX_DOWNLOAD_BYTES) {
      const message = `${name} is over the limit of ${formatMebibytes(MAX_DOWNLOAD_BYTES)} for a download`;
      throw new SourceError("other", `${message}. Download it with another tool, and import it from disk`);
    }
    onProgress?.({ label: name, receivedBytes, totalBytes: statedBytes >= receivedBytes ? statedBytes : undefined });
  });
  const blob = await transfer.run();
  const checksum = await computeChecksum(blob, "sha256");
  const sha256 = checksum.slice("sha256-".length);
  if (source.sha256 && source.sha256 !== sha256) throw createChangedError();

  const file = { path: name + (await findMissingExtension(name, blob, transfer.headers)), size: blob.size, checksum };
  await cache.put(getCacheKey(source, file), blob);
  const etag = transfer.headers.get("etag");
  if (etag) await writeCachedJson(cache, getLastDownloadKey(source), lastDownloadSchema, { etag, sha256 });
  return { url: formatSourceUrl({ ...source, sha256 }), title: name.replace(EXTENSION_PATTERN, ""), files: [file] };
}

/** Not from `Content-Disposition`: CORS hides it from the page, and the name is part of the study's hash. */
function getFileName({ url }: FileLocation): string {
  const segments = decodePath(new URL(url).pathname).split(/[/\\]/).filter(Boolean);
  // Some archives serve a file at `…/logs.zip/content`.
  return segments.slice(-2).findLast((segment) => EXTENSION_PATTERN.test(segment)) ?? segments.at(-1) ?? "download";
}

async function findMissingExtension(name: string, blob: Blob, headers: Headers): Promise<string> {
  if (EXTENSION_PATTERN.test(name)) return "";
  if ((await blob.slice(0, 4).text()) === "PK\x03\x04") return ".zip";
  return EXTENSIONS_BY_TYPE.get(headers.get("content-type")?.split(";")[0] ?? "") ?? "";
}
