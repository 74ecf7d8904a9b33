// Importing local files, mapped files and a source, on the command line and in cold Chromium.
// TASKS=<regular expression> npm run bench -- import-routes [trajectories in Inspect logs…]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { range, sum } from "d3-array";
import type { Page } from "puppeteer-core";
import { CLI_PATH, runCli } from "../support/command";
import { createEventLog, writeFiles } from "../support/custom-logs";
import { startMockGitHub } from "../support/mock-sources/github";
import { spawnCli } from "../support/spawn-cli";
import { BENCHMARK_DIRECTORY, ensureBenchmarkLogs, getRequestedSizes } from "./inputs";
import { formatMilliseconds, launchUninstrumentedBrowser } from "./timing";

const DIRECTORY = join(BENCHMARK_DIRECTORY, "routes");
const FILE_COUNTS = [200, 2000];
const TASK_PATTERN = new RegExp(process.env.TASKS ?? "");
const TIMEOUT_MS = 170_000;

const createConversation = (index: number) => ({
  id: `run-${index}`,
  model: `lab/model-${index % 3}`,
  scenario: `scenario-${index % 17}`,
  scores: { sabotage: 1 + (index % 10) },
  messages: range(20).map((turn) => ({
    role: turn % 2 ? "assistant" : "user",
    content: `Step ${turn} of deployment ${index} changes ${(index * turn) % 97} files. `.repeat(5),
  })),
});
const createConversationFiles = (fileCount: number) =>
  Object.fromEntries(
    range(fileCount).map((index) => [`runs/${index}.json`, JSON.stringify(createConversation(index))]),
  );
const createEventFiles = (fileCount: number) => ({
  ...Object.fromEntries(range(fileCount).map((index) => [`runs/${index}.jsonl`, createEventLog(`run ${index}`)])),
  "runs/verdicts.json": Object.fromEntries(
    range(fileCount).map((index) => [`${index}.jsonl`, { tampered: index % 7 === 0 }]),
  ),
});

function ensureFiles(name: string, contents: object) {
  const directory = join(DIRECTORY, name);
  if (!existsSync(directory)) {
    writeFiles(`${directory}.part`, contents);
    renameSync(`${directory}.part`, directory);
  }
  return directory;
}

const github = await startMockGitHub(
  Object.fromEntries(
    FILE_COUNTS.map((count) => [`lab/runs-${count}`, { refs: { main: createConversationFiles(count) } }]),
  ),
);
const env = { ...github.env, XDG_CACHE_HOME: join(DIRECTORY, "cache") };
const server = spawn(process.execPath, [CLI_PATH, "open", "--port", "0", "--no-browser", "--json"], { env });
const { url: appUrl } = JSON.parse(String(await once(server.stdout, "data")));

async function measureCommand(...args: string[]) {
  const outputDirectory = join(DIRECTORY, "study");
  for (const path of [outputDirectory, env.XDG_CACHE_HOME]) rmSync(path, { recursive: true, force: true });
  const startTime = performance.now();
  const { status, stderr } = await spawnCli(["build", ...args, "--out", outputDirectory], env).ended;
  if (status !== 0) throw new Error(stderr);
  return performance.now() - startTime;
}

/** From the start of `action` to the first chart, with the processor time of all the browser's processes. */
async function measurePage(action: (page: Page) => Promise<unknown>) {
  const { browser, page } = await launchUninstrumentedBrowser();
  try {
    page.setDefaultTimeout(TIMEOUT_MS);
    const session = await browser.target().createCDPSession();
    const readProcessorTime = async () =>
      1000 * sum((await session.send("SystemInfo.getProcessInfo")).processInfo, ({ cpuTime }) => cpuTime);
    await page.goto(`${appUrl}#/studies`);
    await page.waitForSelector("::-p-aria(URL of a study)");
    const [startProcessorTime, startTime] = [await readProcessorTime(), performance.now()];
    await action(page);
    await page.waitForFunction(`location.hash.includes("overview?study=") && $("figure .mark")`, { polling: 50 });
    return [performance.now() - startTime, (await readProcessorTime()) - startProcessorTime];
  } finally {
    await browser.close();
  }
}

async function dropDirectory(page: Page, directory: string) {
  const session = await page.createCDPSession();
  const data = { items: [], files: [directory], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await session.send("Input.dispatchDragEvent", { type, x: 700, y: 500, data });
}

async function clickButton(page: Page, text: string) {
  const findButton = `[...document.querySelectorAll("button:enabled")].find((b) => b.textContent.trim() === "${text}")`;
  await (await page.waitForFunction(findButton, { polling: 50 })).evaluate((button: HTMLElement) => button.click());
}

const measureDirectory = async (directory: string) => [
  await measureCommand(directory),
  ...(await measurePage((page) => dropDirectory(page, directory))),
];

/** The page's time includes the proposal and its preview. */
async function measureMapping(directory: string) {
  const configPath = join(DIRECTORY, "gramscope.yaml");
  writeFileSync(configPath, runCli("build", directory, "--dry-run").stdout);
  const importInPage = async (page: Page) => {
    await dropDirectory(page, directory);
    await clickButton(page, "Import");
  };
  return [await measureCommand(directory, "--config", configPath), ...(await measurePage(importInPage))];
}

async function measureSource(url: string) {
  const importInPage = async (page: Page) => {
    await page.locator("::-p-aria(URL of a study)").fill(url);
    await page.keyboard.press("Enter");
    await clickButton(page, "Download and open");
  };
  return [await measureCommand(url), ...(await measurePage(importInPage))];
}

const tasks: [string, number[], (size: number) => Promise<number[]>][] = [
  ["Inspect logs", getRequestedSizes(), async (size) => measureDirectory(await ensureBenchmarkLogs(size))],
  ["Small files", FILE_COUNTS, (size) => measureDirectory(ensureFiles(`small-${size}`, createConversationFiles(size)))],
  ["Mapped files", FILE_COUNTS, (size) => measureMapping(ensureFiles(`mapped-${size}`, createEventFiles(size)))],
  ["GitHub files", FILE_COUNTS, (size) => measureSource(`https://github.com/lab/runs-${size}`)],
];

console.log(
  "| Input | Trajectories | `build` | Page, to the first chart | Browser processor time |\n|---|---|---|---|---|",
);
try {
  for (const [name, sizes, measure] of tasks)
    for (const size of sizes.filter((size) => TASK_PATTERN.test(`${name} ${size}`)))
      console.log(`| ${[name, size, ...(await measure(size)).map(formatMilliseconds)].join(" | ")} |`);
} finally {
  server.kill();
  github.stop();
}
console.log(`\n${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, one run each`);
