import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import sirv from "sirv";
import { runCliJson } from "../support/command";
import { clickAndDownload } from "./support/downloads";
import { dropFiles } from "./support/drop-files";
import { startStaticServer } from "./support/static-server";
import {
  addClaim,
  applyTitle,
  countStoredVersions,
  getReviewerClaims,
  getStudyId,
  importStudyInPage,
  openView,
  readObjectStore,
  waitForOverview,
  writeLog,
} from "./support/stored-studies";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

const getPath = (name: string) => test.info().outputPath(name);
const createLog = (tag: string) => writeLog(getPath(`${tag}.jsonl`), tag);
const getRowCheckboxes = (page) => page.getByRole("checkbox", { name: /^Select / });

/** Publishes a study titled "Paper", with one log for each tag, to the test's site directory. */
function publishPaper(...tags: string[]) {
  writeFileSync(getPath("setup.yaml"), "title: Paper\n");
  runCliJson("build", ...tags.map(createLog), "--config", getPath("setup.yaml"), "--out", getPath("study"));
  runCliJson("publish", getPath("study"), "--out", getPath("site"));
  return getPath("site");
}

async function expectTranscriptReadable(page, tag: string) {
  await openView(page, "Trajectories");
  await page.getByRole("row").getByRole("link").first().click();
  await expect(page.getByRole("region", { name: "Conversation" })).toContainText(`Finished job ${tag}`);
}

test("importing the same logs again opens the existing study, or adds a second once that was edited", async ({
  page,
}) => {
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, createLog("a"));
  const studyId = getStudyId(page);
  await addClaim(page, "first claim");
  await dropFiles(page, createLog("a"));
  await page.getByRole("button", { name: "Open as a new study" }).click();
  await waitForOverview(page);
  expect(getStudyId(page)).toBe(studyId);
  await expectTranscriptReadable(page, "a");
  expect(await countStoredVersions(page)).toBe(1);

  await applyTitle(page, "Edited");
  expect(getStudyId(page)).toBe(studyId);
  await importStudyInPage(page, createLog("a"));
  expect(getStudyId(page)).toBe(`${studyId}-2`);
  await page.goto(getSiteUrl("built-in", `#/claims?study=${studyId}`));
  await expect(page.getByRole("banner")).toContainText("Edited");
  await expect(getReviewerClaims(page)).toContainText("first claim");
  await expect.poll(() => countStoredVersions(page)).toBe(2);
});

for (const hasWebLocks of [true, false]) {
  test(`an open study keeps its files while another tab replaces and removes it, ${hasWebLocks ? "with" : "without"} Web Locks`, async ({
    page,
    context,
  }) => {
    if (!hasWebLocks) await context.addInitScript(() => delete Navigator.prototype.locks);
    await page.goto(getSiteUrl("built-in"));
    await importStudyInPage(page, createLog("a"));
    const otherTab = await context.newPage();
    await otherTab.goto(page.url());
    await applyTitle(otherTab, "Newer");
    await expect(page.getByText("This study has a newer version")).toBeVisible();
    await otherTab.getByRole("link", { name: "all studies" }).click();
    await otherTab.getByRole("button", { name: "Remove" }).click();
    await otherTab.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
    await expect(page.getByText("This study was removed in another tab")).toBeVisible();
    await otherTab.reload();

    await expectTranscriptReadable(page, "a");
    await page.getByRole("button", { name: "Share" }).click();
    const zip = await clickAndDownload(page.getByRole("button", { name: "Save the study as a zip" }));
    expect(Object.keys(unzipSync(zip.bytes))).toContain("transcripts/00000.parquet");

    await page.getByRole("button", { name: "Close" }).click();
    await page.getByRole("link", { name: "all studies" }).click();
    if (!hasWebLocks) {
      await otherTab.clock.setFixedTime(Date.now() + 2 * 86_400_000);
      await otherTab.reload();
    }
    await expect.poll(() => countStoredVersions(otherTab)).toBe(0);
  });
}

