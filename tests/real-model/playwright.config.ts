import { defineConfig } from "@playwright/test";
import baseConfig from "../../playwright.config";

export default defineConfig({
  ...baseConfig,
  testDir: ".",
  outputDir: "../../test-results",
  globalSetup: "../browser/support/sites.ts",
  timeout: 1_200_000,
  use: { ...baseConfig.use, actionTimeout: 30_000 },
  fullyParallel: false,
  workers: 1,
});
