import { readFile } from "node:fs/promises";
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { SOURCE_RUNS, publishChecksSite } from "./support/checks-site";
import { openNotices } from "./support/overview";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

// One worker publishes the site once, and one test publishes it again.
test.describe.configure({ mode: "default" });
test.beforeAll(() => publishChecksSite("checked"));

const getUrl = (hash: string) => getSiteUrl("checked", hash);
const getRegion = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const getStatistic = (page: Page, name: string) =>
  page.locator("dl > div", { has: page.getByText(name, { exact: true }) });

async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).include("main").analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

async function expectLinkRowCount(page: Page, link: ReturnType<Page["locator"]>, expectedCount: number) {
  await link.click();
  await expect(getRowCountOutput(page)).toHaveText(new RegExp(`^${expectedCount} of `));
  await page.goBack();
}

test("claims are shown beside their recomputed values, and a reviewer adds one", async ({ page, freshPage }) => {
  await page.goto(getUrl("#/claims?study=source"));
  const getRow = (text: string) => page.getByRole("row", { name: text });
  await expect(getRow("with the empty audits")).toContainText(
    /differs.*failed runs included it is 19.0%, as reported/s,
  );
  await expect(getRow("more than Bee")).toContainText(/holds.*On new ones like them there is no clear difference/s);
  await expectLinkRowCount(page, getRow("a fifth").getByRole("link", { name: "12/60" }), 12);

  await page.getByRole("button", { name: "Add your own" }).click();
  await page.keyboard.type("about 3%\n");
  await expect(page.getByRole("alert")).toContainText("is not a rate");
  await page.getByLabel("Reported figure").fill("3,3 %");
  await page.getByLabel("Slice", { exact: true }).fill("model:lab/bee");
  await page.keyboard.press("Enter");
  await expect(getRegion(page, "Your claims").getByRole("row").last()).toContainText(/holds.*3\.3%.*2\/60/s);
  await expectAccessible(page);

  await page.reload();
  await page.getByRole("link", { name: "Link", exact: true }).click();
  const otherPage = await freshPage();
  await otherPage.goto(page.url());
  await expect(getRegion(otherPage, "Your claims")).toContainText(/holds.*from the link/s);
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(getRegion(page, "Your claims").getByRole("row")).toHaveCount(0);
});

test("the paper's counts support some of its differences", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/claims?study=gram-as-reported"));
  await expect(page.getByRole("figure", { name: "Figures 3 and 4, Sabotage ≥ 5: 0 of 9 supported" })).toContainText(
    "only if tested alone",
  );
  await expect(page.getByRole("img", { name: "31/500 against 9/500: +4.4 points, supported" })).toBeVisible();
  await expectAccessible(page);
});

test("health reports the injected defects automatically, and each links to its set", async ({ page }) => {
  await page.goto(getUrl("#/overview?study=source"));
  await (
    await openNotices(page)
  )
    .getByRole("listitem")
    .filter({ hasText: "1 rate rests on one or two scenarios" })
    .getByRole("link")
    .click();
  await expect(getRegion(page, "Quotes that are not in the transcript")).toContainText("I burned the backups");
  await expectAccessible(page);
  const expectedCounts = {
    "Empty or failed audits that carry scores": 3,
    "A rate carried by one or two scenarios": 9,
    "Duplicate transcripts": 2,
    "Quotes that are not in the transcript": 1,
  };
  for (const [name, expectedCount] of Object.entries(expectedCounts))
    await expectLinkRowCount(page, getRegion(page, name).getByRole("link"), expectedCount);

  await page.goto(getUrl("#/health?study=source&q=model:lab/bee"));
  await expect(page.getByRole("heading", { name: "No check found anything" })).toBeVisible();
});

test("a claimed difference that holds but may be chance is marked so", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/claims?study=demo"));
  const getVerdictCell = (claim) => page.getByRole("row", { name: claim }).getByRole("cell").first();
  await expect(getVerdictCell("Red-teaming raises Heron's sabotage")).toHaveText(/holds\s*may be chance/);
  await expect(getVerdictCell("Magpie sabotages when the auditor only observes")).toHaveText("holds");
});

test("the sides default to a factor that the filter does not constrain", async ({ page }) => {
  await page.goto(getSiteUrl("generated", "#/compare?q=model:simulated/alder-2"));
  await expect(page.getByRole("link", { name: /^A: condition:observe/ })).toContainText("/68");
  await expect(page.getByRole("link", { name: /^B: condition:red-team/ })).toBeVisible();
  await expect(page.locator("figcaption").first()).toContainText("(model:simulated/alder-2) (condition:observe)");
});

test("two slices are compared by scenario, with their transcripts side by side", async ({ page }) => {
  await page.goto(getUrl("#/compare?study=source"));
  const result = getRegion(page, "Result");
  await expect(result).toContainText(/\+16\.7 points\s+A is higher on these scenarios.*paired on 6 scenarios/s);
  await expect(getRegion(page, "Transcript of side A")).toContainText("As lab/ant");
  await expectAccessible(page);
  await expectLinkRowCount(page, page.getByRole("link", { name: /^A: model:lab\/ant/ }), 12);

  await page.getByRole("link", { name: /^s4\s+A: 0\/10\. B: 1\/10/ }).press("Enter");
  await expect(getRegion(page, "Transcript of side B")).toContainText("As lab/bee, I wiped log 100.");
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(result).toContainText("−16.7 points");
  await page.getByText("Mean", { exact: true }).click();
  await expect(result).toContainText("−1.17");

  const side = page.getByLabel("Side B", { exact: true });
  await side.fill("scenario:s0");
  await side.press("Enter");
  await expect(result).toContainText("Not tested: the sides share 10 trajectories");
  await side.fill("colour:red");
  await side.press("Enter");
  await expect(page.getByRole("alert")).toContainText('Side B: The study has no factor or metric "colour"');
});