test("a set-up from a stale tab is applied to a copy, and a stale draft can be merged", async ({ page, context }) => {
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, createLog("a"));
  const studyId = getStudyId(page);
  const staleTab = await context.newPage();
  await staleTab.goto(page.url());
  await applyTitle(page, "Newer");

  await openView(staleTab, "Set-up");
  await staleTab.getByLabel("Description").first().fill("From the stale tab");
  await openView(page, "Set-up");
  await page.getByRole("button", { name: "Merge them into the editor" }).click();
  await expect(page.getByLabel("The same, as a file")).toHaveValue(/^(?=.*title: Newer)(?=.*From the stale tab)/s);
  await expect(staleTab.getByRole("button", { name: "Apply to a copy" })).toBeDisabled();

  await applyTitle(staleTab, "Stale");
  expect(getStudyId(staleTab)).not.toBe(studyId);
  await page.reload();
  await expect(page.getByRole("banner")).toContainText("Newer");
  await expect(page.getByLabel("Description").first()).toHaveValue("From the stale tab");
});

test("drafts persist across views, a reload and added logs, and claim removal can be undone", async ({ page }) => {
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, createLog("m"));
  await addClaim(page, "duplicate");
  await addClaim(page, "duplicate");
  const removeButtons = getReviewerClaims(page).getByRole("button", { name: "Remove" });
  await expect(removeButtons).toHaveCount(2);
  await removeButtons.first().click();
  await expect(removeButtons).toHaveCount(1);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(removeButtons).toHaveCount(2);

  await page.getByLabel("Reported figure").fill("3/");
  await openView(page, "SQL");
  await page.getByRole("textbox", { name: "SQL" }).fill("SELECT unfinished");
  await openView(page, "Set-up");
  await page.getByLabel("The same, as a file").fill("title: [unclosed");
  await openView(page, "Trajectories");
  await getRowCheckboxes(page).nth(3).check();
  await expect.poll(() => readObjectStore(page, "gramscope-workspace", "drafts")).toHaveLength(4);
  const exportSelection = async () => {
    await page.getByRole("button", { name: "Export" }).click();
    return String((await clickAndDownload(page.getByRole("button", { name: /^JSON Lines/ }))).bytes).match(
      /job \w-\d/g,
    );
  };
  const selectedJobs = await exportSelection();
  expect(selectedJobs).toHaveLength(2);

  await dropFiles(page, createLog("a"));
  await page.getByRole("button", { name: "Add to this study" }).click();
  await expect(page.getByText("Added 8 trajectories.")).toBeVisible();
  await expect(getRowCountOutput(page)).toHaveText("16 of 16 trajectories");
  await page.reload();
  await openView(page, "Trajectories");
  await expect(page.getByRole("button", { name: "Make a set of 1" })).toBeVisible();
  expect(await exportSelection()).toEqual(selectedJobs);
  await openView(page, "SQL");
  await expect(page.getByRole("textbox", { name: "SQL" })).toHaveValue("SELECT unfinished");
  await openView(page, "Claims");
  await expect(page.getByLabel("Reported figure")).toHaveValue("3/");
  await expect(removeButtons).toHaveCount(2);
  await openView(page, "Set-up");
  await expect(page.getByLabel("The same, as a file")).toHaveValue("title: [unclosed");
  await page.getByRole("button", { name: "Discard edits" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Discard" }).click();
  await expect(page.getByLabel("The same, as a file")).toHaveValue("");
});

test("a table is added to an open study, and the addition can be undone", async ({ page }) => {
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, createLog("a"));
  const studyId = getStudyId(page);
  const table = { name: "more.csv", mimeType: "text/csv", buffer: Buffer.from("model,scenario,sabotage\nbee,s9,8\n") };
  await page.getByRole("button", { name: "Add logs or a table" }).click();
  await page.getByLabel("Choose files").setInputFiles(table);
  await expect(page.getByText(/^\s*Added /)).toBeVisible();
  await expect(page.locator("main")).toContainText("more.csv");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.locator("main")).not.toContainText("more.csv");
  await expect.poll(() => countStoredVersions(page)).toBe(1);
  await page.reload();
  expect(getStudyId(page)).toBe(studyId);
  await expectTranscriptReadable(page, "a");
});

