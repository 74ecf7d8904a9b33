// Times a page from inside, to the moment when a condition holds and its frame has been painted.
import { type Page, chromium } from "@playwright/test";
import { median } from "d3-array";
import puppeteer from "puppeteer-core";
import { findBrowser } from "../../scripts/find-browser.js";

const TIMEOUT_MS = Number(process.env.TIMEOUT_MS ?? 60_000);
const VIEWPORT = { width: 1440, height: 900 };

const PAGE_HELPERS_SCRIPT = `
  globalThis.__name = (f) => f;
  globalThis.$ = (selector) => document.querySelector(selector);
  globalThis.inView = (element) => {
    const box = element.getBoundingClientRect();
    return box.height > 0 && box.bottom > 0 && box.top < innerHeight;
  };
  globalThis.shows = (text) => {
    const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (walker.currentNode.data.includes(text) && inView(walker.currentNode.parentElement)) return true;
  };
  globalThis.painted = (holds) => new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("It never held: " + holds)), ${TIMEOUT_MS});
    // A message posted during a frame is handled once that frame is painted.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now());
    const check = () => (holds() ? port2.postMessage(0) : requestAnimationFrame(check));
    requestAnimationFrame(check);
  });`;

export async function runInColdBrowser<T>(run: (page: Page) => Promise<T>) {
  // A new profile on disk: a private window has too small a cache to show what a second visit costs.
  const context = await chromium.launchPersistentContext("", {
    executablePath: await findBrowser(),
    viewport: VIEWPORT,
  });
  try {
    context.setDefaultTimeout(TIMEOUT_MS);
    await context.addInitScript(PAGE_HELPERS_SCRIPT);
    const page = context.pages()[0];
    page.on("pageerror", (error) => console.error(error.message));
    // The browser's own start is no part of either viewer's time.
    await page.waitForTimeout(500);
    return await run(page).catch(async (error) => {
      await page.screenshot({ path: "test-results/bench-failure.png" });
      throw error;
    });
  } finally {
    await context.close();
  }
}

/** Playwright has the browser keep and send a copy of all traffic, which costs time and memory. This one does not. */
export async function launchUninstrumentedBrowser(...args: string[]) {
  const browser = await puppeteer.launch({
    executablePath: await findBrowser(),
    args: [...args, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
    defaultViewport: VIEWPORT,
    networkEnabled: false,
  });
  const [page] = await browser.pages();
  await page.evaluateOnNewDocument(PAGE_HELPERS_SCRIPT);
  return { browser, page };
}

/** Milliseconds from the start of the navigation. `condition` is JavaScript, and may use `$` and `shows`. */
export async function measureLoad(page: Page, url: string, condition: string) {
  await page.addInitScript(`${PAGE_HELPERS_SCRIPT}; globalThis.loaded = painted(() => ${condition})`);
  await page.goto(url, { waitUntil: "commit" });
  return page.evaluate<{ ms: number; from: number }>("loaded.then((ms) => ({ ms, from: performance.timeOrigin }))");
}

/** Milliseconds from the press of a key or button that `act` makes. */
export async function measureAction(page: Pick<Page, "evaluate">, action: () => Promise<unknown>, condition: string) {
  await page.evaluate(`globalThis.acted = new Promise((resolve) => {
    const start = ({ timeStamp }) => resolve(painted(() => ${condition}).then((end) => end - timeStamp));
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, start, { capture: true, once: true });
  }); 0`);
  await action();
  return page.evaluate<number>("acted");
}

/** The pause between the last letter and Enter, or between reaching a facet and pressing it. Gramscope starts on the answer meanwhile. */
export const INPUT_DELAY_MS = 100;

export async function fillFilter(page: Page, text: string) {
  await page.getByRole("combobox", { name: "Filter" }).fill(text);
  await page.waitForTimeout(INPUT_DELAY_MS);
}

/** The median of each named figure. */
export function computeMedians(runs: Record<string, number>[]) {
  return Object.fromEntries(Object.keys(runs[0]).map((name) => [name, median(runs, (run) => run[name])!]));
}

export const formatMilliseconds = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
