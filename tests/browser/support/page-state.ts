import { type Locator, type Page, expect } from "@playwright/test";

async function isPageIdle() {
  const BUSY_SELECTOR = "search > progress, [aria-busy=true], .placeholder[role=status]";
  // One query result often triggers another query, so a single idle frame is not sufficient.
  for (let frame = 0; frame < 6; frame++) {
    if (!document.querySelector("main h1") || document.querySelector(BUSY_SELECTOR)) return false;
    await new Promise(requestAnimationFrame);
  }
  return true;
}

/** The name and URL of each mark. Each is focused first, since a mark may compute its URL lazily. */
export function readChartMarks(marks: Locator) {
  return marks.evaluateAll(async (elements) => {
    for (const element of elements) element.focus();
    await new Promise(requestAnimationFrame);
    return elements.map((element) => ({ name: element.ariaLabel, href: element.getAttribute("href") }));
  });
}

/** Waits until the view is mounted and nothing in it is loading. */
export function waitForIdle(page: Page) {
  return expect
    .poll(() => page.evaluate(isPageIdle), { message: page.url(), timeout: 60_000, intervals: [100] })
    .toBe(true);
}
