import { readFileSync } from "node:fs";
import { mkdir, open, readdir, realpath, stat } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import { isSystemFile } from "../../../importers/paths";
import { toWriteError } from "./errors";
import { type FileChanges, STAGING_DIRECTORY, applyChanges, statEntry } from "./transaction";
import { withWorkDirectory } from "./work-directory";

/** What Git, a static host or a newly formatted volume puts in a directory that is otherwise empty. */
const IGNORED_ENTRY_PATTERN = /^(\.git(ignore|attributes|keep|hub|lab-ci\.yml)?|\.nojekyll|CNAME|lost\+found)$/;
const FLUSH_CONCURRENCY = 32;

export interface OutputKind {
  /** For messages: "a study". */
  description: string;
  /** The file that makes the output usable. It is removed first and added last, so no mixture appears valid. */
  entryFile?: string;
  /** The relative paths that an earlier run wrote in `directory`. Undefined if it holds no output of this kind. */
  listOwnedFiles(directory: string): Promise<string[] | undefined>;
}

/**
 * Replaces the earlier output in `outputPath` with what `write` puts in an empty staging directory.
 * `write` can still read the earlier output, and no other command changes it meanwhile.
 * The directory itself and every file that `kind` does not own stay where they are.
 */
export async function replaceDirectory<T>(
  outputPath: string,
  kind: OutputKind,
  write: (stagingDirectory: string) => Promise<T>,
): Promise<T> {
  const directory = await realpath(outputPath).catch(() => resolve(outputPath));
  if ((await stat(directory).catch(() => undefined))?.isDirectory() === false) {
    throw new Error(`${outputPath} is a file; give a directory for --out`);
  }
  const listOldFiles = async (): Promise<string[]> => {
    const ownedFiles = await kind.listOwnedFiles(directory);
    if (ownedFiles || !(await hasUserFiles(directory))) return ownedFiles ?? [];
    throw new Error(`${outputPath} is not empty and is not ${kind.description}; it was left as it is`);
  };

  return withWorkDirectory({ outputPath, directory }, async (workDirectory, verifyLock) => {
    // Refuses before the slow work. The list is read again afterwards, when it is current.
    await listOldFiles();
    const stagingDirectory = join(workDirectory, STAGING_DIRECTORY);
    await mkdir(stagingDirectory);
    const result = await write(stagingDirectory);
    const [oldFiles, newFiles] = [await listOldFiles(), await listFilesRecursively(stagingDirectory)];
    if (oldFiles.length > 0) await flushFiles(newFiles.map((path) => join(stagingDirectory, path)));
    verifyLock();
    const changes = planChanges({ outputPath, directory, stagingDirectory, kind }, oldFiles, newFiles);
    applyChanges(directory, workDirectory, changes);
    return result;
  }).catch((error: unknown) => Promise.reject(toWriteError(outputPath, error)));
}

interface Replacement {
  outputPath: string;
  directory: string;
  stagingDirectory: string;
  kind: OutputKind;
}

function planChanges(replacement: Replacement, oldFiles: string[], newFiles: string[]): FileChanges {
  const { outputPath, directory, stagingDirectory, kind } = replacement;
  const removed = new Set(oldFiles.filter((path) => statEntry(directory, path)?.isFile()));
  const added = newFiles.filter((path) => {
    const entry = statEntry(directory, path);
    if (!entry || removed.has(path)) return true;
    if (entry.isFile() && readFileSync(join(directory, path)).equals(readFileSync(join(stagingDirectory, path)))) {
      return false;
    }
    throw new Error(
      `${outputPath}: writing ${path} would overwrite something that is not part of ${kind.description}, ` +
        "so the directory was left as it is; move that away or give another --out",
    );
  });
  const rankEntryFile = (path: string): number => Number(path === kind.entryFile);
  return {
    removed: [...removed].sort((a, b) => rankEntryFile(b) - rankEntryFile(a)),
    added: added.sort((a, b) => rankEntryFile(a) - rankEntryFile(b)),
  };
}

export async function hasUserFiles(directory: string): Promise<boolean> {
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    if (IGNORED_ENTRY_PATTERN.test(entry.name) || isSystemFile(entry.name)) continue;
    if (!entry.isDirectory() || (await hasUserFiles(join(directory, entry.name)))) return true;
  }
  return false;
}

async function listFilesRecursively(directory: string): Promise<string[]> {
  return (await readdir(directory, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)).split(sep).join("/"));
}

/** New content must be on the disk before the old is deleted, or a power failure loses both. */
export async function flushFiles(paths: string[]): Promise<void> {
  const flushFile = async (path: string): Promise<void> => {
    await using file = await open(path, "r+");
    await file.sync();
  };
  for (let start = 0; start < paths.length; start += FLUSH_CONCURRENCY) {
    await Promise.all(paths.slice(start, start + FLUSH_CONCURRENCY).map(flushFile));
  }
}
