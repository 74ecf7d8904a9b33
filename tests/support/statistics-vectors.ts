import { readFileSync } from "node:fs";
import { getProjectPath } from "./command";

/** Inputs and expected outputs of the statistics functions. The file names the source of each expected value. */
export const STATISTICS_VECTORS = JSON.parse(
  readFileSync(getProjectPath("tests/fixtures/statistics-vectors.json"), "utf8"),
).vectors;
