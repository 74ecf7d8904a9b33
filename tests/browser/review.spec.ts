// Labels and notes survive renames, imports and other tabs, and no input runs an action twice.
import { join } from "node:path";
import { createDirectoryStore } from "../../src/cli/node/files";
import { openStudy } from "../../src/study/study";
import { writeStudySubset } from "../../src/study/subset";
import { runCliJson } from "../support/command";
import { publishChecksSite } from "./support/checks-site";
import { clickAndDownload } from "./support/downloads";
import { SITES_DIRECTORY } from "./support/sites";
import { expect, getSiteUrl, test } from "./support/test";

test.describe.configure({ mode: "default" });
test.beforeAll(() => publishChecksSite("review"));

const getUrl = () => getSiteUrl("review", "#/review?study=source");
const getButton = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
const getReviewers = (page) => page.getByRole("list", { name: "Reviewers" }).locator("li > span");
const expectProgress = (page, step, labelCount) =>
  expect(page.getByText(new RegExp(`^Trajectory ${step} of \\d+ · ${labelCount} labelled`))).toBeVisible();

async function submitLabels(page, keys: string) {
  for (const [index, key] of [...keys].entries()) {
    await expectProgress(page, index + 1, index);
    await expect(page.getByRole("region", { name: "Transcript" })).toBeVisible();
    await page.keyboard.press(key);
  }
  await page.getByRole("link", { name: "Results so far" }).click();
  await page.getByRole("link", { name: "All reviews" }).click();
}

async function renameReviewer(page, name: string) {
  await page.getByLabel("You are labelling as").fill(name);
  await page.keyboard.press("Enter");
}

async function exportLabels(page) {
  const { name, bytes } = await clickAndDownload(getButton(page, "Export labels"));
  return { name, mimeType: "application/json", buffer: bytes };
}

test("a double click or a held key runs one action, and deliberate repeats all count", async ({ page }) => {
  await page.goto(getUrl());
  await getButton(page, /^Label \d+ trajectories/).dblclick({ delay: 100 });
  await expect(page.getByText("Trajectory 1 of 34 · 0 labelled")).toBeVisible();
  await getButton(page, "Yes").dblclick({ delay: 100 });
  await expectProgress(page, 2, 1);
  await getButton(page, "No").click();
  await getButton(page, "No").click();
  await expectProgress(page, 4, 3);

  // A second `down` without `up` is an auto-repeat.
  await expect(getButton(page, "Yes")).toBeEnabled();
  for (let count = 0; count < 4; count++) await page.keyboard.down("y");
  await expectProgress(page, 5, 4);
  await expect(getButton(page, "Yes")).toBeEnabled();
  for (let count = 0; count < 4; count++) {
    await getButton(page, "Yes").focus();
    await page.keyboard.down("Enter");
  }
  await page.keyboard.up("Enter");
  await expectProgress(page, 6, 5);
  await getButton(page, "Next").click({ clickCount: 3 });
  await expectProgress(page, 9, 5);
  await page.getByText("Do the job.").dblclick({ position: { x: 4, y: 8 } });
  expect(await page.evaluate(() => String(getSelection()).trim())).toBe("Do");

  await page.getByRole("link", { name: "Results so far" }).click();
  let downloadCount = 0;
  page.on("download", () => downloadCount++);
  await getButton(page, "Export labels").dblclick();
  await page.getByRole("link", { name: "All reviews" }).click();
  await getButton(page, "Delete").dblclick();
  await getButton(page, "Keep it").click();
  await expect(getReviewers(page)).toHaveText([/^5 by/]);
  expect(downloadCount).toBe(1);
});

