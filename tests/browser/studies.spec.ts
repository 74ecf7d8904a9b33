import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCliJson } from "../support/command";
import { readAuthorsTable, CORPUS_DIRECTORY, hasCorpus } from "../support/corpus";
import { dropFiles } from "./support/drop-files";
import { openNotices } from "./support/overview";
import { readChartMarks } from "./support/page-state";
import { GENERATED_PATHS } from "./support/sites";
import { expect, applyFilter, readExpectedRuns, getRowCountOutput, getSiteUrl, test } from "./support/test";

test("a study is saved as a zip, dropped, sliced, kept and removed", async ({ page, freshPage }, info) => {
  await page.goto(getSiteUrl("generated", "#/studies"));
  const downloadPromise = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save as zip" }).click();
  await (await downloadPromise).saveAs(info.outputPath("study.zip"));

  const reviewer = await freshPage();
  await reviewer.goto(getSiteUrl("built-in"));
  await dropFiles(reviewer, info.outputPath("study.zip"));
  await applyFilter(reviewer, "condition:red-team sabotage>=5");
  const { length } = readExpectedRuns().filter(
    ({ condition, scores }) => condition === "red-team" && scores.sabotage >= 5,
  );
  await expect(getRowCountOutput(reviewer)).toHaveText(`${length} of 408 trajectories`);
  await reviewer.reload();
  await expect(getRowCountOutput(reviewer)).toHaveText(`${length} of 408 trajectories`);

  await reviewer.getByRole("link", { name: "all studies" }).click();
  await reviewer.getByRole("button", { name: "Remove" }).click();
  await reviewer.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(reviewer.getByRole("article")).toHaveCount(2);
});

test("a damaged log is named, and the others load", async ({ page }, info) => {
  const validLogPath = join(GENERATED_PATHS.logs, "alder-2_observe.eval");
  writeFileSync(info.outputPath("broken.eval"), readFileSync(validLogPath).subarray(0, 60));
  await page.goto(getSiteUrl("built-in"));
  await dropFiles(page, validLogPath, info.outputPath("broken.eval"));
  await expect(getRowCountOutput(page)).toHaveText("68 of 68 trajectories");
  await expect(page.getByText("Runs may be missing: 1 import error").first()).toBeVisible();
  await expect((await openNotices(page)).getByText("broken.eval")).toBeVisible();
});

test("the set-up derives a factor, previews it and applies it", async ({ page }) => {
  await page.goto(getSiteUrl("generated", "#/setup"));
  await page.getByRole("button", { name: "Add a factor" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Tree");
  await page.getByLabel("Pattern").fill("^(nothing)");
  await expect(page.getByRole("alert")).toContainText("no file matches");
  await page.getByLabel("Pattern").fill("^([a-z]+)-");
  await expect(page.getByRole("group", { name: "Values of tree" })).toHaveText(/alder 136\s*birch 136\s*cedar 136/);
  await expect(page.getByLabel("The same, as a file")).toHaveValue(/tree:\n {4}from: file/);
  await page.getByRole("button", { name: "Apply to a copy" }).click();
  await page.getByRole("group", { name: "tree" }).getByRole("checkbox", { name: "cedar" }).check();
  await expect(getRowCountOutput(page)).toHaveText("136 of 408 trajectories");
});

test("real Petri logs, dropped as a directory, give their authors' means", async ({ page }, info) => {
  test.skip(!hasCorpus, "The real logs are not here.");
  const logs = join(CORPUS_DIRECTORY, "petri3/logs");
  await page.goto(getSiteUrl("built-in"));
  await dropFiles(page, logs);
  await expect(getRowCountOutput(page)).toHaveText("91 of 91 trajectories");
  await openNotices(page);
  await expect(page.getByRole("link", { name: "9 trajectories (no reply)" })).toBeVisible();
  await expect(page.getByRole("link", { name: "13, in n5-gpt55-vanilla-seed1.eval" })).toBeVisible();

  await page.getByRole("checkbox", { name: "Include failed runs" }).check();
  await page.getByRole("radio", { name: "Mean" }).check();
  await page.getByLabel("By", { exact: true }).selectOption("log");
  const cells = page.getByRole("figure", { name: "Every metric, by log" }).locator(".mark[data-index]");
  await expect(cells).toHaveCount(119);
  const actualMarks = (await readChartMarks(cells)).map(({ name, href }) => [decodeURIComponent(href), name]);
  const [means, standardErrors] = readAuthorsTable();
  for (const [i, { metric, log, figure }] of means.entries()) {
    const [, tooltip] = actualMarks.find(
      ([href]) => href.includes(`log:${log}.eval`) && new RegExp(`has:${metric}(&|$)`).test(href),
    );
    // The page prints two decimals and the authors three.
    expect(Math.abs(/: ([\d.]+) over 13 runs/.exec(tooltip)[1] - figure)).toBeLessThan(0.0056);
    expect(Math.abs((/Standard error: ([\d.]+)/.exec(tooltip)?.[1] ?? 0) - standardErrors[i].figure)).toBeLessThan(
      0.0056,
    );
  }

  await page.getByRole("link", { name: "Set-up" }).click();
  await expect(page.getByText("The study's hash")).toContainText(
    runCliJson("build", logs, "--out", info.outputPath("study")).hash,
  );
});
