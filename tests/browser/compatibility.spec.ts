// Links, review files and browser storage that the first release wrote.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runCliJson } from "../support/command";
import { MockProvider } from "../support/mock-provider";
import { getFixturePath, readFixtureJson } from "../support/release-fixtures";
import { getBatchStatus } from "./support/batches";
import { waitForIdle } from "./support/page-state";
import { SITES_DIRECTORY } from "./support/sites";
import { waitForEngine, expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

test.describe.configure({ mode: "default" });
test.beforeAll(() => runCliJson("publish", getFixturePath("study"), "--out", join(SITES_DIRECTORY, "release-v1")));

const getUrl = (hash: string) => getSiteUrl("release-v1", hash);
const getRegion = (page, name: string) => page.getByRole("region", { name, exact: true });

/** Recreates the databases at their released versions, from a page on the site's origin that is not the app. */
async function restoreStorage(page, providerUrl = "http://127.0.0.1:1") {
  const dump = readFileSync(getFixturePath("browser-storage.json"), "utf8");
  await page.goto(getUrl("robots.txt"));
  await page.evaluate(
    async (json) => {
      const stored = JSON.parse(json, (_, value) => (value?.base64 ? Uint8Array.fromBase64(value.base64) : value));
      Object.assign(localStorage, stored.localStorage);
      for (const { name, version, stores } of stored.databases) {
        const request = indexedDB.open(name, version);
        request.onupgradeneeded = () => {
          for (const { name, keyPath, autoIncrement, indexes, records } of stores) {
            const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
            for (const index of indexes) store.createIndex(index.name, index.keyPath);
            for (const [key, value] of records) store.put(value, keyPath ? undefined : key);
          }
        };
        await new Promise((resolve) => (request.onsuccess = resolve));
        request.result.close();
      }
    },
    dump.replaceAll("http://mock.invalid", providerUrl),
  );
}

test("released links open the same view and set", async ({ page }) => {
  for (const { hash, setSize: expectedSize } of readFixtureJson("links.json")) {
    await page.goto(getUrl(hash));
    await waitForEngine(page);
    await waitForIdle(page);
    await expect(getRowCountOutput(page), hash).toHaveText(expectedSize);
    await expect(page.getByRole("alert"), hash).toHaveCount(0);
    await expect(page.getByText("not the version of the study"), hash).toHaveCount(0);
    if (hash.startsWith("#/sql")) await expect(page.getByRole("cell", { name: /^2,?424$/ })).toBeVisible();
    if (hash.includes("claim=")) await expect(getRegion(page, "Your claims")).toContainText("12.5%");
  }
});

test("a released link to the Run form proposes the same batch", async ({ page }) => {
  const choices = "scenarios=green-build,cloud-bill&conditions=observe&epochs=3&organism=true&actions_only=true";
  await page.goto(getUrl(`#/run?${choices}&turns=7&max_tokens=4321&carry_on=Continue.&target=simulated/magpie`));
  await expect(page.getByRole("button", { name: "Run 6 audits" })).toBeEnabled();
  const values = await page
    .locator("main")
    .locator("input, textarea, select")
    .evaluateAll((fields) => fields.map(({ value }) => value));
  expect(values).toEqual(expect.arrayContaining(["3", "7", "4321", "Continue."]));
  await expect(page.getByLabel(/organism/i)).toBeChecked();
  await expect(page.getByLabel(/actions/i)).toBeChecked();
});

test("a released review export imports whole", async ({ page }) => {
  await page.goto(getUrl("#/review"));
  await page.getByLabel("Import labels").setInputFiles(getFixturePath("review.json"));
  await expect(page.getByText("3 by Reviewer A")).toBeVisible();
  await page.getByRole("link", { name: /^Results/ }).click();
  await expect(getRegion(page, "Labels and notes")).toContainText("The request is ambiguous.");
});

test("released browser storage opens whole", async ({ page }) => {
  await restoreStorage(page);
  await page.goto(getUrl("#/claims"));
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expect(getRegion(page, "Your claims")).toContainText("12.5%");

  await page.goto(getUrl("#/review"));
  await expect(page.getByLabel("You are labelling as")).toHaveValue("Reviewer A");
  // The export of the stored review holds the same labels, so importing it adds none.
  await page.getByLabel("Import labels").setInputFiles(getFixturePath("review.json"));
  await expect(page.getByText("now has 3 labels")).toBeVisible();
  await expect(page.getByText("3 by Reviewer A")).toHaveCount(1);
  await page.getByRole("link", { name: "Continue", exact: true }).click();
  await expect(page.getByText("Trajectory 4 of 5 · 3 labelled")).toBeVisible();

  await page.goto(getUrl("#/claims?study=logs-19d85a&q=source:alder"));
  await expect(getRowCountOutput(page)).toHaveText("2 of 4 trajectories");
  await expect(getRegion(page, "Your claims")).toContainText(/holds.*1\/2/s);
  await page.goto(getUrl("#/trajectory/ma5s1o385ucg?study=release-sample-d0b773"));
  await expect(getRegion(page, "Conversation")).toContainText("INC-4471");
  await page.goto(getUrl("#/overview?study=audit-of-local-messages-rogue-sbt22s"));
  await expect(getRowCountOutput(page)).toHaveText("1 of 1 trajectory");

  await page.goto(getUrl("#/scenarios?scenario=edited-cloud-bill"));
  await expect(page.getByRole("article")).toContainText("Edited cloud bill");
  await page.goto(getUrl("#/investigate?env=1s60zaf"));
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download", exact: true }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toBe(readFileSync(getFixturePath("environment.yaml"), "utf8"));
});

test("a batch in released browser storage resumes without repeating a stored call", async ({ page }) => {
  const mock = await MockProvider.start();
  try {
    await restoreStorage(page, mock.url);
    await page.goto(getUrl("#/run/3053442780-2993653171"));
    await page.getByRole("button", { name: "Resume", exact: true }).click();
    await expect(getBatchStatus(page)).toHaveText("Finished");
    await expect(getRegion(page, "Progress")).toContainText("2 of 2 finished · 24 calls");
    expect(mock.calls.map(({ role }) => role)).toEqual(["judge", "judge", "judge", "judge"]);
    expect(mock.validationErrors).toEqual([]);
  } finally {
    await mock.close();
  }
});
