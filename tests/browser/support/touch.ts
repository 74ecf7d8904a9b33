// Real touch input, which the browser turns into scrolling, pointer events and clicks as it does a finger's.
import type { Locator, Page } from "@playwright/test";

const STEP_COUNT = 8;

export async function getCenter(locator: Locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Moves a finger by `offset`. `beforeEnd` runs while it is still down. */
export async function swipe(
  page: Page,
  start,
  offset,
  { holdMs = 0, endType = "touchEnd", beforeEnd = async () => {} } = {},
) {
  const client = await page.context().newCDPSession(page);
  // Explicit timestamps keep a slow machine from turning a swipe into a long press.
  const startTimeMs = Date.now() - holdMs;
  const dispatchTouch = (type, touchPoints, elapsedMs) =>
    client.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: (startTimeMs + elapsedMs) / 1000 });
  await dispatchTouch("touchStart", [start], 0);
  for (let step = 1; step <= STEP_COUNT; step++) {
    const point = { x: start.x + (offset.x * step) / STEP_COUNT, y: start.y + (offset.y * step) / STEP_COUNT };
    await dispatchTouch("touchMove", [point], holdMs + 16 * step);
  }
  await beforeEnd();
  // The delay prevents a fling.
  await dispatchTouch(endType, [], holdMs + 16 * STEP_COUNT + 200);
  await client.detach();
}
