import { type Stats, closeSync, openSync, readSync } from "node:fs";
import { lstat, mkdir, readFile, readdir, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isSystemFile } from "../../importers/paths";
import { getErrorMessage } from "../../util/errors";
import type { Bytes, FileStore, InputFile } from "../../util/files";
import { decodeTextFile } from "../../util/text";
import { findCommonDirectory, toRelativePath } from "./input-paths";
import { recoverDirectory } from "./replace/work-directory";

export function createDirectoryStore(directory: string): FileStore {
  return {
    async read(path) {
      try {
        // An untrusted study can contain a symbolic link to any local file.
        const [root, resolvedPath] = await Promise.all([realpath(directory), realpath(join(directory, path))]);
        if (relative(root, resolvedPath).startsWith(".."))
          throw new Error(`${path} is a link that leads out of the study`);
        return (await readFile(resolvedPath)) as Bytes;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
        throw error;
      }
    },
    async write(path, bytes) {
      await mkdir(dirname(join(directory, path)), { recursive: true });
      await writeFile(join(directory, path), bytes);
    },
  };
}

export function createInputFile(location: string, path: string, size: number): InputFile {
  return {
    path,
    size,
    // Synchronous: a log is read in thousands of small ranges, and the thread pool's overhead was a sixth of an import.
    async read(start, end) {
      let handle: number | undefined;
      try {
        handle = openSync(location, "r");
        const bytes = new Uint8Array(end - start);
        return bytes.subarray(0, readSync(handle, bytes, 0, bytes.length, start));
      } catch (cause) {
        // The system's message has the absolute path, and this one can end up in a study's notices.
        throw new Error(getErrorMessage(cause).replace(`'${location}'`, `'${path}'`), { cause });
      } finally {
        if (handle !== undefined) closeSync(handle);
      }
    },
  };
}

export interface FileEntry {
  /** Absolute. */
  location: string;
  size: number;
}

export interface WalkedInput {
  /** Absolute. */
  path: string;
  /** `path` itself, or the parent of a file. */
  directory: string;
  files: FileEntry[];
}

/** Each file is listed once, under the first input that holds it. */
export async function walkInputs(
  paths: string[],
  ignoredRealPaths: (string | undefined)[] = [],
): Promise<WalkedInput[]> {
  const inputs: WalkedInput[] = [];
  // Links can form a cycle.
  const visitedDirectories = new Set<string>();
  const listedFiles = new Set<string>();

  async function visit(location: string, files: FileEntry[], isNamedInput = false): Promise<void> {
    // A broken link is listed, so that the import names it. Any other failure could hide a whole study.
    const stats = await stat(location).catch(async (error: unknown) => {
      if (isNamedInput || !(await lstat(location)).isSymbolicLink()) throw error;
    });
    const realPath = stats ? await realpath(location) : location;
    if (!isNamedInput && ignoredRealPaths.includes(realPath)) return;
    if (!stats || stats.isFile()) {
      if (!listedFiles.has(location)) files.push({ location, size: stats?.size ?? 1 });
      return void listedFiles.add(location);
    }
    if (!stats.isDirectory() || isSystemFile(`${basename(location)}/`) || visitedDirectories.has(realPath)) return;
    visitedDirectories.add(realPath);
    await recoverDirectory(realPath);
    for (const name of (await readdir(location)).sort()) await visit(join(location, name), files);
  }

  for (const inputPath of paths) {
    const path = resolve(inputPath);
    const input: WalkedInput = {
      path,
      directory: (await statPath(inputPath)).isDirectory() ? path : dirname(path),
      files: [],
    };
    await visit(path, input.files, true);
    const isInside = (other: WalkedInput): boolean => `${path}${sep}`.startsWith(other.path + sep);
    if (input.files.length > 0 || !inputs.some(isInside)) inputs.push(input);
  }
  return inputs;
}

/** Every file at or below `paths`, in their order, named by its path relative to `root`, their common directory. */
export async function listFiles(paths: string[]): Promise<{ root: string; files: InputFile[] }> {
  const inputs = await walkInputs(paths);
  const root = findCommonDirectory(inputs.map(({ directory }) => directory));
  const toInputFile = ({ location, size }: FileEntry): InputFile =>
    createInputFile(location, toRelativePath(root, location), size);
  return { root, files: inputs.flatMap(({ files }) => files.map(toInputFile)) };
}

/** Reads a user's UTF-8 or UTF-16 text file. Errors name `path`. */
export async function readTextFile(path: string): Promise<string> {
  if ((await statPath(path)).isDirectory()) throw new Error(`${path} is a directory; expected a text file`);
  return decodeTextFile(await readFile(path), path);
}

export async function statPath(path: string): Promise<Stats> {
  return stat(path).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`${path}: ${cause.code === "ENOENT" ? "there is no such file or directory" : cause.message}`, {
      cause,
    });
  });
}
