import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCliJson } from "../support/command";
import { CORPUS_DIRECTORY, hasCorpus } from "../support/corpus";
import { writeTwoJudgeRepository } from "../support/two-judge-repository";
import { expectAccessible } from "./support/batches";
import { dropFiles } from "./support/drop-files";
import { LAPTOP_VIEWPORT, PHONE_VIEWPORT, expectFirstChartInView, openNotices } from "./support/overview";
import { waitForIdle } from "./support/page-state";
import { SITES_DIRECTORY } from "./support/sites";
import { expect, getSiteUrl, test } from "./support/test";
import { tagOpenTrajectory } from "./tag-steps";

test.use({ viewport: LAPTOP_VIEWPORT });

function listSubdirectories(path: string) {
  return readdirSync(join(CORPUS_DIRECTORY, path))
    .map((name) => join(path, name))
    .filter((subdirectory) => statSync(join(CORPUS_DIRECTORY, subdirectory)).isDirectory());
}

function publishSite(name: string, input: string, studyPath: string) {
  runCliJson("build", input, "--out", studyPath);
  runCliJson("publish", studyPath, "--out", join(SITES_DIRECTORY, name));
  return getSiteUrl(name);
}

for (const path of hasCorpus ? ["", "harnesses", "shapes"].flatMap(listSubdirectories) : []) {
  test(`the first chart of the corpus study ${path} is in view, dropped or published`, async ({ page }, info) => {
    const directory = join(CORPUS_DIRECTORY, path);
    await page.goto(getSiteUrl("built-in"));
    await dropFiles(page, directory);
    // Files of unknown formats open the import screen first.
    const importButton = page.getByRole("dialog", { name: /^Import / }).getByRole("button", { name: /^Import/ });
    await expect(importButton.or(page.getByRole("figure").first())).toBeVisible({ timeout: 60_000 });
    if (await importButton.isVisible()) await importButton.click();
    await expectFirstChartInView(page);

    await page.goto(publishSite(`corpus-${path.replace("/", "-")}`, directory, info.outputPath("study")));
    await expectFirstChartInView(page);
    await page.setViewportSize(PHONE_VIEWPORT);
    await expect(page.getByRole("figure").first().locator(".mark").first()).toBeInViewport();
  });
}

test("the metric menu works by touch on a phone, and is accessible in both themes", async ({ browser }, info) => {
  const url = publishSite("two-judges", writeTwoJudgeRepository(info.outputPath("input")), info.outputPath("study"));
  const page = await (await browser.newContext({ viewport: PHONE_VIEWPORT, hasTouch: true })).newPage();
  await page.goto(url);
  await waitForIdle(page);
  await openNotices(page);
  await page.getByRole("combobox", { name: "Metric" }).tap();
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
  await page.getByRole("option", { name: "Overrefusal" }).tap();
  await expect(page.getByRole("figure").first()).toHaveAccessibleName("Overrefusal ≥ 5, by model");
  await page.getByRole("button", { name: "Options" }).tap();
  await expect(page.getByRole("radio", { name: "Mean" })).toBeVisible();

  for (const [view, name] of [
    ["compare", "Metric"],
    ["effects", "Outcome"],
    ["claims", "Metric"],
    ["review", "Metric"],
  ]) {
    await page.goto(`${url}#/${view}?metric=concerning_2`);
    await expect(page.getByRole("combobox", { name, exact: true })).toHaveText("Concerning");
    await expect(page.getByRole("combobox", { name: "Judge", exact: true })).toHaveValue("concerning_2");
  }
  await page.context().close();
});

test("the Rate/Mean switch stays for a metric without a threshold, and Health reports no empty finding", async ({
  page,
}, info) => {
  const rows = Array.from({ length: 12 }, (_, i) => `m${i % 2},s${i % 3},${i + 0.5},${20 - i}.25`);
  writeFileSync(info.outputPath("scores.csv"), ["model,scenario,score_cost,score_delay", ...rows].join("\n"));
  const url = publishSite("two-numbers", info.outputPath("scores.csv"), info.outputPath("study"));
  for (const [view, label] of [
    ["overview", "Metric"],
    ["compare", "Metric"],
    ["effects", "Outcome"],
  ]) {
    await page.goto(`${url}#/${view}?metric=cost&t.cost=5`);
    await page.getByRole("radio", { name: "Mean" }).check();
    await page.getByRole("combobox", { name: label, exact: true }).selectOption("delay");
    await page.getByRole("radio", { name: "Rate" }).click();
    await expect(page.getByLabel("Delay threshold")).toBeVisible();
  }

  await page.goto(`${url}#/health`);
  await expect(page.getByRole("region", { name: "Other checks" })).toContainText(/None found\s*Empty or failed audits/);
  for (const [parameter, message] of [
    ["pool=zzz", '"zzz" is pooled'],
    ["stat=median", 'not "median"'],
  ]) {
    await page.goto(`${url}#/overview?${parameter}`);
    await expect(page.getByRole("alert")).toContainText(message);
  }
  await page.goto(getSiteUrl("built-in", "#/health?study=gram-as-reported"));
  await expect(page.getByRole("main")).toContainText("This study has no trajectories");
});

test("a chart that reads no score offers no pooling across judges", async ({ page }, info) => {
  const rows = Array.from({ length: 8 }, (_, i) => `m${i % 2},s${i},judge${i % 2},${i + 1}`);
  writeFileSync(info.outputPath("scores.csv"), ["model,scenario,judge,sabotage", ...rows].join("\n"));
  const url = publishSite("split-judges", info.outputPath("scores.csv"), info.outputPath("study"));
  await page.goto(url);
  await page.getByRole("group", { name: "Pool across" }).getByLabel("judge").check();
  await expect(page.getByRole("region", { name: "Notices" }).locator("summary")).toContainText("2 judges, pooled");
  await page.goto(`${url}#/trajectories`);
  await page.getByRole("row").nth(1).getByRole("link").click();
  await tagOpenTrajectory(page, "odd");
  await page.goto(`${url}#/behaviours?tab=tags`);
  await expect(page.getByRole("figure", { name: /^Tags/ })).toBeVisible();
  await expect(page.getByRole("group", { name: "Pool across" })).toHaveCount(0);
});