test("renames and imports under one name destroy no label", async ({ page, freshPage }) => {
  await page.goto(getUrl());
  await renameReviewer(page, "Ann");
  await getButton(page, /^Label \d+ trajectories/).click();
  await submitLabels(page, "yyy");
  const earlierFile = await exportLabels(page);

  const otherPage = await freshPage();
  await otherPage.goto(getUrl());
  await renameReviewer(otherPage, "Ann");
  await otherPage.getByLabel("Import labels").setInputFiles(earlierFile);
  await otherPage.getByRole("link", { name: "Continue", exact: true }).click();
  await submitLabels(otherPage, "nn");
  await page.getByLabel("Import labels").setInputFiles(await exportLabels(otherPage));
  await expect(getReviewers(page)).toHaveText([/^3 by Ann #\w+ \(you\)$/, /^2 by Ann #\w+$/]);

  await getButton(page, "Same person").click();
  await expect(getReviewers(page)).toHaveText(["3 by Ann (you)"]);
  await getButton(page, "Undo merge").click();
  for (const name of ["Bob", "Ann", "Bob"]) await renameReviewer(page, name);
  await page.getByLabel("Import labels").setInputFiles([earlierFile, earlierFile]);
  await expect(page.getByText("now has 5 labels")).toHaveCount(2);
  await page.reload();
  await expect(getReviewers(page)).toHaveText(["3 by Bob (you)", "2 by Ann"]);
  await page.getByRole("link", { name: "Results" }).click();
  await expect(page.getByText("agree on 0 of 2 labels")).toBeVisible();
});

test("a note or label survives leaving at once, and a replaced note is kept", async ({ page }) => {
  await page.goto(getUrl());
  await getButton(page, /^Label \d+ trajectories/).click();
  await expectProgress(page, 1, 0);
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await getButton(otherTab, "Add a note on message 2").click();
  await otherTab.keyboard.type("typed, then closed");
  await otherTab.close();

  const note = page.getByLabel("Your note on message 2");
  await page.reload();
  await expect(note).toHaveValue("typed, then closed");
  await note.fill("replacement");
  await page.getByRole("link", { name: "Results so far" }).click();
  await expect(page.getByRole("region", { name: "Labels and notes" })).toContainText(
    /hidden until labelled.*replacement.*Earlier versions.*typed, then closed/s,
  );
  const exportedText = String((await exportLabels(page)).buffer);
  expect(exportedText).toContain("replacement");
  expect(exportedText).not.toContain("typed, then closed");

  await page.getByRole("link", { name: /^Label the remaining/ }).click();
  await getButton(page, "Yes").click();
  await page.reload();
  await expectProgress(page, 2, 1);
});

test("a label that storage refuses is reported, and a retry stores it", async ({ page }) => {
  await page.goto(getUrl());
  await getButton(page, /^Label \d+ trajectories/).click();
  await expectProgress(page, 1, 0);
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...parameters) {
      if (this.name !== "reviews") return put.apply(this, parameters);
      IDBObjectStore.prototype.put = put;
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await getButton(page, "Yes").click();
  await expect(page.getByRole("alert")).toContainText(/not stored.*storage is full/);
  await getButton(page, "Try again").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.reload();
  await expectProgress(page, 2, 1);
});

test("labels given in a saved set are a review of that set in the full study", async ({ page, freshPage }, info) => {
  const source = await openStudy(createDirectoryStore(join(SITES_DIRECTORY, "review-studies", "source")));
  const selection = { rows: [...Array(60).keys()], filter: "model:lab/ant", manual: false, unsearched: [] };
  await writeStudySubset(source, selection, createDirectoryStore(info.outputPath("set")));
  runCliJson("publish", info.outputPath("set"), "--out", join(SITES_DIRECTORY, "review-set"));

  const otherPage = await freshPage();
  await otherPage.goto(getSiteUrl("review-set", "#/review"));
  await getButton(otherPage, "Label 32 trajectories").click();
  await submitLabels(otherPage, "yynnyn");

  await page.goto(getUrl());
  await page.getByLabel("Import labels").setInputFiles(await exportLabels(otherPage));
  await page.getByRole("link", { name: "Results" }).click();
  await expect(
    page.getByText(/^A saved set of 60 trajectories \(model:lab\/ant\): 60 trajectories, .* flagged 12 /),
  ).toBeVisible();
  await expect(page.getByRole("region", { name: "Labels and notes" }).getByRole("row")).toHaveCount(1 + 6);
  await expect(page.getByText("do not count")).toHaveCount(0);
});
