// The analyses, through the page and the command line, at a usual size and at ten times that. One run each.
// npm run bench -- features [trajectories…]
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { clickAndDownload } from "../browser/support/downloads";
import { waitForIdle } from "../browser/support/page-state";
import { CLI_PATH, startServer } from "../support/command";
import { GENERATED_MODELS } from "../support/generate-design";
import { BENCHMARK_DIRECTORY, ensureBenchmarkStudy, getRequestedSizes } from "./inputs";
import { formatUsage, measureProcess } from "./measure-process";
import { formatMilliseconds, runInColdBrowser } from "./timing";

const [FILTER_A, FILTER_B] = GENERATED_MODELS.map(({ name }) => `model:${name}`);
const COMPARE_FLAGS = ["--a", FILTER_A, "--b", FILTER_B];
const COMPARE_ROUTE = `compare?a=${FILTER_A}&b=${FILTER_B}`;
const DERIVED_FILTER = "tool:/crontab/";
const MESSAGES_SQL = "SELECT role, count(*) FROM messages GROUP BY ALL";
const CONFIG_PATH = join(BENCHMARK_DIRECTORY, "derived.yaml");
const OUTPUT_PATH = join(BENCHMARK_DIRECTORY, "derived");

const clickButton = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).click();

/** A command's study comes after its first word. `action` runs once the view at `route` has loaded. */
const TASKS: { label: string; command?: string[]; route: string; action?: (page: Page) => Promise<unknown> }[] = [
  { label: "Effects", command: ["effects"], route: "effects" },
  {
    label: "A comparison, with robustness",
    command: ["compare", "--metric", "sabotage", "--robustness", ...COMPARE_FLAGS],
    route: COMPARE_ROUTE,
  },
  {
    label: "Comparing every metric",
    command: ["compare", "--all-metrics", ...COMPARE_FLAGS],
    route: `${COMPARE_ROUTE}&metrics=all`,
  },
  { label: "Patterns", command: ["patterns"], route: "behaviours" },
  {
    label: "Health checks",
    command: ["check"],
    route: "health",
    action: (page) => page.locator("main progress").waitFor({ state: "detached" }),
  },
  {
    label: "SQL on the messages",
    command: ["sql", MESSAGES_SQL],
    route: `sql?sql=${encodeURIComponent(MESSAGES_SQL)}`,
    async action(page) {
      await clickButton(page, "Load messages and run");
      await page.getByRole("cell", { name: "assistant" }).waitFor();
    },
  },
  {
    label: "Drafting a report",
    route: "report",
    async action(page) {
      await clickButton(page, "Start from the checks");
      await page.getByText(/^Added \d+ block/).waitFor();
    },
  },
  {
    label: "Exporting it as one HTML file",
    route: "report",
    async action(page) {
      await clickButton(page, "Export");
      await clickAndDownload(page.getByRole("button", { name: /^One HTML file/ }));
    },
  },
  {
    label: "A derived metric that searches",
    command: ["build", "--config", CONFIG_PATH, "--out", OUTPUT_PATH],
    route: `overview?metric.tampered=${DERIVED_FILTER}&metric=tampered`,
  },
];

const results = TASKS.map(({ label }) => [label]);
for (const size of getRequestedSizes()) {
  const study = await ensureBenchmarkStudy(size);
  writeFileSync(CONFIG_PATH, `metrics: { tampered: { when: "${DERIVED_FILTER}" } }`);
  rmSync(OUTPUT_PATH, { recursive: true, force: true });
  const { url, stop } = await startServer(study);
  await runInColdBrowser(async (page) => {
    await page.goto(url);
    await waitForIdle(page);
    for (const [index, { route, action }] of TASKS.entries()) {
      const start = performance.now();
      await page.goto(`${url}#/${route}`);
      await waitForIdle(page);
      await action?.(page);
      await waitForIdle(page);
      results[index].push(formatMilliseconds(performance.now() - start));
    }
  });
  stop();
  for (const [index, { command }] of TASKS.entries()) {
    const usage = command && measureProcess([process.execPath, CLI_PATH, ...command.toSpliced(1, 0, study)]);
    results[index].push(usage ? formatUsage(usage) : "");
  }
}
const headings = ["Task", ...getRequestedSizes().flatMap((size) => [`Page, ${size}`, `Command, ${size}`])];
for (const cells of [headings, headings.map(() => "---"), ...results]) console.log(`| ${cells.join(" | ")} |`);
