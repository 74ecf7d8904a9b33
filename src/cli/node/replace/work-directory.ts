// The lock on an output, and the hidden directory in which its new content is staged.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, rmdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lockSync } from "proper-lockfile";
import { WORK_DIRECTORY_PREFIX } from "../../../importers/paths";
import { getErrorMessage } from "../../../util/errors";
import { computeShortId } from "../../../util/hash";
import { registerExitCleanup } from "../exit";
import { printWarning } from "../output";
import { hasPartialChanges, rollBackChanges } from "./transaction";

/** The lock of a killed process expires after this long. */
const STALE_LOCK_MS = 5000;
const LOCK_TIMEOUT_MS = 2 * STALE_LOCK_MS;
const LOCK_RETRY_MS = 100;
/** Keeps an abandoned work directory out of a site's Git history. */
const IGNORE_FILE = ".gitignore";

export interface OutputLocation {
  /** As the user gave it, for messages. */
  outputPath: string;
  /** The absolute path of the output directory, or of the output file's parent. Renames cannot leave a file system. */
  directory: string;
  /** Absent when the output is `directory` itself. */
  fileName?: string;
}

/**
 * Locks the output, rolls back and removes what interrupted commands left, and runs `action` with a new work directory.
 * `action` calls `verifyLock` immediately before it changes the output.
 */
export async function withWorkDirectory<T>(
  location: OutputLocation,
  action: (workDirectory: string, verifyLock: () => void) => Promise<T>,
): Promise<T> {
  const { outputPath, directory } = location;
  const workDirectory = createWorkPath(location);
  const firstCreatedDirectory = mkdirSync(directory, { recursive: true });
  let releaseLock: (() => void) | undefined;

  const cleanUp = (): void => {
    unregisterCleanup();
    try {
      try {
        removeWorkDirectory(directory, workDirectory);
      } finally {
        releaseLock?.();
      }
      if (firstCreatedDirectory) removeEmptyDirectories(directory, firstCreatedDirectory);
    } catch (error) {
      printWarning(
        `${workDirectory} was not cleaned up (${getErrorMessage(error)}); the next command on ${outputPath} will do so.`,
      );
    }
  };
  const unregisterCleanup = registerExitCleanup(cleanUp);
  const verifyLock = (): void => {
    if (existsSync(join(workDirectory, IGNORE_FILE))) return;
    releaseLock = undefined;
    throw new Error(`${outputPath}: another gramscope command took over this output; run this command again`);
  };

  try {
    await acquireLock(location, (release) => (releaseLock = release));
    for (const abandonedPath of listWorkDirectories(location)) {
      // Its owner may be suspended and not dead. After the rename, that process fails `verifyLock`.
      const claimedPath = createWorkPath(location);
      renameSync(abandonedPath, claimedPath);
      removeWorkDirectory(directory, claimedPath);
    }
    mkdirSync(workDirectory);
    writeFileSync(join(workDirectory, IGNORE_FILE), "*\n");
    return await action(workDirectory, verifyLock);
  } finally {
    cleanUp();
  }
}

/** For readers of `directory`: restores its old content if a command died while replacing it. */
export async function recoverDirectory(directory: string): Promise<void> {
  const location = { outputPath: directory, directory };
  if (listWorkDirectories(location).some(hasPartialChanges)) await withWorkDirectory(location, async () => {});
}

/** `onAcquired` runs synchronously, so that no signal arrives between locking and registering the release. */
async function acquireLock(location: OutputLocation, onAcquired: (release: () => void) => void): Promise<void> {
  const lockTarget = join(location.directory, getWorkPrefix(location));
  for (let waitedMs = 0; ; waitedMs += LOCK_RETRY_MS) {
    try {
      // The previous holder removes a directory that it created and left empty.
      mkdirSync(location.directory, { recursive: true });
      // `verifyLock` detects a lost lock at the point where it matters.
      const release = lockSync(lockTarget, { realpath: false, stale: STALE_LOCK_MS, update: 1000, onCompromised() {} });
      return onAcquired(release);
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== "ELOCKED") throw cause;
      if (waitedMs >= LOCK_TIMEOUT_MS) {
        throw new Error(`${location.outputPath}: another gramscope command is writing this output`, { cause });
      }
    }
    await sleep(LOCK_RETRY_MS);
  }
}

function getWorkPrefix({ fileName }: OutputLocation): string {
  // Hashed, since the file's own name may already have the maximum length.
  return `${WORK_DIRECTORY_PREFIX}${fileName === undefined ? "directory" : computeShortId(fileName)}`;
}

function createWorkPath(location: OutputLocation): string {
  return join(location.directory, `${getWorkPrefix(location)}-${randomUUID()}`);
}

function listWorkDirectories(location: OutputLocation): string[] {
  const prefix = `${getWorkPrefix(location)}-`;
  return readdirSync(location.directory, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name.startsWith(prefix))
    .map((entry) => join(location.directory, entry.name));
}

/** If the rollback throws, the work directory stays: it holds the only copy of some old files. */
function removeWorkDirectory(directory: string, workDirectory: string): void {
  rollBackChanges(directory, workDirectory);
  // Retried, since an asynchronous write can still be in flight when the process exits.
  rmSync(workDirectory, { recursive: true, force: true, maxRetries: 3 });
}

function removeEmptyDirectories(innermost: string, outermost: string): void {
  for (let path = innermost; readdirSync(path).length === 0; path = dirname(path)) {
    rmdirSync(path);
    if (path === outermost) return;
  }
}
