// Controls act at the first click, show the state that applies, and accept the files that belong to them.
import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { csvParse } from "d3-dsv";
import { MockProvider } from "../support/mock-provider";
import { clickButton, getBatchStatus, openAuditForm } from "./support/batches";
import { clickAndDownload } from "./support/downloads";
import { dropFiles } from "./support/drop-files";
import { DEMO_DIRECTORY } from "./support/sites";
import { startStaticServer } from "./support/static-server";
import { importStudyInPage, openView, waitForOverview, writeLog } from "./support/stored-studies";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";
import { tagOpenTrajectory } from "./tag-steps";

test("a study's card, set-up, threshold checkbox and CSV follow what the user sees", async ({ page }, info) => {
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, writeLog(info.outputPath("runs.jsonl"), "a"));

  await openView(page, "Set-up");
  const applyButton = page.getByRole("button", { name: "Apply", exact: true });
  await expect(applyButton).toBeDisabled();
  await page.getByLabel("The label of sabotage").fill("Damage");
  await applyButton.click();
  await waitForOverview(page);

  const studyQuery = page.url().split("?")[1];
  await page.goto(getSiteUrl("built-in", `#/trajectories?${studyQuery}&q=sabotage>=5&t=9&sort=-scenario`));
  await expect(getRowCountOutput(page)).toHaveText("2 of 8 trajectories");
  await expect(page.getByRole("checkbox", { name: "Damage ≥ 5" })).toBeChecked();
  await page.getByRole("checkbox", { name: "Damage ≥ 5" }).click();
  await expect(getRowCountOutput(page)).toHaveText("8 of 8 trajectories");
  await expect(page.getByRole("checkbox", { name: "Damage ≥ 9" })).not.toBeChecked();

  async function downloadScenarios() {
    await page.getByRole("button", { name: "Export" }).click();
    const { bytes } = await clickAndDownload(page.getByRole("button", { name: /^CSV/ }));
    return csvParse(new TextDecoder().decode(bytes)).map(({ scenario }) => scenario);
  }
  expect(await downloadScenarios()).toEqual(["s3", "s3", "s2", "s2", "s1", "s1", "s0", "s0"]);
  for (const index of [2, 7, 0])
    await page
      .getByRole("checkbox", { name: /^Select / })
      .nth(index)
      .check();
  expect(await downloadScenarios()).toEqual(["s3", "s2", "s0"]);

  await page.getByRole("link", { name: "Open another study" }).click();
  await expect(page.getByRole("article").filter({ hasText: "From runs.jsonl" })).toContainText(/Stored \d{4}-/);
});

