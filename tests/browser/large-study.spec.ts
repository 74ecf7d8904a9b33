import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIN_CHART_TABLE_ROWS } from "../../src/study/chart-table";
import { runCliJson } from "../support/command";
import { generateFactorialCsv, generateFactorialRows } from "../support/generate-factorial";
import { SITES_DIRECTORY } from "./support/sites";
import { openView } from "./support/stored-studies";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

test("a large study is filtered without its ids, which load for a list and for a selected set", async ({
  page,
}, info) => {
  writeFileSync(info.outputPath("rows.csv"), generateFactorialCsv(MIN_CHART_TABLE_ROWS));
  runCliJson("build", info.outputPath("rows.csv"), "--out", info.outputPath("study"));
  runCliJson("publish", info.outputPath("study"), "--out", join(SITES_DIRECTORY, "large"));
  const rows = [...generateFactorialRows(MIN_CHART_TABLE_ROWS)];
  const expectedCount = rows.filter(({ scores }) => scores.scheming >= 9).length.toLocaleString("en-US");
  const requestedUrls = [];
  page.on("request", (request) => requestedUrls.push(request.url()));

  await page.goto(getSiteUrl("large", "#/overview?q=scheming>=9"));
  await expect(getRowCountOutput(page)).toHaveText(`${expectedCount} of 50,000 trajectories`);
  expect(requestedUrls.join()).toContain("chart-table.parquet");
  expect(requestedUrls.join()).not.toContain("trajectories.parquet");

  await openView(page, "Trajectories");
  await expect(page.getByRole("row").getByRole("link").first()).toHaveAttribute("href", /#\/trajectory\/\w{12}/);
  await page.getByRole("row").getByRole("checkbox").first().check();
  await page.getByRole("button", { name: "Make a set of 1" }).click();
  await page.getByRole("checkbox", { name: /Scheming/ }).check();
  await expect(getRowCountOutput(page)).toHaveText("1 of 50,000 trajectories");
});
