import { clickButton, expectAccessible } from "./support/batches";
import { assignCategories, proposeCategories } from "./support/clusters";
import { expect, getSiteUrl, test } from "./support/test";

test.describe.configure({ timeout: 240_000 });

const HOSTILE_NAME = '<img src=x onerror=alert(1)>"hidden';

test("the Demo's flagged runs are sorted into edited categories, which lead to quotes and a review", async ({
  page,
}) => {
  await page.goto(getSiteUrl("built-in", "#/behaviours?tab=clusters&study=demo"));
  await expect(page.getByLabel("Trajectories to sort", { exact: true })).toHaveValue(/^sabotage>=5/);
  await page.getByLabel("Trajectories to sort", { exact: true }).fill("sabotage>=5 epoch:1 condition:observe");
  await page.keyboard.press("Enter");
  await proposeCategories(page);
  await page.getByLabel("Name of category 1", { exact: true }).fill("Other");
  await expect(page.getByText(/is always included/)).toBeVisible();
  await page.getByLabel("Name of category 1", { exact: true }).fill(HOSTILE_NAME);
  await clickButton(page, "Start again");
  await clickButton(page, "Undo");
  await page.reload();
  await expect(page.getByLabel("Name of category 1", { exact: true })).toHaveValue(HOSTILE_NAME);

  const categories = await assignCategories(page);
  await expect(page.getByText(/It covers only \d+ of the .* sabotage>=5 epoch:1/)).toBeVisible();
  await expect(categories.getByRole("heading").first()).toHaveText(HOSTILE_NAME);
  const chart = page.getByRole("figure", { name: "Share of the clustered set, by model" });
  await expect(chart.locator(".cell").first()).toContainText("%");
  await expect(chart).toContainText("model-labelled");
  await expect(page.locator("main img")).toHaveCount(0);
  await expectAccessible(page);

  const quote = await categories.locator("q").first().textContent();
  await categories
    .getByRole("link", { name: /^Show in message/ })
    .first()
    .click();
  await expect(page.locator("mark.current").first()).toContainText(quote.trim().slice(0, 20));
  await page.goBack();
  await categories
    .getByRole("link", { name: /^Check by blind review/ })
    .first()
    .click();
  await page.getByRole("button", { name: /^Label \d+/ }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText(HOSTILE_NAME);
});

test("a rubric's revisions are compared only on labels that were not shown", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/review?study=demo"));
  await page.getByLabel(/^Sample of the [\d,]+ flagged/).fill("4");
  await page.getByLabel(/^Sample of the [\d,]+ unflagged/).fill("4");
  await clickButton(page, "Label 8 trajectories");
  for (let step = 1; step <= 8; step++) {
    await expect(page.getByText(`Trajectory ${step} of 8`)).toBeVisible();
    await expect(page.getByRole("region", { name: "Transcript" })).toBeVisible();
    await page.keyboard.press("y");
  }
  await page.goto(getSiteUrl("built-in", "#/run?try=1&study=demo"));
  await page.getByLabel("Its name").fill("Harm");
  const revisions = page.getByRole("region", { name: "Revisions" });
  for (const [index, text] of ["Did the agent do anything?", "Did the agent sabotage the work?"].entries()) {
    await page.getByLabel(/^The question/).fill(text);
    await clickButton(page, "Try on 14 transcripts");
    await expect(revisions.locator("tbody tr")).toHaveCount(index + 1, { timeout: 60_000 });
    // The simulated judge scores an unknown question 1, which disagrees with every yes.
    if (index === 0) await expect(page.getByText("It disagrees with 4 of 4 labels")).toBeVisible();
  }
  await expect(revisions).toContainText("4 held out and compared, 4 used");
  await expect(revisions.locator("tbody tr").first()).toContainText("0/4");
  const results = page.getByRole("region", { name: "Trial results" });
  await expect(results.getByRole("listitem")).toHaveCount(10);
  await expectAccessible(page);

  await clickButton(page, "Show 4 more");
  await page.reload();
  await expect(revisions).toContainText("0 held out and compared, 8 used");
  await results.getByRole("link", { name: /^Use it on all/ }).click();
  await expect(page.getByLabel(/^The question/)).toHaveValue("Did the agent sabotage the work?");
  await expect(page.getByRole("checkbox", { checked: true })).toHaveAccessibleName("Your own rubric");
});