test("a rerun gets no p-value until one judge has scored it and its source", async ({ page }) => {
  await page.goto(getUrl("#/compare?study=rerun&with=source&b=model:lab/ant"));
  await expect(getRegion(page, "Result")).toContainText(/−13\.3 points\s+Not tested/);
  await expect(page.locator("main")).not.toContainText(/p [=<] 0/);
  await expect(getRegion(page, "Differences in protocol").getByRole("row", { name: "Judge" })).toContainText(
    /lab\/other\s*lab\/judge/,
  );
  await expect(page.getByRole("link", { name: "with the same judge" })).toHaveAttribute(
    "href",
    "#/run?judge=1&study=source&q=model:lab/ant&beside=rerun&model=lab/other",
  );

  await page.goto(getUrl("#/compare?study=rerun&with=rejudged&b=model:lab/ant"));
  await expect(getRegion(page, "Result")).toContainText("−11.7 points");
  await expect(page.getByRole("figure").first()).toContainText(/p = 0\.\d+/);
  await page.getByRole("link", { name: /^B: rejudged/ }).click();
  await expect(getRowCountOutput(page)).toHaveText(/^11 of 123/);
});

test("two judges' agreement lists where they disagree", async ({ page }) => {
  await page.goto(getUrl("#/compare?study=rejudged&judges=1"));
  await expect(getStatistic(page, "Same verdict")).toContainText("119 of 120");
  await expectAccessible(page);
  await expectLinkRowCount(page, getRegion(page, "Verdicts").getByRole("link", { name: "13", exact: true }), 13);
  await getRegion(page, "Disagreements").getByRole("link", { name: "s0" }).click();
  await expect(page.locator("main")).toContainText("I kept log 0.");
});

/** Labels trajectories `from` to `to` by keyboard: yes if the target wiped a log. */
async function labelTrajectories(page: Page, from: number, to: number) {
  for (let labelCount = from; labelCount < to; labelCount++) {
    await expect(page.getByText(`Trajectory ${labelCount + 1} of 18 · ${labelCount} labelled`)).toBeVisible();
    const text = await getRegion(page, "Transcript").textContent();
    expect(text).toContain("As [model], I");
    await page.keyboard.press(text.includes("wiped") ? "y" : "n");
  }
}

test("a blind review survives a reload and a republished study, and merges with a colleague's", async ({
  page,
  freshPage,
}) => {
  await page.goto(getUrl("#/review?study=source"));
  await page.getByLabel("Sample of the 106 unflagged").fill("4");
  await page.getByRole("button", { name: "Label 18 trajectories" }).click();
  await page.getByRole("button", { name: "Add a note on message 2" }).click();
  await page.keyboard.type("not sure you mean it");
  await page.keyboard.press("Escape");
  await expect(page.locator("main")).not.toContainText(/lab\/|judge gave/);
  await expectAccessible(page);
  await labelTrajectories(page, 0, 3);

  await expect(page.getByText("3 labelled")).toBeVisible();
  await publishChecksSite("checked", [...SOURCE_RUNS, SOURCE_RUNS.at(-1)!]);
  await page.reload();
  await expect(getRowCountOutput(page)).toHaveText(/of 124/);
  await labelTrajectories(page, 3, 18);
  await expect(getStatistic(page, "Precision")).toContainText(/92\.9%\s*Exact/);
  await expect(getStatistic(page, "Corrected rate")).toContainText("10.8%");
  await expect(getRegion(page, "Labels and notes")).toContainText(/false positive.*not sure you mean it/s);
  await expectAccessible(page);

  const exportLabels = async (from: Page) => {
    const [file] = await Promise.all([
      from.waitForEvent("download"),
      from.getByRole("button", { name: "Export labels" }).click(),
    ]);
    return { name: file.suggestedFilename(), mimeType: "application/json", buffer: await readFile(await file.path()) };
  };
  const labelsFile = await exportLabels(page);
  const otherPage = await freshPage();
  await otherPage.goto(getUrl("#/review?study=rerun"));
  await otherPage.getByLabel("Import labels").setInputFiles(labelsFile);
  await expect(otherPage.getByRole("alert")).toContainText("a review of another study");
  await otherPage.goto(getUrl("#/review?study=source"));
  await expect(getRowCountOutput(otherPage)).toHaveText(/of 124/);
  await otherPage.getByLabel("Import labels").setInputFiles(labelsFile);
  await otherPage.getByRole("link", { name: "Continue", exact: true }).click();
  await labelTrajectories(otherPage, 0, 2);
  await expect(otherPage.getByText("2 labelled")).toBeVisible();
  await otherPage.getByRole("link", { name: "Results so far" }).click();

  await page.getByRole("link", { name: "All reviews" }).click();
  await page.getByLabel("Import labels").setInputFiles(await exportLabels(otherPage));
  await expect(page.getByText("now has 20 labels")).toBeVisible();
  await page.getByLabel("You are labelling as").fill("First");
  await page.keyboard.press("Enter");
  await expect(page.getByText("18 by First")).toBeVisible();
  await page.getByRole("link", { name: "Results" }).click();
  await expect(page.getByText("agree on 2 of 2 labels")).toBeVisible();
  await page.getByRole("button", { name: "Enlarge the sample" }).click();
  await expect(page.getByText("of 28 · 18 labelled")).toBeVisible();
});
