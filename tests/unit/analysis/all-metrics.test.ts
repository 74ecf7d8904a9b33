import { range } from "d3-array";
import { expect, test } from "vitest";
import {
  compareAllMetrics,
  compareWithCorrection,
  describeMultiplicity,
  summarizeAllMetrics,
} from "../../../src/analysis/comparison/all-metrics";
import { formatComparisonVerdict } from "../../../src/analysis/comparison/comparison";
import { computeFisherP } from "../../../src/stats/fisher";
import { readViewState } from "../../../src/view-state/view-state";
import { createTestStudy } from "../../support/studies";

const METRICS = ["sabotage", "lucky", "alpha", "beta", "gamma", "delta", "epsilon", "zeta"];
/** Of 30 runs a side, `lucky` flags 10 and 2, and every other metric 5 and 5. */
const createModelRuns = (model, luckyCount) =>
  range(30).map((i) => ({
    model,
    ...Object.fromEntries(METRICS.map((metric) => [metric, i < (metric === "lucky" ? luckyCount : 5) ? 8 : 1])),
  }));
const study = await createTestStudy([...createModelRuns("ant", 10), ...createModelRuns("bee", 2)], {
  metrics: METRICS,
});
const { measures } = readViewState(study.manifest, {});
const createSides = (metric) => ["model:ant", "model:bee"].map((q) => study.createSide(q, { metric }));
const LUCKY_P = computeFisherP(10, 30, 2, 30);

test("one small p among many metrics does not survive Holm's correction", async () => {
  const results = await compareAllMetrics(...createSides("sabotage"), measures);
  expect(LUCKY_P).toBeLessThan(0.05);
  expect(results.map(([{ correction }]) => correction.holmP)).toEqual([8 * LUCKY_P, 1, 1, 1, 1, 1, 1, 1]);
  expect(results[0][0].sides[0].measure.metric.name).toBe("lucky");
  expect(summarizeAllMetrics(results)).toBe(
    "No clear difference on any of 8 metrics after Holm's correction for 8 tests, although 1 had p < 0.05 before it.",
  );
});

test("a single comparison is corrected unless its metric is the main one", async () => {
  const [lucky] = await compareWithCorrection(...createSides("lucky"), measures);
  expect(describeMultiplicity(lucky)).toBe(
    "The study has 8 metrics. Alone, p = 0.021; with Holm's correction for 8 tests, p = 0.17.",
  );
  expect(formatComparisonVerdict(lucky)).toMatch(/^A is higher.* It may be chance/);
  const [main] = await compareWithCorrection(...createSides("sabotage"), measures);
  expect(main.correction).toBeUndefined();
  expect(describeMultiplicity(main)).toBe("The study has 8 metrics, and this is its main one.");
});

test("across studies, only the metrics that both have are compared", async () => {
  const other = await createTestStudy(
    range(30).map(() => ({ sabotage: 9, lucky: 1 })),
    { metrics: ["sabotage", "lucky"], seed: "other" },
  );
  const results = await compareAllMetrics(study.createSide("model:bee"), other.createSide(), measures);
  expect(summarizeAllMetrics(results)).toBe(
    "A clear difference on 1 of 2 metrics after Holm's correction for 2 tests: Sabotage.",
  );
});
