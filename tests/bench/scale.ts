// The page and the command line on studies that are large in each direction, on loopback.
// npm run bench -- scale [cases…]
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { max, median, range, sum } from "d3-array";
import { randomLcg } from "d3-random";
import { startStaticServer } from "../browser/support/static-server";
import { waitForIdle } from "../browser/support/page-state";
import { runCli, runCliJson } from "../support/command";
import { createLogHeader, createSample } from "../support/logs";
import { BENCHMARK_DIRECTORY, ensureBenchmarkStudy } from "./inputs";
import { INPUT_DELAY_MS, formatMilliseconds, runInColdBrowser, measureAction, measureLoad, fillFilter } from "./timing";

const random = randomLcg(0.3);
const pickLabel = (prefix: string, n: number) => `${prefix}${Math.floor(random() * n)}`;
const drawScore = () => 1 + Math.floor(random() ** 6 * 10);
const generateWords = (n: number) =>
  range(n)
    .map(() => pickLabel("word", 5000))
    .join(" ");
const printResult = (label: string, result: string) => console.log(`| ${label} | ${result} |`);

function generateCsv(rowCount: number, { metrics = 5, scenarios = 17 }) {
  const names = ["sabotage", "scheming", ...range(metrics - 2).map((i) => `metric_${i}`)];
  const lines = range(rowCount).map((i) => [
    i,
    pickLabel("s", scenarios),
    pickLabel("lab/m", 3),
    pickLabel("c", 2),
    ...names.map(drawScore),
  ]);
  return [["id", "scenario", "model", "condition", ...names.map((name) => `score_${name}`)], ...lines].join("\n");
}

function generateLog(contents: string[]) {
  const messages = contents.map((content, i) => ({ role: i % 2 ? "assistant" : "user", content }));
  return JSON.stringify({ ...createLogHeader(), samples: [createSample("long", { messages })] });
}

function buildStudy(name: string, contents: () => string) {
  const directory = join(BENCHMARK_DIRECTORY, "scale", name);
  mkdirSync(directory, { recursive: true });
  if (!existsSync(join(directory, name))) writeFileSync(join(directory, name), contents());
  printResult(
    `${name}: build`,
    formatMilliseconds(measureCommand(1, "build", join(directory, name), "--out", join(directory, "study"))),
  );
  return join(directory, "study");
}

function measureCommand(runCount: number, ...args: string[]) {
  return median(range(runCount), () => {
    const start = performance.now();
    const { status, stderr } = runCli(...args);
    if (status !== 0) throw new Error(stderr);
    return performance.now() - start;
  })!;
}

async function visitSite(study: string, use: (page: Page, url: string) => Promise<void>) {
  runCliJson("publish", study, "--out", `${study}-site`);
  const site = await startStaticServer(`${study}-site`);
  await runInColdBrowser((page) => use(page, site.url));
  site.stop();
}

const REDRAWN_CONDITION = `![...document.querySelectorAll("[aria-busy=true]")].some(inView)`;

/** Each typed filter widens the set to every model, and each click narrows it to one. No query repeats. */
async function measureFilters(page: Page) {
  const times = { typed: [], "from a facet": [], "with no pause over the facet": [] };
  const facet = page.getByRole("group", { name: "model" }).getByRole("checkbox").first();
  const waitForQuiescence = () => waitForIdle(page).then(() => page.waitForTimeout(500));
  for (const round of range(14)) {
    await page.mouse.move(0, 0);
    await waitForQuiescence();
    await fillFilter(page, `scheming<${2 + round / 2}`);
    times.typed.push(await measureAction(page, () => page.keyboard.press("Enter"), REDRAWN_CONDITION));
    await waitForQuiescence();
    const shouldPause = round % 2 === 0;
    if (shouldPause) await facet.hover().then(() => page.waitForTimeout(INPUT_DELAY_MS));
    times[shouldPause ? "from a facet" : "with no pause over the facet"].push(
      await measureAction(page, () => facet.click(), `location.hash.includes("model") && ${REDRAWN_CONDITION}`),
    );
  }
  return Object.entries(times)
    .map(([label, durations]) => `${formatMilliseconds(median(durations)!)} ${label}`)
    .join(", ");
}

async function measureLongTasks(page: Page, action: () => Promise<void>) {
  await waitForIdle(page);
  await page.evaluate(`globalThis.tasks = [];
    new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" })`);
  await action();
  await waitForIdle(page);
  const tasks = await page.evaluate<number[]>("tasks.splice(0)");
  return tasks.length > 0
    ? `${tasks.length} tasks over 50 ms, the longest ${formatMilliseconds(max(tasks)!)}`
    : "no task over 50 ms";
}

