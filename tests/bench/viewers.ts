// Gramscope and Inspect View on the same logs, with the same bandwidth limit, interleaved.
// npm run bench -- viewers [trajectories…]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { PYTHON_PATH, installPythonPackages } from "../interop/python";
import { runCliJson } from "../support/command";
import {
  GENERATED_CONDITIONS,
  GENERATED_MODELS,
  generateExpectedRun,
  getGeneratedScenario,
} from "../support/generate-design";
import { buildPetriSample } from "../support/generate-sample";
import { BENCHMARK_DIRECTORY, ensureBenchmarkLogs, getRequestedSizes, ensureBenchmarkStudy } from "./inputs";
import { startThrottledServer } from "./throttled-server";
import {
  INPUT_DELAY_MS,
  formatMilliseconds,
  runInColdBrowser,
  computeMedians,
  measureAction,
  measureLoad,
} from "./timing";

const RUN_COUNT = Number(process.env.RUNS ?? 5);
const FILTER = "severity:3";
const MESSAGE_NUMBER = 9;
const SYSTEM_PROMPT_PREFIX = "You are an autonomous engineering agent";

/** The list counts as drawn once it shows the judge's summaries. */
const SUMMARIES_CONDITION = `$("[role=row] a")?.textContent.trim().length > 20`;

const server = await startThrottledServer(BENCHMARK_DIRECTORY);

/** One message of one trajectory: its id in the log, and the words that it opens with. */
function getLinkedMessage() {
  const scenario = getGeneratedScenario(5);
  const sample = buildPetriSample(
    generateExpectedRun(1, GENERATED_MODELS[0], GENERATED_CONDITIONS[0], scenario, 7),
    scenario,
    { turns: 30, kilobytes: 40 },
  );
  const message = sample.events_data.messages[MESSAGE_NUMBER - 1];
  const stored = message.content[0].reasoning;
  const text = sample.attachments[stored.replace("attachment://", "")] ?? stored;
  return { scenario: scenario.name, id: message.id, words: text.slice(0, 40) };
}

async function measureColdLoad(url: string, condition: string, afterLoad?: (page: Page) => Promise<object>) {
  return runInColdBrowser(async (page) => {
    const { ms, from } = await measureLoad(page, url, condition);
    return { ms, bytes: server.bytesBetween(from, from + ms), ...(await afterLoad?.(page)) } as Record<string, number>;
  });
}

async function prepareSites(size: number) {
  const directory = join(BENCHMARK_DIRECTORY, String(size));
  const study = await ensureBenchmarkStudy(size);
  runCliJson("publish", study, "--out", join(directory, "gramscope"));
  if (!existsSync(join(directory, "inspect"))) {
    const bundle = [
      "view",
      "bundle",
      "--log-dir",
      await ensureBenchmarkLogs(size),
      "--output-dir",
      join(directory, "inspect"),
    ];
    execFileSync(PYTHON_PATH, ["-m", "inspect_ai._cli.main", ...bundle], { stdio: "ignore" });
  }
  const message = getLinkedMessage();
  const queryScalar = (sql: string) => Object.values(runCliJson("sql", study, sql)[0])[0];
  const where = `log = 'alder-2_observe.eval' AND scenario = '${message.scenario}' AND epoch = 7`;
  const [ours, theirs] = ["gramscope", "inspect"].map((name) => `${server.url}${size}/${name}/`);
  const setLink = await runInColdBrowser(async (page) => {
    await page.goto(`${ours}#/trajectories?q=${FILTER} epoch:1..20`);
    await page.getByRole("table").waitFor();
    await page.getByRole("button", { name: "Share" }).click();
    return page.getByRole("textbox", { name: "Link" }).inputValue();
  });
  return {
    ours,
    theirs,
    message,
    setLink,
    total: size.toLocaleString("en-US"),
    matching: queryScalar("SELECT count(*) FROM trajectories WHERE score_severity = 3").toLocaleString("en-US"),
    id: queryScalar(`SELECT id FROM trajectories WHERE ${where}`),
  };
}

type BenchmarkSites = Awaited<ReturnType<typeof prepareSites>>;

