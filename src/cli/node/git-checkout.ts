import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** Returns the root of the Git checkout whose history can hold an earlier version of `outputPath`. */
export function findGitCheckout(outputPath: string): string | undefined {
  if (!existsSync(outputPath)) return undefined;
  for (let path = realpathSync(outputPath); ; path = dirname(path)) {
    // In a worktree or submodule, .git is a file.
    if (existsSync(join(path, ".git"))) return path;
    if (path === dirname(path)) return undefined;
  }
}
