// A published Gramscope study as a source. Its manifest lists its files, and its hash pins it.
import { type Checksums, MANIFEST_FILE } from "../study/manifest";
import { loadChecksums, openStudy } from "../study/study";
import type { Bytes } from "../util/files";
import { computeFileSha256 } from "../util/hash";
import type { SourceClient } from "./client";
import { getCacheKey } from "./download";
import type { SourceListing } from "./listing";
import { type FileLocation, formatSourceName, formatSourceUrl } from "./location";
import { SourceError } from "./source-error";

export async function listPublishedStudy(client: SourceClient, source: FileLocation): Promise<SourceListing> {
  const bytesByPath = new Map<string, Bytes>();
  const getFileUrl = (path: string, version?: string): string =>
    new URL(version ? `${path}?v=${version.slice(0, 12)}` : path, source.url).href;
  const study = await openStudy({
    async read(path, version) {
      const response = await client.fetchBuffered({ url: getFileUrl(path, version), subject: path });
      bytesByPath.set(path, new Uint8Array(await response.arrayBuffer()));
      return bytesByPath.get(path);
    },
  });
  if (source.sha256 && source.sha256 !== study.hash)
    throw new SourceError("changed", `${formatSourceName(source)} has changed since the link was made`);

  const manifestBytes = bytesByPath.get(MANIFEST_FILE)!;
  const checksums: Checksums = {
    [MANIFEST_FILE]: { bytes: manifestBytes.length, sha256: await computeFileSha256(manifestBytes) },
    ...(await loadChecksums(study)),
  };
  const files = Object.entries(checksums).map(([path, { bytes, sha256 }]) => ({
    path,
    size: bytes,
    checksum: `sha256-${sha256}`,
    url: getFileUrl(path, sha256),
  }));
  for (const file of files) {
    const bytes = bytesByPath.get(file.path);
    if (bytes) await client.options.cache.put(getCacheKey(source, file), new Blob([bytes]));
  }
  return { url: formatSourceUrl({ ...source, sha256: study.hash }), title: study.manifest.title, files };
}
