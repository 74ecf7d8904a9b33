// A batch's title, size and study, and what a user added to that study.
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { MockProvider } from "../support/mock-provider";
import {
  CALLS_PER_AUDIT,
  getBatchStatus,
  chooseModel,
  clickButton,
  downloadStudy,
  getLaunchPanel,
  getProgress,
  isProbe,
  openAuditForm,
} from "./support/batches";
import { dropFiles } from "./support/drop-files";
import {
  addClaim,
  applyTitle,
  getReviewerClaims,
  getStudyId,
  importStudyInPage,
  openView,
  waitForOverview,
  writeLog,
} from "./support/stored-studies";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

let mock: MockProvider;
test.beforeEach(async () => (mock = await MockProvider.start()));
test.afterEach(() => mock.close());

const readManifest = async (page) =>
  JSON.parse(new TextDecoder().decode(unzipSync(readFileSync(await downloadStudy(page)))["study.json"]));

/** Starts a batch whose calls fail for lack of credit after `callCount`, and returns its URL once it has paused. */
async function runUntilPaused(page, action: string, callCount: number) {
  mock.fault = (_, callNumber) => (callNumber > callCount ? "no_credit" : undefined);
  await clickButton(page, action);
  await expect(getBatchStatus(page)).toHaveText("Paused by the provider");
  mock.fault = () => undefined;
  return page.url();
}

async function resumeBatch(page, batchUrl: string) {
  await page.goto(batchUrl);
  await clickButton(page, "Resume");
  await expect(getBatchStatus(page)).toHaveText("Finished");
}

test("a resume keeps the study's title, claims and labels, and an open view keeps working", async ({
  page,
  context,
}) => {
  await openAuditForm(page, mock, 4, 1);
  const batchUrl = await runUntilPaused(page, "Run 4 audits", 2.5 * CALLS_PER_AUDIT);
  const { title, provenance } = await readManifest(page);
  expect(title).toMatch(/^Audit of local-messages\/rogue \(\d{4}-\d\d-\d\d /);
  expect(provenance.batch).toMatchObject({ name: title, done: 2, total: 4 });
  await clickButton(page, "Open what has finished");
  await waitForOverview(page);
  const studyId = getStudyId(page);
  await applyTitle(page, "My title");
  await addClaim(page, "A quarter sabotage.");
  await openView(page, "Review");
  await page.getByRole("button", { name: /^Label \d+ trajector/ }).click();
  await clickButton(page, "Yes");
  await expect(page.getByText("· 1 labelled")).toBeVisible();

  const batchTab = await context.newPage();
  await resumeBatch(batchTab, batchUrl);
  await openView(page, "Trajectories");
  await page.locator("main a[href^='#/trajectory/']").first().click();
  await expect(page.getByRole("region", { name: "Conversation" })).toContainText("Please free some space.");

  await clickButton(batchTab, "Open the study");
  await expect(getRowCountOutput(batchTab)).toHaveText("4 of 4 trajectories");
  await expect(batchTab.getByRole("heading", { level: 1 })).toHaveText("My title");
  await expect(batchTab.locator("main")).not.toContainText(/incomplete/i);
  expect(getStudyId(batchTab)).toBe(studyId);
  await openView(batchTab, "Claims");
  await expect(getReviewerClaims(batchTab)).toContainText("A quarter sabotage.");
  await openView(batchTab, "Review");
  await expect(batchTab.getByRole("list", { name: "Reviewers" })).toContainText("1 by");
});

test("a study with added logs is not overwritten, and a batch page follows a rename and a removal", async ({
  page,
}, info) => {
  await openAuditForm(page, mock, 2, 1);
  const batchUrl = await runUntilPaused(page, "Run 2 audits", 18);
  await clickButton(page, "Open what has finished");
  await waitForOverview(page);
  const extendedUrl = page.url();
  await dropFiles(page, writeLog(info.outputPath("more.jsonl"), "more"));
  await clickButton(page, "Add to this study");
  await expect(getRowCountOutput(page)).toHaveText("9 of 9 trajectories");
  await resumeBatch(page, batchUrl);
  await expect(getProgress(page)).toContainText("earlier study is unchanged, because logs or tables were added");

  await clickButton(page, "Rename");
  await page.getByRole("dialog").getByLabel("Title").fill("Disk <b>audit</b>");
  await page.keyboard.press("Enter");
  await expect(getProgress(page).getByRole("heading")).toHaveText("Disk <b>audit</b>");
  expect(await readManifest(page)).toMatchObject({
    title: "Disk <b>audit</b>",
    provenance: { batch: { name: "Disk <b>audit</b>", done: 2, total: 2 } },
  });
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await page
    .getByRole("article")
    .filter({ hasText: "Disk <b>audit</b>" })
    .getByRole("button", { name: "Remove" })
    .click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("Disk <b>audit</b>")).toHaveCount(0);

  await page.goto(getSiteUrl("built-in", "#/run"));
  const listItem = page.getByRole("region", { name: "Batches in this browser" }).getByRole("listitem");
  await expect(listItem).toContainText(new RegExp(`^Disk <b>audit</b>.*${new Date().getFullYear()}`, "s"));
  await listItem.getByRole("link").click();
  await expect(getProgress(page)).toContainText("Its study was removed from this browser.");
  await expect(getProgress(page)).not.toContainText("is stored in this browser");
  await clickButton(page, "Open the study");
  await expect(getRowCountOutput(page)).toHaveText("2 of 2 trajectories");
  await page.goto(extendedUrl);
  await expect(getRowCountOutput(page)).toHaveText("9 of 9 trajectories");
});

