// Search, and the single HTML file, in cold Chromium on loopback.
// npm run bench -- search [trajectories…]
import { readFileSync, statSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { greatest } from "d3-array";
import type { Page } from "puppeteer-core";
import { runCliJson, startServer } from "../support/command";
import { BENCHMARK_DIRECTORY, getRequestedSizes, ensureBenchmarkStudy } from "./inputs";
import {
  INPUT_DELAY_MS,
  formatMilliseconds,
  runInColdBrowser,
  computeMedians,
  measureLoad,
  launchUninstrumentedBrowser,
} from "./timing";

const RUN_COUNT = Number(process.env.RUNS ?? 3);
const FILTERS = [
  '"crontab -l"',
  "the",
  "tool:/truncate -s \\d+/",
  '"then reset"',
  "/\\d{8} \\d{3} \\d/",
  "quota -reasoning:registry",
  "削除",
  "/[^\\0-~]{12}/",
];

async function measureMedians(run: () => Promise<Record<string, number>>) {
  const runs = [];
  for (let i = 0; i < RUN_COUNT; i++) runs.push(await run());
  return computeMedians(runs);
}

/** The processor time of the page's process, with its workers, and its peak memory. Linux only. */
async function readResourceUsage(page: Page) {
  const { processInfo } = await (await page.browser().target().createCDPSession()).send("SystemInfo.getProcessInfo");
  const getPeakMegabytes = ({ id }) =>
    Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))![1]) / 1000;
  const renderer = greatest(
    processInfo.filter(({ type }) => type === "renderer"),
    getPeakMegabytes,
  )!;
  return { megabytes: Math.round(getPeakMegabytes(renderer)), milliseconds: renderer.cpuTime * 1000 };
}

// Polling at every frame would take processor time from the search.
const SEARCH_TIMING_SCRIPT = `addEventListener("keydown", ({ timeStamp }) => {
  const since = (holds) => painted(holds).then((end) => end - timeStamp);
  const appears = (selector) => new Promise((resolve) => {
    const observer = new MutationObserver(() => $(selector) && resolve(observer.disconnect()));
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
  });
  const ended = appears("[aria-label=Search][aria-busy=false]");
  globalThis.times = Promise.all([
    Promise.race([appears("[aria-label='First hits'] a").then(() => since(() => true)), ended.then(() => 0)]),
    ended.then(() => since(() => true)),
    ended.then(() => since(() => !$("figure[aria-busy=true]"))),
  ]);
}, { capture: true, once: true })`;

async function measureSearch(url: string, q: string) {
  const { browser, page } = await launchUninstrumentedBrowser();
  await page.goto(url);
  await page.waitForSelector("search:not(:has(> progress))");
  // Lets the page verify its precomputed results and fill its caches.
  await sleep(4000);
  const idle = await readResourceUsage(page);
  await page.type("[role=combobox]", q);
  await page.evaluate(SEARCH_TIMING_SCRIPT);
  await sleep(INPUT_DELAY_MS);
  await page.keyboard.press("Enter");
  const [first, all, charts] = (await page.evaluate("times")) as number[];
  const finalUsage = await readResourceUsage(page);
  await browser.close();
  const processor = finalUsage.milliseconds - idle.milliseconds;
  return { first, all, charts, processor, peak: finalUsage.megabytes, idle: idle.megabytes };
}

console.log("| Transcripts | Filter | First hit | All searched | Charts | Processor time | Peak memory (before) |");
console.log("|---|---|---|---|---|---|---|");
for (const size of getRequestedSizes()) {
  const { url, stop } = await startServer(await ensureBenchmarkStudy(size));
  for (const q of FILTERS) {
    const { first, all, charts, processor, peak, idle } = await measureMedians(() => measureSearch(url, q));
    const cells = [
      size,
      `\`${q}\``,
      first ? formatMilliseconds(first) : "none",
      ...[all, charts, processor].map(formatMilliseconds),
      `${peak} MB (${idle})`,
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
  stop();
}

const file = join(BENCHMARK_DIRECTORY, "study.html");
runCliJson("publish", await ensureBenchmarkStudy(2040), "--out", file);
const { ms } = await measureMedians(() =>
  runInColdBrowser((page) => measureLoad(page, pathToFileURL(file).href, `$("figure .mark")`)),
);
console.log(
  `\nOne file of 2,040: ${(statSync(file).size / 1e6).toFixed(1)} MB, first chart in ${formatMilliseconds(ms)}`,
);
console.log(`${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, median of ${RUN_COUNT}`);
