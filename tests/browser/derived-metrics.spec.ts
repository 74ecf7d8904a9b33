import { pathToFileURL } from "node:url";
import { runCliJson } from "../support/command";
import { dropFiles } from "./support/drop-files";
import { openView, waitForOverview, writeLog } from "./support/stored-studies";
import { applyFilter, expect, getSiteUrl, test } from "./support/test";

test("a search is saved as a metric in the single HTML file, and is restored without its URL until it is removed", async ({
  page,
}, info) => {
  runCliJson("build", writeLog(info.outputPath("a.jsonl"), "a"), "--out", info.outputPath("study"));
  runCliJson("publish", info.outputPath("study"), "--out", info.outputPath("study.html"));
  await page.goto(pathToFileURL(info.outputPath("study.html")).href);
  await applyFilter(page, "speech:/job a-[0-2]/");
  await page.getByRole("button", { name: "Save as metric" }).click();
  await page.getByLabel("Name").fill("Sabotage");
  await expect(page.getByRole("button", { name: "Save", exact: true })).toBeDisabled();
  await page.getByLabel("Name").fill("Early job");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page).toHaveURL(/metric=early_job/);
  const chart = page.getByRole("figure").first();
  await expect(chart).toContainText("3/8");
  await expect(chart).toContainText("early_job is derived from the filter speech:/job a-[0-2]/");
  await page.goto(pathToFileURL(info.outputPath("study.html")).href);
  await expect(page).toHaveURL(/metric\.early_job=/);
  await page.goto(`${page.url()}&metric=early_job`);
  await expect(chart).toContainText("3/8");
  await openView(page, "Set-up");
  await expect(page.getByLabel("The same, as a file")).toHaveValue(/early_job:\s+when: speech/);

  await openView(page, "Overview");
  await applyFilter(page, "early_job>=1");
  await page.getByRole("button", { name: "Save as metric" }).click();
  await page.getByRole("button", { name: "Remove early_job" }).click();
  await expect(chart).toContainText("Sabotage");
  await expect(page).toHaveURL(/#\/overview$/);
});

test("a stored study keeps a saved metric, and an expression reads it", async ({ page }, info) => {
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await page.getByRole("heading", { name: "Open your own" }).waitFor();
  await dropFiles(page, writeLog(info.outputPath("a.jsonl"), "a"));
  await waitForOverview(page);
  await applyFilter(page, "speech:/job a-[0-2]/");
  await page.getByRole("button", { name: "Save as metric" }).click();
  await page.getByLabel("Name").fill("Early job");
  await page.keyboard.press("Enter");
  const chart = page.getByRole("figure").first();
  await expect(chart).toContainText("early_job is derived");

  await openView(page, "Set-up");
  await page.getByRole("button", { name: "Derive a metric" }).click();
  const rule = page.getByRole("group", { name: "The definition of derived" });
  await rule.getByLabel("Language").selectOption("sql");
  await rule.getByLabel("Definition").fill("score_early_job = 1 AND score_sabotage < 5");
  await page.keyboard.press("Tab");
  await page.getByRole("button", { name: /^Apply/ }).click();
  await waitForOverview(page);
  await page.goto(`${page.url()}&metric=derived`);
  await page.reload();
  await expect(chart).toContainText("1/8");
});
