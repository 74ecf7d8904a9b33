import type { Page } from "@playwright/test";
import { waitForIdle } from "./page-state";
import { expect } from "./test";

export const LAPTOP_VIEWPORT = { width: 1280, height: 800 };
export const PHONE_VIEWPORT = { width: 390, height: 800 };

export const getNotices = (page: Page) => page.getByRole("region", { name: "Notices" });

/** Expands the overview's line of notices. */
export async function openNotices(page: Page) {
  await getNotices(page).locator("summary").click();
  return getNotices(page);
}

/** Expects the first chart's title and its first three marks to be in view, once the page has settled. */
export async function expectFirstChartInView(page: Page) {
  const figure = page.getByRole("figure").first();
  await expect(figure).toBeVisible({ timeout: 60_000 });
  await waitForIdle(page);
  expect(await page.getByRole("main").evaluate((main) => main.scrollTop)).toBe(0);
  await expect(figure.getByRole("heading")).toBeInViewport({ ratio: 1 });
  const marks = await figure.locator(".mark").all();
  expect(marks.length).toBeGreaterThan(0);
  for (const mark of marks.slice(0, 3)) await expect(mark).toBeInViewport({ ratio: 0.99 });
}
