import { type FileStore, encodeJson } from "../util/files";
import { MANIFEST_FILE, PRECOMPUTED_RESULTS_FILE } from "./manifest";
import { type Study, loadChecksums, readVerifiedFile } from "./study";
import { type StudyContents, StudyWriter } from "./writer";

type FileSink = Pick<FileStore, "write">;
/** Called with the completed fraction, from 0 to 1. */
export type ProgressCallback = (fraction: number) => void;

/** Copies the files that the manifest lists, and no others, checking each. */
export async function copyStudy(study: Study, destination: FileSink, onProgress?: ProgressCallback): Promise<void> {
  await copyDataFiles(study, destination, onProgress);
  const precomputedBytes = await study.source.read(PRECOMPUTED_RESULTS_FILE);
  // This file has no checksum. Requiring the study hash rejects a symbolic link to an unrelated file.
  if (precomputedBytes && new TextDecoder().decode(precomputedBytes.subarray(0, 200)).includes(study.hash))
    await destination.write(PRECOMPUTED_RESULTS_FILE, precomputedBytes);
  await destination.write(MANIFEST_FILE, encodeJson(study.manifest));
}

/** Copies the study's transcripts with a new table, whose leading rows must be the study's existing rows. */
export async function copyStudyWithTable(
  study: Study,
  contents: StudyContents,
  destination: FileStore,
  onProgress?: ProgressCallback,
): Promise<Study> {
  await copyDataFiles(study, destination, onProgress);
  return new StudyWriter(destination, { ...(await loadChecksums(study)) }).finish(contents);
}

async function copyDataFiles(study: Study, destination: FileSink, onProgress?: ProgressCallback): Promise<void> {
  const paths = Object.keys(await loadChecksums(study));
  for (const [i, path] of paths.entries()) {
    await destination.write(path, await readVerifiedFile(study, path));
    onProgress?.(i / paths.length);
  }
}
