import type { Bytes, FileSource } from "../util/files";
import { computeFileSha256 } from "../util/hash";
import {
  CHECKSUMS_FILE,
  type Checksums,
  MANIFEST_FILE,
  type Manifest,
  parseChecksums,
  parseManifest,
  computeStudyHash,
} from "./manifest";
import { AsyncLruCache } from "../util/async-lru-cache";

export interface Study {
  manifest: Manifest;
  hash: string;
  source: FileSource;
}

export async function openStudy(source: FileSource): Promise<Study> {
  const bytes = await source.read(MANIFEST_FILE);
  if (!bytes) throw new Error(`there is no ${MANIFEST_FILE}, so this is not a study`);
  const manifest = parseManifest(bytes);
  return { manifest, hash: computeStudyHash(manifest), source };
}

const checksumCaches = new WeakMap<Manifest, AsyncLruCache<Checksums>>();

/** The size and checksum of every study file except the manifest and the precomputed results. */
export function loadChecksums(study: Study): Promise<Checksums> {
  const { manifest } = study;
  if (!checksumCaches.has(manifest)) checksumCaches.set(manifest, new AsyncLruCache(1));
  const load = async (): Promise<Checksums> => ({
    ...manifest.files,
    ...parseChecksums(await readVerifiedFile(study, CHECKSUMS_FILE)),
  });
  return checksumCaches.get(manifest)!.get(CHECKSUMS_FILE, load);
}

/** Throws unless the file's size and SHA-256 match its recorded checksum. */
export async function readVerifiedFile(study: Study, path: string): Promise<Bytes> {
  const { manifest, source } = study;
  const checksumFileName = path in manifest.files ? MANIFEST_FILE : CHECKSUMS_FILE;
  const files: Checksums = checksumFileName === MANIFEST_FILE ? manifest.files : await loadChecksums(study);
  const expected = files[path];
  if (!expected) throw new Error(`${path} is not listed in ${checksumFileName}`);
  const bytes = await source.read(path, expected.sha256.slice(0, 12));
  if (!bytes) throw new Error(`${path} is missing from the study`);
  if (bytes.length !== expected.bytes || (await computeFileSha256(bytes)) !== expected.sha256) {
    throw new Error(`${path} is damaged or was changed: it does not match the checksum in ${checksumFileName}`);
  }
  return bytes;
}
