// Tests assert byte budgets. Timings belong to the benchmarks.
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { runCliJson, getProjectPath } from "../support/command";
import { DEMO_DIRECTORY, SITES_DIRECTORY } from "./support/sites";
import { expect, getSiteUrl, test } from "./support/test";

test("the first chart and a linked message each cost under 300 kB on a host that compresses", async ({ freshPage }) => {
  runCliJson("publish", DEMO_DIRECTORY, "--out", join(SITES_DIRECTORY, "budget"));
  const [{ id }] = runCliJson("sql", DEMO_DIRECTORY, "SELECT id FROM trajectories LIMIT 1");
  for (const [hash, selector] of [
    ["", "figure .mark"],
    [`#/trajectory/${id}?m=3`, "article[aria-current]"],
  ]) {
    const page = await freshPage();
    // The view must render while the engine and every request over the budget are blocked.
    let transferredBytes = 0;
    await page.route("**/budget/**", (route) => {
      const path = new URL(route.request().url()).pathname.replace(/\/$/, "/index.html");
      if (/assets\/(duckdb|engine)/.test(path)) return;
      const bytes = readFileSync(join(SITES_DIRECTORY, path));
      transferredBytes += (path.endsWith(".parquet") ? bytes : gzipSync(bytes)).length;
      if (transferredBytes < 300_000) return route.continue();
    });
    await page.goto(getSiteUrl("budget", hash), { waitUntil: "commit" });
    await expect(page.locator(selector).first()).toBeVisible();
  }
});

test("the engine is under 7 MB", () => {
  const assets = getProjectPath("dist/app/assets");
  const engine = readdirSync(assets).find((name) => name.startsWith("duckdb"));
  expect(statSync(join(assets, engine)).size).toBeLessThan(7_000_000);
});
