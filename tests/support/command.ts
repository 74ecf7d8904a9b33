import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const getProjectPath = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const CLI_PATH = getProjectPath("dist/cli/main.js");

/** Runs the built CLI in a child process. */
export function runCli(...args: string[]) {
  return spawnSync(process.execPath, [CLI_PATH, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });
}

/** Returns the parsed `--json` output. Throws on a non-zero exit status. */
export function runCliJson(...args: string[]) {
  const { status, stdout, stderr } = runCli(...args, "--json");
  if (status !== 0) throw new Error(`gramscope ${args.join(" ")}: ${stderr}`);
  return JSON.parse(stdout);
}

/** Serves a study with `gramscope open`. `env` is the server's whole environment. */
export async function startServer(studyPath: string, env = process.env) {
  const server = spawn(process.execPath, [CLI_PATH, "open", studyPath, "--port", "0", "--no-browser", "--json"], {
    env,
  });
  const { url } = JSON.parse(String(await once(server.stdout, "data")));
  return { url, stop: () => server.kill() };
}
