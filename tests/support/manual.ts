// Reads the manual's pages, and runs the commands that they show.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { CLI_PATH, getProjectPath } from "./command";

export const MANUAL_PAGES = [
  "README.md",
  ...readdirSync(getProjectPath("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const readPage = (page) => readFileSync(getProjectPath(page), "utf8");

/** The `gramscope` commands of a page, in order. The last of a block has the `text` block that follows it, if any. */
export function listPageCommands(page) {
  const blocks = readPage(page).matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms);
  return [...blocks].flatMap(([, script, output]) => {
    const commands = script.replace(/\\\n/g, " ").match(/^gramscope .*/gm) ?? [];
    return commands.map((command, index) => ({ command, output: index === commands.length - 1 ? output : undefined }));
  });
}

export function createWorkingDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-manual-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

/**
 * Runs `command` in a shell, and rejects on a non-zero exit status. The environment has only `env` and a private
 * cache, so no API key or token reaches the command. The result's `child` is the command's own process.
 */
export function runPageCommand(command, cwd, env = {}) {
  const script = command.replace("gramscope", `exec "${process.execPath}" "${CLI_PATH}"`);
  return promisify(execFile)("/bin/sh", ["-c", script], { cwd, env: { ...env, XDG_CACHE_HOME: join(cwd, ".cache") } });
}
