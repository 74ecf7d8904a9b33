import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { registerExitCleanup } from "./exit";

/** A new temporary directory that is removed when the process exits. */
export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
  registerExitCleanup(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
