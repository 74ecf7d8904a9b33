// Exchanges files of a directory for staged ones, all or none. It is synchronous, so no signal handler runs part-way.
import { type Stats, existsSync, lstatSync, mkdirSync, readFileSync, readdirSync } from "node:fs";
import { renameSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { validateSchema } from "../../../util/validate";

/** Entries of the work directory. The undo log exists exactly while the output is neither the old nor the new. */
export const STAGING_DIRECTORY = "new";
const BACKUP_DIRECTORY = "old";
const UNDO_LOG_FILE = "undo.json";

// An undo log can arrive in someone else's study, so its paths must stay inside the output and outside Git's data.
const relativePathSchema = z.string().check(z.refine((path) => !/\\|(^|\/)(\.\.|\.git)(\/|$)/i.test(path)));
const undoLogSchema = z.object({
  version: z.literal(1),
  removed: z.array(relativePathSchema),
  added: z.array(relativePathSchema),
});

/** Paths are relative, with forward slashes. Files are removed, and then added, in list order. */
export interface FileChanges {
  removed: string[];
  added: string[];
}

/** If this throws or the process dies, `rollBackChanges` restores `directory`. */
export function applyChanges(directory: string, workDirectory: string, { removed, added }: FileChanges): void {
  const undoLogPath = join(workDirectory, UNDO_LOG_FILE);
  writeFileSync(`${undoLogPath}.partial`, JSON.stringify({ version: 1, removed, added }), { flush: true });
  renameSync(`${undoLogPath}.partial`, undoLogPath);
  for (const path of removed) moveFile(directory, join(workDirectory, BACKUP_DIRECTORY), path);
  for (const path of added) moveFile(join(workDirectory, STAGING_DIRECTORY), directory, path);
  removeEmptyParents(directory, removed);
  unlinkSync(undoLogPath);
}

export function hasPartialChanges(workDirectory: string): boolean {
  return existsSync(join(workDirectory, UNDO_LOG_FILE));
}

/** Idempotent, so an interrupted rollback can be repeated. Does nothing unless changes are partial. */
export function rollBackChanges(directory: string, workDirectory: string): void {
  if (!hasPartialChanges(workDirectory)) return;
  const undoLogPath = join(workDirectory, UNDO_LOG_FILE);
  const { removed, added } = validateSchema(undoLogSchema, JSON.parse(readFileSync(undoLogPath, "utf8")), undoLogPath);
  const isFile = (root: string, path: string): boolean => statEntry(root, path)?.isFile() ?? false;
  const requireNoLinks = (root: string, path: string): void => {
    if (statEntry(root, path)?.isSymbolicLink()) throw new Error(`${undoLogPath}: "${path}" is behind a symbolic link`);
  };
  for (const path of added.toReversed()) {
    requireNoLinks(workDirectory, `${STAGING_DIRECTORY}/${path}`);
    if (isFile(directory, path) && !isFile(workDirectory, `${STAGING_DIRECTORY}/${path}`)) {
      moveFile(directory, join(workDirectory, STAGING_DIRECTORY), path);
    }
  }
  for (const path of removed.toReversed()) {
    requireNoLinks(directory, path);
    if (isFile(workDirectory, `${BACKUP_DIRECTORY}/${path}`)) {
      moveFile(join(workDirectory, BACKUP_DIRECTORY), directory, path);
    }
  }
  removeEmptyParents(directory, added);
  unlinkSync(undoLogPath);
}

/** The entry at `path`, without following links. If a parent is not a directory, the result describes no file. */
export function statEntry(root: string, path: string): Pick<Stats, "isFile" | "isSymbolicLink"> | undefined {
  const segments = path.split("/");
  for (let depth = 1; ; depth++) {
    const stats = lstatSync(join(root, ...segments.slice(0, depth)), { throwIfNoEntry: false });
    if (!stats || depth === segments.length) return stats;
    if (!stats.isDirectory()) return { isFile: () => false, isSymbolicLink: () => stats.isSymbolicLink() };
  }
}

function moveFile(sourceRoot: string, targetRoot: string, path: string): void {
  mkdirSync(dirname(join(targetRoot, path)), { recursive: true });
  renameSync(join(sourceRoot, path), join(targetRoot, path));
}

function removeEmptyParents(root: string, paths: string[]): void {
  for (const parent of new Set(paths.map(dirname))) {
    for (let path = parent; path !== dirname(path); path = dirname(path)) {
      if (statEntry(root, path)?.isSymbolicLink() !== false) continue;
      if (!lstatSync(join(root, path)).isDirectory() || readdirSync(join(root, path)).length > 0) break;
      rmdirSync(join(root, path));
    }
  }
}