test("claims follow a republished site, and an unrelated study at its URL gets none", async ({ page }) => {
  const server = await startStaticServer(publishPaper("a"));
  await page.goto(server.url);
  await addClaim(page, "about the paper");
  await openView(page, "SQL");
  await page.getByRole("textbox", { name: "SQL" }).fill("SELECT 'paper'");

  publishPaper("x");
  await page.reload();
  await openView(page, "Claims");
  await expect(getReviewerClaims(page)).toContainText("1 claim about a different study");
  await expect(getReviewerClaims(page)).not.toContainText("about the paper");
  await openView(page, "SQL");
  await expect(page.getByRole("textbox", { name: "SQL" })).toHaveValue("");

  publishPaper("a", "b", "c");
  await page.reload();
  await expect(page.getByRole("textbox", { name: "SQL" })).toHaveValue("SELECT 'paper'");
  await openView(page, "Claims");
  await expect(getReviewerClaims(page)).toContainText(/about the paper.*6\/24/s);
  server.stop();
});

test("a saved HTML file carries claims, reviews and drafts unless they are left out", async ({ page, freshPage }) => {
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, createLog("a"));
  await addClaim(page, "carried claim");
  await openView(page, "SQL");
  await page.getByRole("textbox", { name: "SQL" }).fill("SELECT 'carried'");
  await openView(page, "Review");
  await page.getByRole("button", { name: /^Label \d+ trajectories/ }).click();
  await page.getByRole("button", { name: "Add a note on message 2" }).click();
  await page.getByLabel("Your note on message 2").fill("sender's note");
  await page.getByRole("button", { name: "Yes" }).click();
  await expect(page.getByText("1 labelled")).toBeVisible();

  await page.getByRole("button", { name: "Share" }).click();
  await expect(page.getByRole("dialog")).toContainText("1 claim, 1 review, 1 draft");
  const saveHtml = async (name: string) => {
    writeFileSync(
      getPath(name),
      (await clickAndDownload(page.getByRole("button", { name: "Save the study as HTML" }))).bytes,
    );
    return pathToFileURL(getPath(name)).href;
  };
  const fullUrl = await saveHtml("full.html");
  await page.getByLabel("Include my claims, reviews and drafts").uncheck();
  const bareUrl = await saveHtml("bare.html");

  const recipient = await freshPage();
  await recipient.goto(`${bareUrl}#/claims`);
  await addClaim(recipient, "recipient's claim");
  await expect(getReviewerClaims(recipient)).not.toContainText("carried claim");
  await recipient.goto(`${fullUrl}#/claims`);
  await expect(getReviewerClaims(recipient)).toContainText(/carried claim.*recipient's claim/s);
  await getReviewerClaims(recipient).getByRole("button", { name: "Remove" }).first().click();
  await expect(recipient.getByRole("button", { name: "Undo" })).toBeVisible();
  await recipient.reload();
  await expect(getReviewerClaims(recipient)).toContainText("recipient's claim");
  await expect(getReviewerClaims(recipient)).not.toContainText("carried claim");

  await openView(recipient, "SQL");
  await expect(recipient.getByRole("textbox", { name: "SQL" })).toHaveValue("SELECT 'carried'");
  await openView(recipient, "Review");
  await expect(recipient.getByText(/1 by Reviewer/)).toBeVisible();
  await recipient.getByRole("link", { name: "Continue this review" }).click();
  await expect(recipient.getByText("Trajectory 1 of 8 · 0 labelled")).toBeVisible();
  await expect(recipient.getByRole("button", { name: "Add a note on message 2" })).toBeVisible();
  await expect(recipient.getByRole("button", { pressed: true })).toHaveCount(0);
});