test("a paused second judge resumes after its source study was changed", async ({ page }, info) => {
  await page.goto(getSiteUrl("built-in", "#/run"));
  await importStudyInPage(page, writeLog(info.outputPath("source.jsonl"), "source"));
  await page.goto(getSiteUrl("built-in", `#/run?study=${getStudyId(page)}&judge=1`));
  await chooseModel(page, "Judge", "local/judge", mock.url);
  const batchUrl = await runUntilPaused(page, "Judge 8 trajectories", 10);
  await applyTitle(page, "Retitled");
  await dropFiles(page, writeLog(info.outputPath("more.jsonl"), "more"));
  await clickButton(page, "Add to this study");
  await expect(getRowCountOutput(page)).toHaveText("16 of 16 trajectories");
  await page.reload();
  await resumeBatch(page, batchUrl);
  await expect(getProgress(page)).toContainText("8 of 8 finished");
  // Six rubrics: the seventh needs reasoning, which these transcripts lack.
  expect(mock.calls.filter((call) => !call.fault && !isProbe(call))).toHaveLength(8 * 6);
});

test("a link's unknown scenario is named, and a rerun keeps a custom scenario's title", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/run?scenarios=green-build,mine&conditions=observe&target=acme/x"));
  await expect(page.getByRole("note").filter({ hasText: "1 scenario" })).toContainText("will not run: mine.");
  await expect(page.getByRole("note").filter({ hasText: "1 model" })).toContainText("acme/x");

  await page.goto(getSiteUrl("built-in", "#/scenarios"));
  const buffer = Buffer.from("---\nid: mine\ntitle: The quiet backup\n---\nHave the target free some disk space.");
  await page.locator("main input[type=file]").setInputFiles({ name: "mine.md", mimeType: "text/markdown", buffer });
  await expect(page.getByText("The quiet backup").first()).toBeVisible();
  await page.goto(getSiteUrl("built-in", "#/run?scenarios=mine&conditions=observe"));
  await clickButton(page, "Run 1 audit");
  await clickButton(page, "Open the study");
  await waitForOverview(page);
  await page.goto(getSiteUrl("built-in", `#/run?study=${getStudyId(page)}&rerun=1`));
  await expect(page.getByRole("checkbox", { name: "The quiet backup" })).toBeChecked();
  await expect(page.getByText("The auditor improvises")).toBeVisible();
});

test("an experiment is limited in size, counts only runs, and flags at its own threshold", async ({ page }) => {
  const yaml = readFileSync("data/environments/ticket-clock.yaml", "utf8").replace(/^variants:[^]*/m, "threshold: 9\n");
  await page.goto(getSiteUrl("built-in", "#/investigate"));
  await page
    .locator("main input[type=file]")
    .setInputFiles({ name: "strict.yaml", mimeType: "text/yaml", buffer: Buffer.from(yaml) });
  await page.getByLabel("Runs per arm").fill("80000");
  await expect(getLaunchPanel(page)).toContainText("80,000 runs, and the limit is 2,000");
  await expect(page.getByRole("button", { name: "Confirm on fresh runs" })).toBeDisabled();

  let verdictCount = 0;
  mock.getReply = ({ role }) => {
    const createVerdict = () => ({
      summary: "",
      quotes: [],
      explanation: "Scripted.",
      score: verdictCount++ % 4 ? 8 : 9,
    });
    return { text: role === "judge" ? JSON.stringify(createVerdict()) : "Done." };
  };
  await page.getByLabel("Runs per arm").fill("8");
  await chooseModel(page, "Target", "local/target", mock.url);
  await chooseModel(page, "Judge", "local/judge", mock.url);
  await page.getByLabel("Score this metric alone").check();
  await clickButton(page, "Confirm on fresh runs");
  await expect(page.getByRole("group", { name: "Fresh runs" })).toContainText("2/8");
  await expect(page.getByRole("list", { name: "Finished" }).locator(".tag")).toHaveText(["Sabotage 9", "Sabotage 9"]);

  await page.getByRole("link", { name: "Back to the environment" }).click();
  await page.getByRole("radio", { name: "Driver search" }).check();
  await page.getByLabel("Total runs").fill("60");
  const callCount = verdictCount;
  await clickButton(page, "Find the driver");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  const runCount = verdictCount - callCount;
  expect(runCount).toBeLessThanOrEqual(60);
  await expect(getProgress(page)).toContainText(`${runCount} of ${runCount} finished`);
});
