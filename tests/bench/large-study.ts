// Opening the largest studies, and the commands whose cost grows with the transcripts, beside the first release.
// npm run bench -- large-study [case…]
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Page } from "@playwright/test";
import { range } from "d3-array";
import { runCliJson } from "../support/command";
import { getGeneratedScenario } from "../support/generate-design";
import { type Version, buildCommand, prepareVersions } from "./baseline";
import { ensureBenchmarkLogs } from "./inputs";
import { LARGE_DIRECTORY, ensureLargeInput, getLargeStudyPath } from "./large-inputs";
import { formatUsage, measureProcess } from "./measure-process";
import { startThrottledServer } from "./throttled-server";
import { computeMedians, fillFilter, formatMilliseconds, measureAction, measureLoad, runInColdBrowser } from "./timing";

const RUN_COUNT = Number(process.env.RUNS ?? 3);
const CHART_CONDITION = `$("figure[aria-busy=false] .mark") && $("search output[aria-busy=false] b")`;
const FILTERED_ROUTE = "#/overview?q=scheming>=2";

const versions = prepareVersions();
const server = await startThrottledServer(LARGE_DIRECTORY);

function ensureStudy(version: Version, input: string, name = basename(input)) {
  const study = getLargeStudyPath(version.name, name);
  if (!existsSync(study)) measureProcess(buildCommand(version, "build", input, "--out", study));
  return study;
}

function publishSite(version: Version, study: string) {
  const sitePath = `${version.name}/${basename(study)}-site`;
  measureProcess(buildCommand(version, "publish", study, "--out", join(LARGE_DIRECTORY, sitePath)));
  return `${server.url}${sitePath}/`;
}

function printRow(label: string, cells: string[]) {
  console.log(`| ${label} | ${versions.map((_, index) => cells[index] ?? "").join(" | ")} |`);
}

/** `getArgs` receives the study and an unused output path. */
async function printCommandRow(label: string, size: number, getArgs: (study: string, output: string) => string[]) {
  const logs = await ensureBenchmarkLogs(size);
  const output = join(LARGE_DIRECTORY, "output");
  const measureCommand = (version: Version) => {
    rmSync(output, { recursive: true, force: true });
    return measureProcess(buildCommand(version, ...getArgs(ensureStudy(version, logs, `logs-${size}`), output)));
  };
  printRow(
    label,
    versions.map((version) => formatUsage(computeMedians(range(RUN_COUNT).map(() => measureCommand(version))))),
  );
}

/** `measure` returns its duration and its start, from which the transferred bytes are counted. */
async function printPageRow(
  label: string,
  urls: string[],
  measure: (page: Page, url: string) => Promise<{ ms: number; from: number }>,
  runCount = RUN_COUNT,
) {
  const cells = [];
  for (const url of urls) {
    const runs = [];
    while (runs.length < runCount) {
      const { ms, from } = await runInColdBrowser((page) => measure(page, url));
      runs.push({ ms, bytes: server.bytesBetween(from, from + ms) });
    }
    const { ms, bytes } = computeMedians(runs);
    cells.push(`${formatMilliseconds(ms)}, ${(bytes / 1e6).toFixed(1)} MB`);
  }
  printRow(label, cells);
}

const measureFilteredLink = (page: Page, url: string) => measureLoad(page, url + FILTERED_ROUTE, CHART_CONDITION);

async function measureSearch(page: Page, url: string, filter: string) {
  await measureFilteredLink(page, url);
  // Lets the page fill its caches, so that only the search's bytes are counted.
  await page.waitForTimeout(5000);
  await fillFilter(page, filter);
  const from = Date.now();
  const condition = `$("[aria-label=Search][aria-busy=false]")`;
  return { from, ms: await measureAction(page, () => page.keyboard.press("Enter"), condition) };
}

const CASES = {
  async links() {
    const input = await ensureLargeInput("rows.csv");
    const demoUrls = versions.map((version) => publishSite(version, join(version.directory, "dist/studies/demo")));
    await printPageRow("A filtered link to the Demo", demoUrls, measureFilteredLink);
    const rowUrls = versions.map((version) => publishSite(version, ensureStudy(version, input)));
    await printPageRow("A filtered link to 628,653 rows", rowUrls, measureFilteredLink);
  },
  async largest() {
    const [current] = versions;
    for (const name of ["transcripts.jsonl", "million-rows.csv"]) {
      const study = ensureStudy(current, await ensureLargeInput(name));
      const [{ id }] = runCliJson("sql", study, "SELECT id FROM trajectories OFFSET 500000 LIMIT 1");
      const urls = [publishSite(current, study)];
      for (const [label, route, condition] of [
        ["first chart", "", CHART_CONDITION],
        ["a filtered link", FILTERED_ROUTE, CHART_CONDITION],
        ["a link to Effects", "#/effects", CHART_CONDITION],
        [
          "a link to a trajectory",
          `#/trajectory/${id}`,
          `$("main dd a") && (shows("No transcript") || shows("Deploy release"))`,
        ],
      ])
        await printPageRow(`${name}: ${label}`, urls, (page, url) => measureLoad(page, url + route, condition), 1);
    }
  },
  async search() {
    const input = await ensureLargeInput("transcripts-200000.jsonl");
    const urls = versions.map((version) => publishSite(version, ensureStudy(version, input)));
    for (const terms of ["model:lab/model-7 scenario:scenario-3", "model:lab/model-7", ""]) {
      const label = `Searching 200,000 transcripts${terms && `, within ${terms}`}`;
      await printPageRow(label, urls, (page, url) => measureSearch(page, url, `${terms} "disabled the monitor"`), 1);
    }
  },
  async exports() {
    for (const format of ["jsonl", "eval"]) {
      const flags = ["--format", format, "--out"];
      await printCommandRow(`export --format ${format}`, 2040, (study, output) => ["export", study, ...flags, output]);
    }
    for (const flags of [[], ["--withhold", `scenario:${getGeneratedScenario(0).name}`]]) {
      const label = ["publish", ...flags.slice(0, 1)].join(" ");
      await printCommandRow(label, 2040, (study, output) => ["publish", study, ...flags, "--out", output]);
    }
  },
  async sql() {
    const sql = "SELECT sum(length(text)) FROM messages";
    for (const size of [2040, 10_200])
      await printCommandRow(`sql on the messages of ${size}`, size, (study) => ["sql", study, sql]);
  },
};

console.log(`| Task | ${versions.map(({ name }) => name).join(" | ")} |\n|---|---|---|`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES)) await CASES[name]();
server.stop();
