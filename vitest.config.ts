import { defineConfig } from "vitest/config";
import { EXTENDED_UNIT_FILES, IS_EXTENDED_RUN } from "./tests/extended-suite.ts";

export default defineConfig({
  test: {
    include: IS_EXTENDED_RUN ? EXTENDED_UNIT_FILES : ["tests/unit/**/*.test.ts"],
    exclude: IS_EXTENDED_RUN ? [] : EXTENDED_UNIT_FILES,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: "100%",
  },
});
