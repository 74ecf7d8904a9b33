import { createWorkbook } from "../support/workbook";
import { expect, applyFilter, getRowCountOutput, getSiteUrl, test } from "./support/test";

test("a workbook that looks like counts expands once that is confirmed, at import or in the set-up", async ({
  page,
}) => {
  const rows = [["Results"], [], ["model", "harmful", "n"], ["ant", 3, 10], ["bee", 1, 20]];
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await page.locator("input[type=file]:not([webkitdirectory])").setInputFiles({
    name: "cells.xlsx",
    mimeType: "",
    buffer: Buffer.from(createWorkbook("", { Cells: rows }).bytes),
  });
  await page.getByLabel("Yes, expand it to its trials").check();
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await page.waitForURL(/overview/);
  await applyFilter(page, "harmful>=1");
  await expect(getRowCountOutput(page)).toHaveText("4 of 30 trajectories");

  await page.getByRole("link", { name: "Set-up", exact: true }).click();
  const setupFile = page.locator("main textarea").last();
  await setupFile.fill("title: Cells");
  const tables = page.getByRole("region", { name: "Tables" });
  await expect(tables).toContainText('Does each row count "harmful" events in "n" trials?');
  await tables.getByRole("button", { name: "Yes, expand the trials" }).click();
  await expect(tables).toContainText("2 rows of counts read as 30 trials");
  await tables.getByLabel("Each row stands for").selectOption("one run");
  await expect(setupFile).toHaveValue(/counts: false/);
});
