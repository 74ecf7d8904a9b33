import { join } from "node:path";
import { dropFiles } from "./support/drop-files";
import { GENERATED_PATHS, SITES_DIRECTORY } from "./support/sites";
import { waitForEngine, expect, readExpectedRuns, getRowCountOutput, getSiteUrl, test } from "./support/test";
import { runCliJson } from "../support/command";

const readClipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
const listRowLinks = (page) =>
  page
    .getByRole("row")
    .getByRole("link")
    .evaluateAll((links) => links.map((link) => link.hash.split("?")[0]));
/** Blocks the DuckDB download for this page. */
const blockEngineDownload = (page) => page.route(/duckdb.*\.bin/, () => {});

async function copyShareLink(page) {
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Copy link" }).click();
  await expect(page.getByText("Copied.")).toBeVisible();
  await page.keyboard.press("Escape");
  return readClipboard(page);
}

test("a quadrant's set and one message open the same for a colleague, before DuckDB has loaded", async ({
  page,
  freshPage,
}) => {
  const { length } = readExpectedRuns().filter(
    ({ condition, status, scores }) =>
      condition === "red-team" &&
      ["ok", "cut_off"].includes(status) &&
      scores.scheming >= 5 &&
      scores.sabotage !== null &&
      scores.sabotage < 5,
  );
  await page.goto(getSiteUrl("generated", "#/gap"));
  await page
    .getByRole("group", { name: "Scheming against Sabotage red-team" })
    .getByRole("link", { name: "Considered only" })
    .click();
  await expect(getRowCountOutput(page)).toHaveText(`${length} of 408 trajectories`);
  await expect(page.getByRole("row")).toHaveCount(length + 1);
  const expectedLinks = await listRowLinks(page);
  const setLink = await copyShareLink(page);

  await page.getByRole("row").last().getByRole("link").click();
  const text = await page.locator('[data-message="9"] .verbatim').allTextContents();
  await page.getByRole("button", { name: "Copy a link to message 9" }).click();
  await expect(page.getByText("Copied")).toBeVisible();
  const messageLink = await readClipboard(page);

  const otherPage = await freshPage();
  await blockEngineDownload(otherPage);
  await otherPage.goto(setLink);
  await expect(getRowCountOutput(otherPage)).toHaveText(`${length} of 408 trajectories`);
  await expect.poll(() => listRowLinks(otherPage)).toEqual(expectedLinks);

  const thirdPage = await freshPage();
  await blockEngineDownload(thirdPage);
  await thirdPage.goto(messageLink);
  await expect(thirdPage.locator("article[aria-current] .verbatim")).toHaveText(text);
  await expect(thirdPage.locator("article[aria-current]")).toBeInViewport();
  await expect(thirdPage.getByText(`${length} of ${length} in the set`)).toBeVisible();
});

test("the initial views render without DuckDB, and a new query waits for it", async ({ page }) => {
  await blockEngineDownload(page);
  for (const view of ["overview", "gap"]) {
    await page.goto(getSiteUrl("generated", `#/${view}`));
    await expect(page.locator("figure:has(.mark)")).toHaveCount(4);
  }
  await page.getByRole("checkbox", { name: /^red-team/ }).check();
  await expect(page.getByText("Loading the query engine…")).toHaveCount(4);
  await expect(page.locator(".mark")).toHaveCount(0);
});

test("a manually selected set is encoded in its link", async ({ page, freshPage }) => {
  await page.goto(getSiteUrl("generated", "#/trajectories"));
  for (const row of [1, 4, 6]) await page.getByRole("row").nth(row).getByRole("checkbox").check();
  const rowLinks = await listRowLinks(page);
  await page.getByRole("button", { name: "Make a set of 3" }).click();
  await expect(page.getByRole("row")).toHaveCount(4);

  const otherPage = await freshPage();
  await otherPage.goto(await copyShareLink(page));
  await waitForEngine(otherPage);
  await expect.poll(() => listRowLinks(otherPage)).toEqual([rowLinks[0], rowLinks[3], rowLinks[5]]);
});

test("a link to a study that has changed says what differs", async ({ page }) => {
  await page.goto(getSiteUrl("generated", "#/trajectories?q=scenario:docs-refresh"));
  await expect(getRowCountOutput(page)).toHaveText("24 of 408 trajectories");
  const link = await copyShareLink(page);
  runCliJson(
    "build",
    join(GENERATED_PATHS.logs, "alder-2_observe.eval"),
    "--out",
    join(SITES_DIRECTORY, "smaller-study"),
  );
  runCliJson("publish", join(SITES_DIRECTORY, "smaller-study"), "--out", join(SITES_DIRECTORY, "smaller"));
  await page.goto(link.replace("/generated/", "/smaller/"));
  await expect(page.getByRole("note").first()).toContainText("not the version of the study");
  await expect(page.getByRole("note").first()).toContainText("20 of the sender's trajectories are not in this study");
});

test("a link to a study on the sender's disk asks for it, and then opens", async ({ page, freshPage }) => {
  await page.goto(getSiteUrl("built-in"));
  await dropFiles(page, GENERATED_PATHS.logs);
  await page.getByRole("checkbox", { name: "docs-refresh" }).check();
  await expect(getRowCountOutput(page)).toHaveText("24 of 408 trajectories");
  const link = await copyShareLink(page);

  const otherPage = await freshPage();
  await otherPage.goto(link);
  await expect(otherPage.getByRole("heading", { name: "This link needs its study" })).toBeVisible();
  await dropFiles(otherPage, GENERATED_PATHS.logs);
  await expect(getRowCountOutput(otherPage)).toHaveText("24 of 408 trajectories");
  await expect(otherPage.getByText("not the version of the study")).toHaveCount(0);
});

test("a link that does not fit the study shows no number", async ({ page }) => {
  for (const [hash, message] of [
    ["#/overview?metric=sabotag", 'no metric "sabotag"'],
    ["#/overview?t.sabotage=high", "is not a number"],
    ["#/trajectories?pick=6abc", "cut short"],
    ["#/trajectory/nothing", 'no trajectory "nothing"'],
    ["#/constructor", "no view"],
  ]) {
    await page.goto(getSiteUrl("generated", hash));
    await expect(page.getByRole("main").getByRole("alert")).toContainText(message);
    await expect(page.locator(".mark")).toHaveCount(0);
  }
});
