import { renameSync } from "node:fs";
import { chmod, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { flushFiles } from "./directory";
import { toWriteError } from "./errors";
import { withWorkDirectory } from "./work-directory";

/**
 * Atomically replaces `outputPath`, or the target of a link there, with the file that `write` creates at `stagingPath`.
 * `write` runs under the output's lock, so a check that it makes on the existing file still holds at the rename.
 */
export async function replaceFile<T>(outputPath: string, write: (stagingPath: string) => Promise<T>): Promise<T> {
  const targetPath = await realpath(outputPath).catch(() => resolve(outputPath));
  const oldStats = await stat(targetPath).catch(() => undefined);
  if (oldStats && !oldStats.isFile()) throw new Error(`${outputPath} is not a regular file; it was left as it is`);

  const location = { outputPath, directory: dirname(targetPath), fileName: basename(targetPath) };
  return withWorkDirectory(location, async (workDirectory, verifyLock) => {
    const stagingPath = join(workDirectory, "file");
    const result = await write(stagingPath);
    await flushFiles([stagingPath]);
    if (oldStats) await chmod(stagingPath, oldStats.mode);
    verifyLock();
    renameSync(stagingPath, targetPath);
    return result;
  }).catch((error: unknown) => Promise.reject(toWriteError(outputPath, error)));
}
