import { sum } from "d3-array";
import { describe, expect, test } from "vitest";
import { compareSharedRates, compareUnsharedRates } from "../../../src/stats/compare-rates";
import { estimateGap } from "../../../src/stats/gap";
import { adjustHolm } from "../../../src/stats/holm";
import { estimateJudgeQuality, computeWeightedKappa } from "../../../src/stats/judge-quality";
import { computeAtLeastOneProbability, predictAtLeastOne, estimateRunsToCompare } from "../../../src/stats/sample-size";
import { computeExclusionBounds, estimateRate } from "../../../src/stats/rate";
import { STATISTICS_VECTORS } from "../../support/statistics-vectors";

const FUNCTIONS_BY_NAME = {
  rate: ({ x, n }) => estimateRate(x, n),
  compareShared: ({ a, b }) => compareSharedRates(a, b),
  compareUnshared: ({ a, b }) => compareUnsharedRates(a, b),
  holm: ({ p }) => ({ adjusted: adjustHolm(p) }),
  gap: estimateGap,
  judge: ({ flagged, unflagged }) => estimateJudgeQuality(flagged, unflagged),
  weightedKappa: ({ a, b }) => ({ kappa: computeWeightedKappa(a, b) }),
  missing: ({ x, n, missing }) => ({ bounds: computeExclusionBounds(sum(x), sum(n), sum(missing)) }),
  atLeastOne: ({ p, runs }) => ({ chance: computeAtLeastOneProbability(p, runs) }),
  predictAtLeastOne: ({ x, n, runs }) => ({ chance: predictAtLeastOne(x, n, runs) }),
  runsToCompare: ({ p1, p2, power }) => ({ runsPerArm: estimateRunsToCompare(p1, p2, power) }),
};

function expectClose(actual, expected, path) {
  if (expected === null) return expect(actual, path).toBeNull();
  if (typeof expected !== "number") {
    for (const key of Object.keys(expected)) expectClose(actual[key], expected[key], `${path}.${key}`);
    return;
  }
  const isSmallPValue = /\.(p|fisherP|adjusted\.\d+)$/.test(path) && expected < 1e-4;
  expect(actual, path).toBeTypeOf("number");
  expect(Math.abs(actual - expected), path).toBeLessThanOrEqual(isSmallPValue ? Math.min(1e-6, expected / 1000) : 1e-6);
}

describe("reference values from R, SciPy and statsmodels", () => {
  test("all are present", () => expect(STATISTICS_VECTORS).toHaveLength(61));
  test.each(STATISTICS_VECTORS)("$id $fn: $note", ({ fn, input, expected }) =>
    expectClose(FUNCTIONS_BY_NAME[fn](input), expected, fn),
  );
});
