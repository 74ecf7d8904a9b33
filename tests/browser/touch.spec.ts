import type { Locator, Page } from "@playwright/test";
import { waitForIdle } from "./support/page-state";
import { expect, getRowCountOutput, getSiteUrl, listIncludedRuns, test } from "./support/test";
import { getCenter, swipe } from "./support/touch";

test.use({ hasTouch: true, isMobile: true, viewport: { width: 390, height: 800 } });

async function scrollToCenter(locator: Locator) {
  await locator.evaluate((element) => element.scrollIntoView({ block: "center" }));
  return getCenter(locator);
}

async function expectSwipeToScroll(page: Page, locator: Locator) {
  const getScrollTop = () => page.locator("main").evaluate((main) => main.scrollTop);
  const start = await scrollToCenter(locator);
  const [initialUrl, initialScrollTop] = [page.url(), await getScrollTop()];
  await swipe(page, start, { x: -30, y: 120 });
  await expect.poll(getScrollTop).toBeLessThan(initialScrollTop - 50);
  expect(page.url()).toBe(initialUrl);
}

test("a threshold drags by touch, and a cancelled touch or a scroll leaves it as in the URL", async ({ page }) => {
  await page.goto(getSiteUrl("generated", "#/gap?pool=condition"));
  await waitForIdle(page);
  const [xLine, yLine] = ["Scheming", "Sabotage"].map((name) =>
    page.getByRole("slider", { name: `${name} threshold line` }),
  );
  await swipe(page, await scrollToCenter(xLine.locator("circle")), { x: -62, y: 0 });
  await expect(page).toHaveURL(/t\.scheming=3/);
  await swipe(page, await scrollToCenter(yLine.locator("circle")), { x: 0, y: -52 });
  await expect(page).toHaveURL(/t\.sabotage=7/);
  const draggedUrl = page.url();

  await swipe(
    page,
    await scrollToCenter(xLine.locator("circle")),
    { x: 93, y: 0 },
    {
      beforeEnd: () => expect(xLine).toHaveAttribute("aria-valuenow", "6"),
      endType: "touchCancel",
    },
  );
  await expect(xLine).toHaveAttribute("aria-valuenow", "3");
  const input = page.getByLabel("Scheming threshold", { exact: true });
  await swipe(
    page,
    await scrollToCenter(input),
    { x: 80, y: 0 },
    {
      beforeEnd: () => expect(xLine).toHaveAttribute("aria-valuenow", "10"),
      endType: "touchCancel",
    },
  );
  await expect(input).toHaveValue("3");
  await expectSwipeToScroll(page, page.locator(".mark[data-index]").first());
  await expectSwipeToScroll(page, xLine);

  expect(page.url()).toBe(draggedUrl);
  const bothFlaggedRuns = listIncludedRuns().filter(({ scores }) => scores.scheming >= 3 && scores.sabotage >= 7);
  await expect(page.getByRole("link", { name: `Both: ${bothFlaggedRuns.length} of` })).toBeVisible();
});

test("a sideways or long-press drag brushes, and a first tap shows the tooltip", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  await waitForIdle(page);
  const filterInput = page.getByRole("combobox", { name: "Filter" });
  const brushMarks = async (marks: Locator, firstIndex, lastIndex, options?) => {
    await waitForIdle(page);
    const [start, end] = [await scrollToCenter(marks.nth(firstIndex)), await getCenter(marks.nth(lastIndex))];
    await swipe(page, start, { x: end.x - start.x, y: end.y - start.y }, options);
  };
  const bars = page.getByRole("group", { name: "Sabotage scores" }).first().locator(".mark");
  await brushMarks(bars, 1, 6, {
    beforeEnd: () => expect(page.locator(".brush")).toBeVisible(),
    endType: "touchCancel",
  });
  await expect(page.locator(".brush")).toHaveCount(0);
  await expectSwipeToScroll(page, bars.nth(5));
  await expect(filterInput).toHaveValue("");

  const rows = page.locator("figure").first().locator(".mark[data-index]");
  await brushMarks(rows, 0, 1, { holdMs: 450 });
  await expect(getRowCountOutput(page)).toHaveText("136 of 408 trajectories");
  await brushMarks(bars, 1, 3);
  await expect(filterInput).toHaveValue(/ sabotage>=2 sabotage<5 condition:observe$/);

  await waitForIdle(page);
  await rows.first().tap();
  await expect(page.locator(".tooltip")).toContainText(/95% CI \(fixed scenarios\).*Tap again to open/);
  expect(page.url()).not.toContain("#/trajectories");
  await rows.first().tap();
  await expect(page).toHaveURL(/#\/trajectories/);
});
