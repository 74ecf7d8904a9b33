import { range } from "d3-array";
import { randomLcg } from "d3-random";
import { expect, test } from "vitest";
import { computeJudgeAgreement } from "../../../src/analysis/comparison/agreement";
import { estimateKappa } from "../../../src/stats/kappa-interval";
import { createScoreModel, createVerdictModel, measureCoverage } from "../../support/kappa-coverage";
import { createTestStudy } from "../../support/studies";

test("two judges who flag the same one run in eight get a wide interval and their difference in scores", async () => {
  const secondScores = [6, 1, 1, 1, 1, 1, 1, 1];
  const inputRuns = [8, 3, 3, 3, 3, 3, 3, 2].map((sabotage, index) => ({ sabotage, sabotage_2: secondScores[index] }));
  const { createSide } = await createTestStudy(inputRuns, { metrics: ["sabotage", "sabotage_2"] });
  const { verdicts, scoreDifference } = await computeJudgeAgreement(
    createSide(),
    createSide("", { metric: "sabotage_2" }),
  );
  expect(verdicts.kappaInterval.hi).toBe(1);
  expect(verdicts.kappaInterval.lo).toBeLessThan(0.1);
  // Seven differences of −2 and one of −1: the standard error is 0.125, and t(7) is 2.3646.
  expect(scoreDifference).toMatchObject({ estimate: -1.875, unequalCount: 8 });
  expect(scoreDifference.interval.lo).toBeCloseTo(-1.875 - 0.125 * 2.3646, 3);
});

test("on a large table the limits are those of the asymptotic standard error", () => {
  const pairs = [400, 100, 100, 400].flatMap((count, cell) => Array(count).fill([cell >> 1, cell & 1]));
  const { estimate, lo, hi } = estimateKappa(...[0, 1].map((side) => pairs.map((pair) => pair[side])));
  const halfWidth = (1.96 * Math.sqrt((0.8 * 0.2) / 1000)) / 0.5;
  expect(estimate).toBeCloseTo(0.6, 9);
  expect(lo).toBeCloseTo(0.6 - halfWidth, 2);
  expect(hi).toBeCloseTo(0.6 + halfWidth, 2);
});

test("kappa is undefined when every score is the same, and one disagreement gives a wide interval", () => {
  expect(estimateKappa([0, 0], [0, 0])).toBeNull();
  expect(estimateKappa([], [])).toBeNull();
  expect(estimateKappa([1], [0])).toMatchObject({ estimate: 0, lo: expect.closeTo(-1, 1) });
});

test("continuous scores give the interval of the same scores rounded", () => {
  const [{ drawPair }, random] = [createScoreModel(2, 1, false), randomLcg(3)];
  const pairs = range(5000).map(() => drawPair(random));
  const [continuous, rounded] = [Number, (score) => Math.round(score / 2)].map((round) =>
    estimateKappa(...[0, 1].map((side) => pairs.map((pair) => round(pair[side])))),
  );
  expect((continuous.hi - continuous.lo) / (rounded.hi - rounded.lo)).toBeCloseTo(1, 0);
  expect(Math.abs(continuous.estimate - rounded.estimate)).toBeLessThan(0.05);
});

test("coverage on scores is at least 0.95 when three runs rarely reach the top of the scale", () => {
  expect(measureCoverage(createScoreModel(1, 0), 3, 100)).toBeGreaterThanOrEqual(0.95);
});

test.each([
  [0.12, 0.12, 0.4, 8],
  [0.12, 0.12, 0.95, 30],
  [0.5, 0.5, 0.6, 8],
  [0.3, 0.1, 0.4, 15],
])("coverage is at least 0.95 at rates %f and %f, kappa %f and n = %i", (rateA, rateB, kappa, sampleSize) => {
  expect(measureCoverage(createVerdictModel(rateA, rateB, kappa), sampleSize, 300)).toBeGreaterThanOrEqual(0.95);
});
