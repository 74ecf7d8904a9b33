// A batch's directory is an ordinary study, with the batch's journal beside it.
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import type { Journal, BatchPlan } from "../../batch/journal";
import type { BatchHandler } from "../../batch/batch-handler";
import { AWAITING_DIRECTORY, JOURNAL_FILE } from "../../importers/inputs";
import { writeUnscoredStudy } from "../../runner/unscored-runs";
import type { FileStore } from "../../util/files";
import { MANIFEST_FILE } from "../../study/manifest";
import { type Study, openStudy } from "../../study/study";
import { createDirectoryStore } from "./files";
import { openJournal } from "./journal-file";
import { withErrorContext } from "./output";
import { listStudyFiles } from "./output-files";
import { type OutputKind, hasUserFiles, replaceDirectory } from "./replace/directory";
import { toWriteError } from "./replace/errors";
import { finalizeStudy } from "./studies";

/** The lock of a killed process is taken over after this long. */
const STALE_LOCK_MS = 5000;

const BATCH_OUTPUT: OutputKind = {
  description: "a batch",
  entryFile: MANIFEST_FILE,
  async listOwnedFiles(directory) {
    const awaitingFiles = await listStudyFiles(join(directory, AWAITING_DIRECTORY));
    return [...(await listStudyFiles(directory)), ...awaitingFiles.map((path) => `${AWAITING_DIRECTORY}/${path}`)];
  },
};

/** Opens the journal in `outputDirectory`, and holds its lock until the process exits. */
export async function lockBatchDirectory(outputDirectory: string): Promise<Journal> {
  await mkdir(outputDirectory, { recursive: true }).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "EEXIST") throw toWriteError(outputDirectory, cause);
    throw new Error(`${outputDirectory} is a file; give a directory for --out`, { cause });
  });
  const path = join(outputDirectory, JOURNAL_FILE);
  if (!(await readdir(outputDirectory)).includes(JOURNAL_FILE) && (await hasUserFiles(outputDirectory)))
    throw new Error(`${outputDirectory} is not empty and holds no batch to resume; it was left as it is`);
  await lock(path, {
    realpath: false,
    stale: STALE_LOCK_MS,
    update: 1000,
    retries: { retries: STALE_LOCK_MS / 250 + 6, factor: 1, minTimeout: 250 },
    // A suspended machine loses the lock even if no other process takes it. The journal detects another writer.
    onCompromised: () => {},
  }).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ELOCKED") throw toWriteError(outputDirectory, cause);
    throw new Error(`${outputDirectory}: another gramscope is running this batch`, { cause });
  });
  return openJournal(path);
}

export interface BatchStudies {
  /** Undefined when no run has finished. */
  study: Study | undefined;
  awaitingCount: number;
}

async function writeStudyTo(
  directory: string,
  write: (store: FileStore) => Promise<Study | undefined>,
): Promise<Study | undefined> {
  const store = createDirectoryStore(directory);
  const study = await write(store);
  return study && finalizeStudy(study, store);
}

/** Replaces the studies in `outputDirectory` with those of the journal's current state. */
export async function writeBatchStudies<P extends BatchPlan>(
  outputDirectory: string,
  handler: BatchHandler<P>,
  plan: P,
  journal: Journal,
  isInterrupted: boolean,
): Promise<BatchStudies> {
  const [study, awaitingStudy] = await replaceDirectory(outputDirectory, BATCH_OUTPUT, (stagingDirectory) =>
    withErrorContext(outputDirectory, async () => [
      await writeStudyTo(stagingDirectory, (store) => handler.write(plan, journal, store)),
      isInterrupted
        ? await writeStudyTo(join(stagingDirectory, AWAITING_DIRECTORY), (store) =>
            writeUnscoredStudy(handler, journal, store),
          )
        : undefined,
    ]),
  );
  // The staging directory no longer exists, so the study is opened again.
  return {
    study: study && (await openStudy(createDirectoryStore(outputDirectory))),
    awaitingCount: awaitingStudy?.manifest.trajectories ?? 0,
  };
}
