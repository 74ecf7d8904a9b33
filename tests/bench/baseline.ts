// The first release, built from this repository's history, for measuring beside the working tree.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { getProjectPath } from "../support/command";
import { BENCHMARK_DIRECTORY } from "./inputs";

const BASELINE_COMMIT = "d5c792c";

export interface Version {
  name: string;
  directory: string;
}

function ensureBaseline() {
  const directory = join(BENCHMARK_DIRECTORY, BASELINE_COMMIT);
  if (existsSync(join(directory, "dist/studies/demo/study.json"))) return directory;
  mkdirSync(directory, { recursive: true });
  const archive = execFileSync("git", ["archive", BASELINE_COMMIT], { cwd: getProjectPath("."), maxBuffer: Infinity });
  execFileSync("tar", ["-x"], { cwd: directory, input: archive });
  execFileSync(process.execPath, ["scripts/prepare.js"], { cwd: directory, stdio: ["ignore", "ignore", "inherit"] });
  return directory;
}

/** The working tree, then the baseline. */
export function prepareVersions(): Version[] {
  return [
    { name: "current", directory: getProjectPath(".") },
    { name: BASELINE_COMMIT, directory: ensureBaseline() },
  ];
}

export function buildCommand({ directory }: Version, ...args: string[]) {
  return [process.execPath, join(directory, "dist/cli/main.js"), ...args];
}