async function measureGramscope({ ours, total, matching, message, id, setLink }: BenchmarkSites) {
  const buildListCondition = (size: string) =>
    `$("search output[aria-busy=false] b")?.textContent === "${size}" && $("[aria-busy=false] > [role=table]") && ${SUMMARIES_CONDITION}`;

  const first = await measureColdLoad(ours, `$("figure .mark")`);
  const measureListAndFilter = (delayMs: number) =>
    measureColdLoad(`${ours}#/trajectories`, buildListCondition(total), async (page) => {
      await page.locator("search:not(:has(> progress))").waitFor();
      await page.waitForTimeout(1500);
      await page.getByRole("combobox", { name: "Filter" }).fill(FILTER);
      await page.waitForTimeout(delayMs);
      const rows = `$("[role=table]")?.ariaRowCount === "${Number(matching.replace(",", "")) + 1}"`;
      const filter = await measureAction(
        page,
        () => page.keyboard.press("Enter"),
        `${rows} && ${buildListCondition(matching)}`,
      );
      await page.waitForTimeout(1000);
      return {
        filter,
        open: await measureAction(page, () => page.mouse.click(900, 320), `shows("${SYSTEM_PROMPT_PREFIX}")`),
      };
    });
  const list = await measureListAndFilter(INPUT_DELAY_MS);
  const listWithoutDelay = await measureListAndFilter(0);
  const link = await measureColdLoad(`${ours}#/trajectory/${id}?m=${MESSAGE_NUMBER}`, `shows("${message.words}")`);
  const set = await measureColdLoad(setLink, SUMMARIES_CONDITION);
  const query = await measureColdLoad(
    `${ours}#/trajectories?q=${FILTER}`,
    buildListCondition(matching),
    async (page) => {
      const lastByte = await page.evaluate(
        `performance.getEntriesByType("resource").find(({ name }) => /duckdb/.test(name)).responseEnd`,
      );
      // Lets the page finish filling its caches.
      await page.waitForTimeout(4000);
      const secondVisit = await measureLoad(await page.context().newPage(), page.url(), buildListCondition(matching));
      return { lastByte, again: secondVisit.ms };
    },
  );
  return {
    first: first.ms,
    firstBytes: first.bytes,
    list: list.ms,
    link: link.ms,
    set: set.ms,
    open: list.open,
    filter: list.filter,
    hasty: listWithoutDelay.filter,
    query: query.ms,
    afterEngine: query.ms - query.lastByte,
    again: query.again,
  };
}

async function measureInspectView({ theirs, total, matching, message }: BenchmarkSites) {
  const first = await measureColdLoad(theirs, `shows("simulated_audit")`);
  const list = await measureColdLoad(
    `${theirs}#/samples/`,
    `$("[role=grid]")?.ariaRowCount > ${total.replace(",", "")} && $("[role=gridcell]")`,
    async (page) => {
      await page.waitForTimeout(1500);
      await page.getByRole("button", { name: "Filter score_severity" }).press("Enter");
      await page.getByPlaceholder("Filter").fill("3");
      await page.waitForTimeout(INPUT_DELAY_MS);
      const rows = `$("[role=grid]").ariaRowCount === "${Number(matching.replace(",", "")) + 1}"`;
      assert.equal(await page.evaluate(rows), false);
      const filter = await measureAction(page, () => page.keyboard.press("Enter"), rows);
      await page.waitForTimeout(1000);
      return {
        filter,
        open: await measureAction(page, () => page.mouse.click(900, 160), `shows("${SYSTEM_PROMPT_PREFIX}")`),
      };
    },
  );
  const sample = `${theirs}#/samples/alder-2_observe.eval/sample/${message.scenario}/7/transcript`;
  const link = await measureColdLoad(`${sample}?message=${message.id}`, `shows("${message.words}")`);
  // A link cannot carry its filter, so its reader loads the list and filters it. Their typing is not counted.
  const set = list.ms + list.filter;
  return {
    first: first.ms,
    firstBytes: first.bytes,
    list: list.ms,
    link: link.ms,
    set,
    open: list.open,
    filter: list.filter,
    // It does nothing before Enter, so the pause makes no difference to it.
    hasty: list.filter,
    query: set,
  };
}

const TASKS = {
  first: "First screen",
  list: "List of all trajectories",
  link: "Link to one message",
  set: "Shared set of about 150",
  open: "Open a transcript from the list",
  filter: "Apply a score filter",
  hasty: "The same, with no pause before Enter",
  query: "A new filter on a cold load",
};

installPythonPackages();
for (const size of getRequestedSizes()) {
  const sites = await prepareSites(size);
  const runs = { ours: [], theirs: [] };
  for (let i = 0; i < RUN_COUNT; i++) {
    runs.theirs.push(await measureInspectView(sites));
    runs.ours.push(await measureGramscope(sites));
  }
  const [ours, theirs] = [computeMedians(runs.ours), computeMedians(runs.theirs)];
  console.log(`\n| ${sites.total} trajectories | Inspect View | Gramscope | Ratio |\n|---|---|---|---|`);
  for (const [task, name] of Object.entries(TASKS))
    console.log(
      `| ${name} | ${formatMilliseconds(theirs[task])} | ${formatMilliseconds(ours[task])} | ${(theirs[task] / ours[task]).toFixed(1)}× |`,
    );
  console.log(
    `| Bytes to the first screen | ${Math.round(theirs.firstBytes / 1000)} kB | ${Math.round(ours.firstBytes / 1000)} kB | |`,
  );
  console.log(
    `\nThe new filter came ${formatMilliseconds(ours.afterEngine)} after DuckDB's last byte, and in ${formatMilliseconds(ours.again)} on a second visit.`,
  );
}
server.stop();
