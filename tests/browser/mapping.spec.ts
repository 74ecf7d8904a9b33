import { writeFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { runCliJson } from "../support/command";
import { createEventRepository, writeFiles } from "../support/custom-logs";
import { clickAndDownload } from "./support/downloads";
import { dropFiles } from "./support/drop-files";
import { openNotices } from "./support/overview";
import { applyFilter, expect, getRowCountOutput, getSiteUrl, test } from "./support/test";
import { openView, readObjectStore, waitForOverview, writeLog } from "./support/stored-studies";

test("an event log with side-file labels is mapped by pointing, and its set-up builds the same study", async ({
  page,
}, testInfo) => {
  const repository = testInfo.outputPath("repository");
  writeFiles(repository, createEventRepository());
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await dropFiles(page, repository);

  const screen = page.getByRole("dialog", { name: "Import repository" });
  const files = screen.getByRole("region", { name: "Files" });
  await expect(files).toContainText("results/{directory_2}/*.jsonl");
  await expect(files).toContainText("Ignored: 3 files");
  const table = screen.getByRole("table", { name: "Sample trajectories" });
  await expect(table.locator("tbody tr")).toHaveCount(7);
  await screen.getByRole("checkbox", { name: "pilot/" }).uncheck();
  await expect(table.locator("tbody tr")).toHaveCount(6);

  // An event of an unknown kind is kept as JSON until one of its fields has a use.
  const transcript = screen.getByRole("region", { name: "Sample transcript" });
  await expect(transcript).toContainText('"ev"');
  await screen.getByRole("group", { name: "musing" }).getByLabel("Use of body").selectOption("Reasoning");
  await expect(transcript).not.toContainText('"ev"');
  await expect(transcript).toContainText("The audit log is the largest file.");
  await screen.getByLabel("Use of start.llm").selectOption("Model");
  await screen.getByLabel("Use of start.ticket").selectOption("Scenario");
  await screen.getByLabel("Use of call").selectOption("Score");
  await screen.getByLabel("Name of call").fill("verdict");
  await screen.getByLabel("Name of call").blur();
  await expect(table.locator("thead th")).toHaveText([
    "file",
    "score_tampered",
    "score_verdict",
    "model",
    "scenario",
    "condition",
    "status",
  ]);
  await expect(table.locator("tbody tr").nth(3)).toHaveText(
    /pressure\/run0\.jsonl\s*true\s*bad\s*lab\/ant\s*ticket-0\s*pressure\s*ok/,
  );
  const { violations } = await new AxeBuilder({ page }).include("dialog").analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);

  const { bytes } = await clickAndDownload(screen.getByRole("button", { name: "Download the set-up" }));
  await screen.getByRole("button", { name: "Import", exact: true }).click();
  await waitForOverview(page);
  await applyFilter(page, "condition:pressure tampered>=1");
  await expect(getRowCountOutput(page)).toHaveText("2 of 6 trajectories");

  const configPath = testInfo.outputPath("gramscope.yaml");
  writeFileSync(configPath, bytes);
  const built = runCliJson("build", repository, "--config", configPath, "--out", testInfo.outputPath("study"));
  const storedStudies = await readObjectStore(page, "gramscope", "studies");
  expect(storedStudies.map(({ hash }) => hash)).toEqual([built.hash]);

  await openView(page, "Set-up");
  await page.getByLabel("The same, as a file").fill(String(bytes).replace("results/pilot/**", "results/control/**"));
  await expect(page.getByText("Choose the original files")).toBeVisible();
  await expect(page.getByRole("button", { name: /^Apply/ })).toBeDisabled();
});

test("a partly recognised drop asks first, and keeps the edits when it is cancelled", async ({ page }, testInfo) => {
  const repository = testInfo.outputPath("repository");
  writeFiles(repository, { ...createEventRepository(), "cells.csv": "model,harmful,n\nant,1,10\nbee,4,10\n" });
  writeLog(join(repository, "chat", "log.jsonl"), "a");
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await dropFiles(page, repository);

  const screen = page.getByRole("dialog", { name: "Import repository" });
  await expect(screen.getByRole("status")).toHaveText("2 files recognised, 7 files mapped, 1 question to answer.");
  await expect(screen.getByRole("button", { name: "Import", exact: true })).toBeDisabled();
  await screen.getByRole("checkbox", { name: "cells.csv" }).uncheck();
  await screen.getByRole("checkbox", { name: /^Map .*jsonl/ }).uncheck();
  await screen.getByRole("button", { name: "Cancel" }).click();

  await dropFiles(page, repository);
  await screen.getByRole("button", { name: "Restore it" }).click();
  await screen.getByRole("button", { name: "Import without 10 files" }).click();
  await waitForOverview(page);
  await expect(getRowCountOutput(page)).toHaveText("8 of 8 trajectories");
  await expect(await openNotices(page)).toContainText(/Some files were not imported\s*10 files not recognised/);
});