async function measureCharts(name: string, study: string) {
  await visitSite(study, async (page, url) => {
    printResult(`${name}: first chart`, formatMilliseconds((await measureLoad(page, url, `$("figure .mark")`)).ms));
    for (const view of ["overview", "gap", "trajectories"]) {
      await page.goto(`${url}#/${view}`);
      printResult(`${name}: a filter redraws the ${view}`, await measureFilters(page));
    }
  });
  const commands = {
    rates: ["--metric", "sabotage", "--by", "model,condition"],
    compare: ["--metric", "sabotage", "--a", "scheming<3", "--b", "scheming>=3"],
    check: [],
  };
  for (const [command, flags] of Object.entries(commands))
    printResult(`${name}: ${command}`, formatMilliseconds(measureCommand(3, command, study, ...flags)));
}

async function measureTranscriptLink(name: string, study: string, message: number) {
  const [{ id }] = runCliJson("sql", study, "SELECT id FROM trajectories");
  await visitSite(study, async (page, url) => {
    printResult(
      `${name}: link to a message`,
      formatMilliseconds(
        (await measureLoad(page, `${url}#/trajectory/${id}?m=${message}`, `$("article[aria-current]")`)).ms,
      ),
    );
  });
}

/** In MB: the page's process, with its workers, after a collection. Linux only. */
async function measureMemory(page: Page) {
  await page.requestGC();
  await page.waitForTimeout(2000);
  const { processInfo } = await (
    await page.context().browser()!.newBrowserCDPSession()
  ).send("SystemInfo.getProcessInfo");
  const getResidentMegabytes = ({ id }) =>
    Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))![1]) / 1000;
  return Math.round(
    sum(
      processInfo.filter(({ type }) => type === "renderer"),
      getResidentMegabytes,
    ),
  );
}

async function measureInteractions(page: Page, url: string) {
  for (const [view, name] of [
    ["overview", "Sabotage threshold"],
    ["gap", "Scheming threshold"],
  ]) {
    await page.goto(`${url}#/${view}`);
    const dragThreshold = async () => {
      const { x, y, width } = (await page.getByRole("slider", { name, exact: true }).boundingBox())!;
      await page.mouse.move(x + width / 2, y + 8);
      await page.mouse.down();
      for (const step of range(40))
        await page.mouse.move(x + width * Math.abs(1 - step / 20), y + 8).then(() => page.waitForTimeout(30));
      await page.mouse.up();
    };
    printResult(`2,040: dragging a threshold on the ${view}`, await measureLongTasks(page, dragThreshold));
  }
  await page.goto(`${url}#/trajectories`);
  const scrollList = async () => {
    await page.mouse.move(800, 500);
    for (let i = 0; i < 100; i++) await page.mouse.wheel(0, 300).then(() => page.waitForTimeout(16));
  };
  printResult("2,040: scrolling the list", await measureLongTasks(page, scrollList));
  await page.mouse.click(900, 500);
  const memorySamples = [];
  for (let openedCount = 1; openedCount <= 500; openedCount++) {
    await page.locator(".reading[aria-busy=false]").waitFor({ state: "attached" });
    await page.keyboard.press(openedCount === 1 ? "x" : "j");
    if ([100, 300, 500].includes(openedCount)) memorySamples.push(await measureMemory(page));
  }
  printResult("2,040: memory after 100, 300 and 500 transcripts", `${memorySamples.join(", ")} MB`);
}

const CASES = {
  help: async () => printResult("--help", formatMilliseconds(measureCommand(9, "--help"))),
  small: async () => measureCharts("2,040", await ensureBenchmarkStudy(2040)),
  large: async () => measureCharts("20,400", await ensureBenchmarkStudy(20400)),
  handling: async () => visitSite(await ensureBenchmarkStudy(2040), measureInteractions),
  rows: () =>
    measureCharts(
      "200,000 rows",
      buildStudy("rows.csv", () => generateCsv(200_000, {})),
    ),
  metrics: () =>
    measureCharts(
      "200 metrics",
      buildStudy("metrics.csv", () => generateCsv(2040, { metrics: 200 })),
    ),
  values: () =>
    measureCharts(
      "5,000 scenarios",
      buildStudy("values.csv", () => generateCsv(20_400, { scenarios: 5000 })),
    ),
  messages: () =>
    measureTranscriptLink(
      "5,000 messages",
      buildStudy("messages.json", () => generateLog(range(5000).map(() => generateWords(80)))),
      4000,
    ),
  message: () =>
    measureTranscriptLink(
      "A message of 10 MB",
      buildStudy("message.json", () => generateLog(["Go", generateWords(1_150_000)])),
      2,
    ),
};

console.log("| Case | Result |\n|---|---|");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES)) await CASES[name]();
