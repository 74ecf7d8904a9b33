// `effects` against statsmodels' OLS with HC2 on one large factorial study, then the page's longest blocking task.
// PYTHON=<an interpreter with statsmodels and pyarrow> npm run bench -- effects
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { max, median, range, sum } from "d3-array";
import { randomLcg } from "d3-random";
import { Z_95 } from "../../src/stats/interval";
import { startStaticServer } from "../browser/support/static-server";
import { CLI_PATH, getProjectPath, runCliJson } from "../support/command";
import { BENCHMARK_DIRECTORY } from "./inputs";
import { formatMilliseconds, runInColdBrowser } from "./timing";

const [ROW_COUNT, MODEL_COUNT, SCENARIO_COUNT] = [628_653, 23, 11];
const LEVEL_COUNTS = [2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4];
const FACTORS = ["model", ...LEVEL_COUNTS.map((_, i) => `factor_${i}`)];
const REPEAT_COUNT = Number(process.env.REPEAT_COUNT ?? 3);

function generateCsv() {
  const random = randomLcg(0.18);
  const drawLevel = (levelCount: number) => Math.floor(random() * levelCount);
  const lines = range(ROW_COUNT).map((id) => {
    const [scenario, model, ...levels] = [SCENARIO_COUNT, MODEL_COUNT, ...LEVEL_COUNTS].map(drawLevel);
    const logOdds = -4 + scenario / 10 + model / 20 + sum(levels, (level, i) => (level * (i % 4)) / 20);
    const score = random() < 1 / (1 + Math.exp(-logOdds)) ? 8 : 1;
    return [id, `scenario-${scenario}`, `lab/model-${model}`, ...levels.map((level) => `level-${level}`), score];
  });
  return [["id", "scenario", ...FACTORS, "score_sabotage"], ...lines].join("\n");
}

/** The median wall time, CPU time and peak memory, as GNU time reports them, and the last run's output. */
function measureProcess(...command: string[]) {
  const runs = range(REPEAT_COUNT).map(() => {
    const { status, stdout, stderr, error } = spawnSync("time", ["-f", "%e %U %S %M", ...command], {
      encoding: "utf8",
    });
    if (status !== 0) throw error ?? new Error(stderr);
    const [wall, user, system, kilobytes] = stderr.trim().split("\n").at(-1)!.split(" ").map(Number);
    return { wall, cpu: user + system, megabytes: kilobytes / 1024, stdout };
  });
  const [wall, cpu, megabytes] = ["wall", "cpu", "megabytes"].map((key) => median(runs, (run) => run[key])!);
  console.log(`${command[1]}: ${wall.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${megabytes.toFixed(0)} MB`);
  return { wall, cpu, output: JSON.parse(runs.at(-1)!.stdout) };
}

const directory = join(BENCHMARK_DIRECTORY, "effects");
const [csvPath, studyPath, sitePath] = ["runs.csv", "study", "site"].map((name) => join(directory, name));
if (!existsSync(studyPath)) {
  mkdirSync(directory, { recursive: true });
  writeFileSync(csvPath, generateCsv());
  runCliJson("build", csvPath, "--out", studyPath);
}

const own = measureProcess(process.execPath, CLI_PATH, "effects", studyPath, "--factors", FACTORS.join(), "--json");
const peer = measureProcess(
  process.env.PYTHON ?? "python3",
  getProjectPath("tests/bench/effects-statsmodels.py"),
  join(studyPath, "trajectories.parquet"),
  FACTORS.join(),
);
// With this many runs, the variance floor and the t quantile add under 0.1% to a standard error.
const errors = own.output.map(({ factor, level, difference, these }) => {
  const [coefficient, standardError] = peer.output[`${factor}[T.${level}]`];
  return [Math.abs(difference - coefficient), Math.abs((these.hi - difference) / Z_95 / standardError - 1)];
});
console.log(`${(peer.wall / own.wall).toFixed(1)} times as fast; ${(peer.cpu / own.cpu).toFixed(1)} times by CPU time`);
console.log(
  `Over ${errors.length} effects, estimates differ by at most ${max(errors, ([error]) => error)}, and standard errors by a share of ${max(errors, ([, error]) => error)}`,
);

runCliJson("publish", studyPath, "--out", sitePath);
const site = await startStaticServer(sitePath);
await runInColdBrowser(async (page) => {
  await page.addInitScript(`globalThis.taskDurations = [0];
    new PerformanceObserver((list) => taskDurations.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" });`);
  const measureView = async (label: string, query: string, expectedText: string) => {
    const start = performance.now();
    await page.goto(`${site.url}#/effects${query}`);
    await page.getByRole("figure").filter({ hasText: expectedText }).and(page.locator("[aria-busy=false]")).waitFor();
    const longestTask = max(await page.evaluate<number[]>("taskDurations.splice(1).concat(0)"))!;
    console.log(
      `${label}: ${formatMilliseconds(performance.now() - start)}; longest main-thread task ${longestTask} ms (0 if under 50)`,
    );
  };
  await measureView("Page, first visit", "", "628,653");
  await measureView("Page, another threshold", "?t.sabotage=6", "≥ 6");
});
site.stop();
