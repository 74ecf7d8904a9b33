import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { runCliJson } from "../support/command";
import { dropFiles } from "./support/drop-files";
import { GENERATED_PATHS } from "./support/sites";
import { waitForEngine, expect, applyFilter, getRowCountOutput, getSiteUrl, test } from "./support/test";

const createModifiedResponder = (modify) => async (route) =>
  route.fulfill({ body: modify(await (await route.fetch()).body()) });

const SHARD_FAULTS = {
  truncated: [createModifiedResponder((bytes) => bytes.subarray(0, -100)), "damaged or was changed"],
  altered: [createModifiedResponder((bytes) => bytes.fill(0, 200, 204)), "damaged or was changed"],
  missing: [(route) => route.fulfill({ status: 404 }), "is missing"],
  unreachable: [(route) => route.abort(), "Check the connection"],
};

for (const [fault, [handler, message]] of Object.entries(SHARD_FAULTS)) {
  test(`a shard that is ${fault} is named, and can be retried`, async ({ page }) => {
    await page.route(/transcripts\//, handler);
    await page.goto(getSiteUrl("generated", "#/trajectories"));
    await page.getByRole("row").nth(1).getByRole("link").click();
    await expect(page.getByRole("alert")).toContainText(new RegExp(`\\d+\\.parquet.*${message}`));
    await page.unrouteAll({ behavior: "wait" });
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(page.getByRole("article").first()).toBeVisible();
  });
}

test("a failed engine download can be retried, and the filter is kept", async ({ page }) => {
  await page.route(/duckdb.*\.bin/, (route) => route.abort());
  await page.goto(getSiteUrl("generated"));
  await applyFilter(page, "condition:observe");
  await expect(page.getByRole("alert")).toContainText("Check the connection");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(getRowCountOutput(page)).toHaveText("204 of 408 trajectories");
});

test("a crashed engine is reported and restarts", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  await waitForEngine(page);
  await page
    .workers()[0]
    .evaluate(
      () =>
        void setTimeout(() => {
          throw new Error("planted crash");
        }),
    )
    .catch(() => {});
  await applyFilter(page, "condition:observe");
  await page
    .getByRole("alert")
    .filter({ hasText: "DuckDB stopped" })
    .getByRole("button", { name: "Try again" })
    .click();
  await expect(getRowCountOutput(page)).toHaveText("204 of 408 trajectories");
});

test("incorrect precomputed results are recomputed, with a warning", async ({ page }) => {
  await page.route(
    /saved\.json/,
    createModifiedResponder((bytes) => bytes.toString().replace(/\["ok",\d+\]/, '["ok",7]')),
  );
  await page.goto(getSiteUrl("generated"));
  await expect(page.getByRole("alert")).toContainText("did not match its data");
  await expect(getRowCountOutput(page)).toHaveText("408 of 408 trajectories");
});

test("with storage denied, a site's study still opens", async ({ page }) => {
  await page.addInitScript(() => {
    const throwSecurityError = () => {
      throw new DOMException("denied", "SecurityError");
    };
    for (const name of ["indexedDB", "localStorage"]) Object.defineProperty(window, name, { get: throwSecurityError });
  });
  await page.goto(getSiteUrl("generated", "#/studies"));
  await expect(page.getByRole("note")).toContainText("denies this page storage");
  await page.getByRole("article").getByRole("link").click();
  await applyFilter(page, "condition:observe");
  await expect(getRowCountOutput(page)).toHaveText("204 of 408 trajectories");
});

test("with storage full, an import reports the error and stores nothing", async ({ page }) => {
  await page.goto(getSiteUrl("built-in"));
  const cdpSession = await page.context().newCDPSession(page);
  await cdpSession.send("Storage.overrideQuotaForOrigin", { origin: new URL(page.url()).origin, quotaSize: 30_000 });
  await page.reload();
  await dropFiles(page, GENERATED_PATHS.logs, join(GENERATED_PATHS.logs, "alder-2_observe.eval"));
  await expect(page.getByRole("alert")).toContainText("storage is full");
  await page.getByRole("button", { name: "Close" }).click();
  await expect(page.getByRole("article")).toHaveCount(2);
});

test("a single file that is read slowly waits for the rest of its engine", async ({ page }, info) => {
  runCliJson("publish", GENERATED_PATHS.study, "--out", info.outputPath("study.html"));
  const file = readFileSync(info.outputPath("study.html"));
  const splitOffset = file.indexOf('id="assets/duckdb') + 1_000_000;
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const [[, response]] = await Promise.all([
    once(server, "request").then(
      (pair) => (pair[1].setHeader("Content-Type", "text/html").write(file.subarray(0, splitOffset)), pair),
    ),
    page.goto(`http://127.0.0.1:${server.address().port}/`, { waitUntil: "commit" }),
  ]);
  await applyFilter(page, "condition:observe");
  await expect(page.getByText("Loading the query engine…").first()).toBeVisible();
  response.end(file.subarray(splitOffset));
  await expect(getRowCountOutput(page)).toHaveText("204 of 408 trajectories");
  server.close().closeAllConnections();
});
