// A Python environment of its own, with the tools that Gramscope must interoperate with.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getProjectPath } from "../support/command";

const VENV_DIRECTORY = getProjectPath(".cache/interop-python");
const PACKAGES = ["inspect-ai", "inspect-petri", "pandas", "pyarrow", "openai"];
// On a Python that DuckDB has no build for, fail at once and do not compile it for an hour. See .python-version.
const PIP_FLAGS = ["--only-binary", "duckdb"];

export const PYTHON_PATH = join(VENV_DIRECTORY, process.platform === "win32" ? "Scripts/python" : "bin/python");

export function installPythonPackages() {
  const markerPath = join(VENV_DIRECTORY, "installed");
  if (existsSync(markerPath)) return;
  const basePython = process.env.PYTHON ?? "python3";
  execFileSync(basePython, ["-m", "venv", VENV_DIRECTORY], { stdio: "inherit" });
  execFileSync(PYTHON_PATH, ["-m", "pip", "install", "--quiet", ...PIP_FLAGS, ...PACKAGES], { stdio: "inherit" });
  writeFileSync(markerPath, "");
}

/** Runs a script in this directory, and returns the JSON on its last line. */
export function runPythonScript(script: string, ...args: string[]) {
  const path = getProjectPath(`tests/interop/${script}`);
  const stdout = execFileSync(PYTHON_PATH, [path, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });
  return JSON.parse(stdout.trim().split("\n").at(-1));
}
