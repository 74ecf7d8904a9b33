import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll } from "vitest";
import { CLI_PATH } from "../../support/command";
import { RELEASE_FIXTURES } from "../../support/release-fixtures";

/** A temporary copy of the fixtures, with each batch at the top level, where its command expects it. */
export function createWorkingDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-compatibility-"));
  afterAll(() => rmSync(directory, { recursive: true }));
  cpSync(RELEASE_FIXTURES, directory, { recursive: true });
  cpSync(join(RELEASE_FIXTURES, "batches"), directory, { recursive: true });
  return directory;
}

export async function runCliJsonInDirectory(cwd: string, args: string[], env = {}) {
  const child = spawn(process.execPath, [CLI_PATH, ...args, "--json"], { cwd, env });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (status !== 0) throw new Error(`gramscope ${args.join(" ")} exited with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** Replaces the values of `keys`, at any depth, with their types: those fields must exist, and their values may change. */
export function maskValues(value: unknown, keys: string[]) {
  return JSON.parse(JSON.stringify(value), (key, item) => (keys.includes(key) ? typeof item : item));
}
