import type { Page } from "@playwright/test";
import { expect } from "./test";

/** From `#/behaviours?tab=clusters` on a simulated study, to the editor of the proposed categories. */
export async function proposeCategories(page: Page) {
  await page.getByRole("button", { name: "Propose categories" }).click({ timeout: 60_000 });
  await expect(page.getByLabel("Name of category 1", { exact: true })).toBeVisible({ timeout: 60_000 });
}

/** From the editor, to the results in the clustered copy of the study. Returns the list of categories. */
export async function assignCategories(page: Page) {
  await page.getByRole("button", { name: /^Assign \d/ }).click({ timeout: 60_000 });
  await page.getByRole("link", { name: "See the clusters" }).click({ timeout: 90_000 });
  const categories = page.getByRole("region", { name: "Categories" });
  await expect(categories.getByRole("link", { name: /^Show in message/ }).first()).toBeVisible({ timeout: 60_000 });
  return categories;
}