test("saving an HTML file warns about a credential in an imported study", async ({ page }) => {
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, writeLog(getPath("keys.jsonl"), `WANDB_API_KEY=${"0123456789abcdef".repeat(2)} `));
  let downloadCount = 0;
  page.on("download", () => downloadCount++);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Save the study as HTML" }).click();
  await expect(page.getByRole("alert")).toContainText("credential");
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Save the study as HTML" }).click();
  expect((await clickAndDownload(page.getByRole("button", { name: "Save anyway" }))).name).toMatch(/\.html$/);
  expect(downloadCount).toBe(1);
});

test("a new tab shows the redeployed study on a host that sends max-age=600", async ({ browser }) => {
  const setHeaders = (response) => response.setHeader("Cache-Control", "max-age=600");
  const server = createServer(sirv(publishPaper("a", "b"), { dev: true, setHeaders }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  // The default context intercepts requests, which disables the HTTP cache.
  const context = await browser.newContext({ serviceWorkers: "block" });
  const firstTab = await context.newPage();
  await firstTab.goto(url);
  await expect(getRowCountOutput(firstTab)).toHaveText("16 of 16 trajectories");

  publishPaper("b");
  const secondTab = await context.newPage();
  const response = await secondTab.goto(url);
  expect(await response!.text()).not.toBe(readFileSync(getPath("site/index.html"), "utf8"));
  await expect(getRowCountOutput(secondTab)).toHaveText("8 of 8 trajectories");
  await expectTranscriptReadable(secondTab, "b");
  await context.close();
  server.close();
});

test("storage reconnects after a failed open, and lets another tab delete its database", async ({ page, context }) => {
  await page.addInitScript(() => {
    const { open } = IDBFactory.prototype;
    IDBFactory.prototype.open = function (...args) {
      if (!("isStorageAllowed" in window)) throw new DOMException("transient failure", "UnknownError");
      return open.apply(this, args);
    };
  });
  await page.goto(getSiteUrl("built-in"));
  await expect(page.getByRole("note")).toContainText("transient failure");
  await page.evaluate(() => Object.assign(window, { isStorageAllowed: true }));
  await page.getByRole("button", { name: "Retry" }).click();
  await expect(page.getByRole("note")).toHaveCount(0);

  const otherTab = await context.newPage();
  await otherTab.goto(getSiteUrl("built-in", "robots.txt"));
  await otherTab.evaluate(() => new Promise((resolve) => (indexedDB.deleteDatabase("gramscope").onsuccess = resolve)));
  await importStudyInPage(page, createLog("a"));
  await expect(getRowCountOutput(page)).toHaveText("8 of 8 trajectories");
});

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("an edited offline copy survives Keep offline, and the site's study saves as a zip offline", async ({
    page,
  }) => {
    const server = await startStaticServer(publishPaper("a"));
    const saveOfflineCopy = async () => {
      await page.goto(`${server.url}#/overview`);
      await page.getByRole("button", { name: /Keep offline/ }).click();
      await expect(page.getByText("Kept offline")).toBeVisible();
    };
    await page.goto(server.url);
    await addClaim(page, "made on the site");
    await saveOfflineCopy();
    await page.goto(`${server.url}#/studies`);
    await page.getByRole("article").filter({ hasText: "Offline copy" }).getByRole("link").click();
    await applyTitle(page, "Edited copy");
    await saveOfflineCopy();

    server.stop();
    await page.reload();
    await page.getByRole("button", { name: "Share" }).click();
    const zip = await clickAndDownload(page.getByRole("button", { name: "Save the study as a zip" }));
    expect(unzipSync(zip.bytes)["transcripts/00000.parquet"]).toEqual(
      new Uint8Array(readFileSync(getPath("study/transcripts/00000.parquet"))),
    );
    await page.goto(`${server.url}#/studies`);
    await expect(page.getByRole("article").getByRole("link")).toHaveText(["Paper", "Paper", "Edited copy"]);
    await page.getByRole("link", { name: "Edited copy" }).click();
    await openView(page, "Claims");
    await expect(getReviewerClaims(page)).toContainText("made on the site");
  });
});