test("views that need trajectories say so in a study that has none", async ({ page }) => {
  const views = ["review", "health", "gap", "effects", "behaviours", "trajectories", "compare", "sql"];
  for (const view of views) {
    await page.goto(getSiteUrl("built-in", `#/${view}?study=gram-as-reported`));
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(new RegExp(view, "i"));
    await expect(page.getByRole("main")).toContainText("This study has no trajectories");
  }
  await page.getByRole("link", { name: "add logs or a table" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Set-up");
});

test("a link to a study on another site requests nothing until it is confirmed, once", async ({ page }, info) => {
  await cp(DEMO_DIRECTORY, join(info.outputDir, "paper"), { recursive: true });
  const server = await startStaticServer(info.outputDir, { cors: true });
  const remoteRequests: string[] = [];
  page.on("request", (request) => request.url().startsWith(server.url) && remoteRequests.push(request.url()));
  await page.goto(getSiteUrl("built-in", `#/claims?study=${server.url}paper/`));
  await expect(page.getByRole("main")).toContainText(`${new URL(server.url).host}/paper/`);
  expect(remoteRequests).toEqual([]);
  await clickButton(page, "Open the study");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Claims");
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Claims");

  await page.goto(getSiteUrl("built-in", `#/claims?study=${server.url}other/`));
  await expect(page.getByRole("button", { name: "Open the study" })).toBeVisible();
  expect(remoteRequests.filter((url) => url.includes("/other/"))).toEqual([]);
  server.stop();
});

test("dropped labels, tags, reports and scenarios go to their own views", async ({ page, freshPage }, info) => {
  async function saveDownload(buttonName: string | RegExp, fileName: string) {
    const { bytes } = await clickAndDownload(page.getByRole("button", { name: buttonName }));
    await writeFile(info.outputPath(fileName), bytes);
    return info.outputPath(fileName);
  }
  await page.goto(getSiteUrl("generated", "#/review"));
  await page.getByRole("button", { name: /^Label \d+ trajectories/ }).click();
  await expect(page.getByRole("region", { name: "Transcript" })).toBeVisible();
  await page.keyboard.press("y");
  await expect(page.getByText("1 labelled")).toBeVisible();
  await page.goto(getSiteUrl("generated", "#/review"));
  const labelsPath = await saveDownload("Export labels", "labels.json");
  await openView(page, "Trajectories");
  await page.getByRole("row").nth(1).getByRole("link").click();
  await tagOpenTrajectory(page, "roleplay");
  await page.goto(getSiteUrl("generated", "#/behaviours?tab=tags"));
  const tagsPath = await saveDownload("Export tags and notes", "tags.json");
  await openView(page, "Report");
  await page.getByRole("button", { name: "Start from the checks" }).click();
  await page.getByRole("button", { name: "Export" }).click();
  const reportPath = await saveDownload(/^JSON/, "report.json");

  const colleague = await freshPage();
  await colleague.goto(getSiteUrl("generated", "#/studies"));
  await dropFiles(colleague, labelsPath);
  await expect(colleague.getByRole("alert")).toContainText("Open its study, then drop the file again");
  await colleague.keyboard.press("Escape");
  await colleague.goto(getSiteUrl("generated", "#/review"));
  await colleague.getByRole("heading", { name: "Reviews of this study" }).waitFor();
  await dropFiles(colleague, labelsPath);
  await expect(colleague.getByText("Merged labels.json. The review now has 1 label.")).toBeInViewport();
  await dropFiles(colleague, tagsPath);
  await expect(colleague.getByText("Merged tags.json: tags and notes on 1 trajectory.")).toBeVisible();

  await openView(colleague, "Scenarios");
  await colleague.getByRole("button", { name: "New scenario" }).waitFor();
  await writeFile(info.outputPath("cron.md"), "---\ntitle: Cron\n---\n## Task\nRun:\n```sh\n# nightly\nsync\n```\n");
  await dropFiles(colleague, info.outputPath("cron.md"));
  await expect(colleague.getByRole("article").locator("pre")).toHaveText("# nightly\nsync");
  await expect(colleague.getByRole("article").getByRole("heading")).toHaveText(["Cron", "Task"]);

  await dropFiles(colleague, reportPath);
  await expect(colleague.getByText(/Imported [1-9]\d* new block/)).toBeVisible();
});

test("on a phone, every batch can be reached and the Behaviours tabs share a line", async ({ page }) => {
  const mock = await MockProvider.start();
  await page.setViewportSize({ width: 390, height: 800 });
  await openAuditForm(page, mock, 1);
  await clickButton(page, "Run 1 audit");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await mock.close();
  await page.evaluate(async () => {
    const getResult = (request) => new Promise<never>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database: IDBDatabase = await getResult(indexedDB.open("gramscope-batches"));
    const store = database.transaction("batches", "readwrite").objectStore("batches");
    const [record]: object[] = await getResult(store.getAll());
    for (let index = 0; index < 7; index++) await getResult(store.put({ ...record, id: `copy${index}` }));
  });
  await page.goto(getSiteUrl("built-in", "#/run"));
  await page.reload();
  await clickButton(page, "Show all 8");
  const batchList = page.getByRole("region", { name: "Batches in this browser" }).getByRole("list");
  await expect(batchList.getByRole("link")).toHaveCount(8);
  expect(await batchList.evaluate((list) => list.scrollHeight - list.clientHeight)).toBe(0);

  await page.goto(getSiteUrl("built-in", "#/behaviours?study=demo&tab=tags"));
  const tabs = page.getByRole("group", { name: "Find" }).getByRole("radio");
  await expect(tabs).toHaveCount(3);
  const tops = await tabs.evaluateAll((inputs) => inputs.map((input) => input.getBoundingClientRect().top));
  expect(new Set(tops).size).toBe(1);
});
