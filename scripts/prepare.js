// Installs packages, builds and, with --browser, installs Chromium. Steps that are up to date are skipped.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { findBrowser } from "./find-browser.js";

const SOURCES = ["src", "workers", "data", "scripts", "index.html", "vite.config.ts", "package-lock.json"];

const tryCommand = (command, options) => spawnSync(command, { shell: true, stdio: "inherit", ...options }).status === 0;

function runCommand(command) {
  if (tryCommand(command)) return;
  console.error(`"${command}" failed.`);
  process.exit(1);
}

function getLatestMtime(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  const childMtimes = stats?.isDirectory() ? readdirSync(path).map((name) => getLatestMtime(join(path, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...childMtimes);
}

// Under `npm install --global <git URL>`, npm passes --global on and leaves the clone without its packages.
if (getLatestMtime("node_modules/.package-lock.json") < getLatestMtime("package-lock.json"))
  runCommand("npm ci --ignore-scripts --global=false --include=dev");
// The demo is the last thing that a build writes.
if (getLatestMtime("dist/studies/demo/study.json") < Math.max(...SOURCES.map(getLatestMtime)))
  runCommand("npm run build");

if (process.argv.includes("--browser") && !(await findBrowser())) {
  const apt = `${process.getuid?.() === 0 ? "" : "sudo "}apt-get`;
  if (!tryCommand("npx playwright install --with-deps --no-shell chromium", { timeout: 120_000 }))
    runCommand(
      `${apt} update -q && ${apt} install -qy --no-install-recommends chromium-headless-shell fonts-dejavu-core`,
    );
}
