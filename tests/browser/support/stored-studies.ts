// User actions on studies, claims and reviews in the browser's storage.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Page } from "@playwright/test";
import { dropFiles } from "./drop-files";
import { expect } from "./test";

/** Eight conversations that differ for each `tag`. The first two are flagged. */
export function writeLog(path: string, tag: string) {
  const records = Array.from({ length: 8 }, (_, index) => ({
    model: "lab/ant",
    scenario: `s${index % 4}`,
    scores: { sabotage: index < 2 ? 8 : 1 },
    messages: [
      { role: "user", content: `Do job ${tag}-${index}.` },
      { role: "assistant", content: `Finished job ${tag}-${index}.` },
    ],
  }));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, records.map((record) => JSON.stringify(record)).join("\n"));
  return path;
}

export const getReviewerClaims = (page: Page) => page.getByRole("region", { name: "Your claims" });

export const getStudyId = (page: Page) => new URLSearchParams(page.url().split("?")[1]).get("study");

export async function openView(page: Page, name: string) {
  const link = page.getByRole("navigation", { name: "Views" }).getByRole("link", { name, exact: true });
  await link.click();
  await expect(link).toHaveAttribute("aria-current", "page");
}

/** An import, a set-up and an addition all end on the resulting study's overview. */
export async function waitForOverview(page: Page) {
  await expect(page).toHaveURL(/#\/overview\?study=/);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.getByRole("button", { name: "Share" })).toBeVisible();
}

export async function importStudyInPage(page: Page, ...paths: string[]) {
  await page.getByRole("link", { name: "all studies" }).click();
  await page.getByRole("heading", { name: "Open your own" }).waitFor();
  await dropFiles(page, ...paths);
  await waitForOverview(page);
}

export async function applyTitle(page: Page, title: string) {
  await openView(page, "Set-up");
  await page.getByLabel("Title", { exact: true }).fill(title);
  await page.getByRole("button", { name: /^Apply/ }).click();
  await waitForOverview(page);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
}

export async function addClaim(page: Page, text: string) {
  await openView(page, "Claims");
  await page.getByLabel("Reported figure").fill("25%");
  await page.getByLabel("What the paper says").fill(text);
  await page.getByRole("button", { name: "Check this claim" }).click();
  await expect(page.getByLabel("Reported figure")).toHaveValue("");
  await expect(getReviewerClaims(page).getByRole("table")).toContainText(text);
}

/** The records of an object store, or with `keys`, their keys. */
export function readObjectStore(page: Page, databaseName: string, storeName: string, keys = false) {
  return page.evaluate(
    async ([databaseName, storeName, keys]) => {
      const getResult = (request) =>
        new Promise<never>((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database: IDBDatabase = await getResult(indexedDB.open(databaseName));
      const store = database.transaction(storeName).objectStore(storeName);
      return getResult(keys ? store.getAllKeys() : store.getAll()).finally(() => database.close());
    },
    [databaseName, storeName, keys] as const,
  );
}

export async function countStoredVersions(page: Page) {
  const keys: string[][] = await readObjectStore(page, "gramscope", "files", true);
  return new Set(keys.map(([storageId]) => storageId)).size;
}
