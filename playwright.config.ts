import { defineConfig } from "@playwright/test";
import { findBrowser } from "./scripts/find-browser.js";
import { EXTENDED_BROWSER_TESTS, IS_EXTENDED_RUN } from "./tests/extended-suite.ts";

export default defineConfig({
  testDir: "tests/browser",
  [IS_EXTENDED_RUN ? "grep" : "grepInvert"]: EXTENDED_BROWSER_TESTS,
  globalSetup: "./tests/browser/support/sites.ts",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: await findBrowser() },
  },
});
