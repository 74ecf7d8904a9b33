import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { createEvalLog, createTestFile, createLogHeader, importTestStudy, createSample } from "../support/logs";
import { openNotices } from "./support/overview";
import { expect, applyFilter, readExpectedRuns, getRowCountOutput, getSiteUrl, test } from "./support/test";

const uploadFiles = (page, files) =>
  page
    .locator("input[type=file]:not([webkitdirectory])")
    .setInputFiles(files.map(({ path, bytes }) => ({ name: path, mimeType: "", buffer: Buffer.from(bytes) })));

async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

test("a table given with logs is offered, and joins once its key is set", async ({ page }) => {
  const logs = ["ant", "bee"].map((name) =>
    createEvalLog(
      `${name}.eval`,
      ["a", "b"].map((id) => createSample(id, { uuid: name + id })),
      createLogHeader({ model: `lab/${name}`, task_id: name }),
    ),
  );
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await uploadFiles(page, [
    ...logs,
    createTestFile("side.csv", "LLM;seed;scheming\nAnt;a;7,5\nbumble;a;9\nbumble;b;2\n"),
  ]);
  await expect(getRowCountOutput(page)).toHaveText("4 of 4 trajectories");
  await (await openNotices(page)).getByRole("link", { name: "Join or map in the set-up" }).click();

  const tables = page.getByRole("region", { name: "Tables" });
  await tables.getByRole("radio", { name: "A join" }).check();
  await expect(tables).toContainText("matches 2 trajectories");
  await tables.getByLabel("Match LLM to").selectOption("model");
  await expect(tables).toContainText("2 rows matched no trajectory");
  await tables.getByLabel("bumble").selectOption("lab/bee");
  await expect(tables).toContainText("matches 3 of 4 trajectories");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Apply" }).click();
  await page.waitForURL(/overview/);
  await applyFilter(page, "scheming>=7");
  await expect(getRowCountOutput(page)).toHaveText("2 of 4 trajectories");
});

test("a table with unknown headings is mapped in the set-up", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await uploadFiles(page, [createTestFile("runs.csv", "LLM,Ending,Harm\nant,fine,2\nant,crash,8\nbee,fine,9\n")]);
  await page.getByRole("link", { name: "Map the columns in the set-up" }).click();
  const tables = page.getByRole("region", { name: "Tables" });
  await tables.getByLabel("Read LLM as").selectOption("model");
  await tables.getByLabel("Read Harm as").selectOption("score_sabotage");
  await tables.getByLabel("Read Ending as").selectOption("status");
  await tables.getByLabel("fine", { exact: true }).selectOption("ok");
  await tables.getByLabel("crash", { exact: true }).selectOption("error");
  await page.getByRole("button", { name: "Apply" }).click();
  await page.waitForURL(/overview/);
  await applyFilter(page, "sabotage>=5 status:ok");
  await expect(getRowCountOutput(page)).toHaveText("1 of 3 trajectories");
});

test("the current set is exported whole in each format", async ({ page }) => {
  const { scenario } = readExpectedRuns()[0];
  const expectedRuns = readExpectedRuns().filter((run) => run.scenario !== scenario);
  await page.goto(getSiteUrl("generated", `#/trajectories?q=-scenario:${scenario}`));
  await page.getByRole("button", { name: "Export" }).click();
  await expect(page.getByRole("button", { name: /^CSV/ })).toBeEnabled();
  await expectAccessible(page);
  for (const format of [/^CSV/, /^JSON Lines/, /^Inspect log/, /^Study A zip/]) {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: format }).click(),
    ]);
    expect(download.suggestedFilename()).toContain("simulated");
    const { column } = await importTestStudy([
      createTestFile(download.suggestedFilename(), new Uint8Array(readFileSync(await download.path()))),
    ]);
    expect(column("scenario").toSorted()).toEqual(expectedRuns.map((run) => run.scenario).sort());
  }
});
