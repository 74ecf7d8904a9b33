import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { waitForIdle } from "./support/page-state";
import { SITES_DIRECTORY } from "./support/sites";
import { expect, getRowCountOutput, getSiteUrl, listIncludedRuns, test } from "./support/test";

test("Back restores the scroll position, and a phone reaches every view through a menu", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  await waitForIdle(page);
  const main = page.getByRole("main");
  await page.getByRole("figure").last().locator(".mark").first().click({ trial: true });
  const scrollTop = await main.evaluate((element) => element.scrollTop);
  expect(scrollTop).toBeGreaterThan(0);
  await page.getByRole("link", { name: "Behaviours" }).click();
  await expect(page.getByRole("region", { name: "Result" })).toContainText(/separates? \d+ trajectories/);
  await page.goBack();
  await expect(main).toHaveJSProperty("scrollTop", scrollTop);

  await page.setViewportSize({ width: 390, height: 800 });
  await expect(page.getByRole("link", { name: "Set-up" })).toBeHidden();
  await page.getByRole("button", { name: "All views" }).click();
  await expect(page.getByRole("link", { name: "Set-up" })).toBeInViewport();
  await page.getByRole("link", { name: "Trajectories", exact: true }).click();
  await expect(page.getByRole("link", { name: "Set-up" })).toBeHidden();
  await page.getByRole("combobox", { name: "Filter" }).fill("severity≥1 status:ok,cut_off");
  await page.keyboard.press("Enter");
  await expect(getRowCountOutput(page)).toContainText(`${listIncludedRuns().length} of`);
});

test("a site that is opened from a file says what to do", async ({ browser }) => {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(SITES_DIRECTORY, "generated/index.html")).href);
  await expect(page.getByText("This page needs a web server")).toBeVisible();
  await page.close();
});
