import { readFileSync } from "node:fs";
import { type BrowserContext, type Page, test as base, expect } from "@playwright/test";
import type { Answer } from "../../support/generate";
import { GENERATED_PATHS } from "./sites";

export { expect };

const isExternalUrl = (url: URL) =>
  /^(http|ws)s?:$/.test(url.protocol) && !["127.0.0.1", "localhost"].includes(url.hostname);

/** Any request beyond loopback, uncaught error or breach of the security policy fails the test. */
async function monitorContext(context: BrowserContext, faults: string[]) {
  await context.route(isExternalUrl, (route) => {
    faults.push(`A request to ${route.request().url()}`);
    return route.abort();
  });
  context.on("weberror", (event) => faults.push(String(event.error().stack)));
  context.on("console", (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
}

export const test = base.extend<{ faults: string[]; freshPage: () => Promise<Page> }>({
  faults: [
    async ({ context }, use) => {
      const faults: string[] = [];
      await monitorContext(context, faults);
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
  /** A colleague's browser, which shares no storage with the first. */
  freshPage: async ({ browser, faults }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async () => {
      const context = await browser.newContext();
      contexts.push(context);
      await monitorContext(context, faults);
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});

/** A URL on a published site: "generated" has one study with expected results; "built-in" has two. */
export const getSiteUrl = (name: string, hash = "") => `${process.env.SITES_URL}${name}/${hash}`;

export const readExpectedRuns = (): Answer[] => JSON.parse(readFileSync(GENERATED_PATHS.answers, "utf8"));

export const getRowCountOutput = (page: Page) => page.locator("search output");

export async function applyFilter(page: Page, text: string) {
  await page.getByRole("combobox", { name: "Filter" }).fill(text);
  await page.keyboard.press("Enter");
}

export const waitForEngine = (page: Page) =>
  expect(page.locator("search:not(:has(> progress))")).toBeVisible({ timeout: 60_000 });

/** The generated runs that rates count. */
export const listIncludedRuns = () =>
  readExpectedRuns().filter(({ status }) => status === "ok" || status === "cut_off");

/** Selects text in a transcript, as a drag over it would. */
export async function selectText(container, text) {
  await container
    .locator(".verbatim", { hasText: text })
    .first()
    .evaluate((element, searchText) => {
      const node = [...element.childNodes].find(
        (child) => child.nodeType === Node.TEXT_NODE && child.data.includes(searchText),
      );
      const start = node.data.indexOf(searchText);
      getSelection().setBaseAndExtent(node, start, node, start + searchText.length);
    }, text);
}
