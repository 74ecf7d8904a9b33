import { describe, expect, test } from "vitest";
import { computeJudgeAgreement } from "../../../src/analysis/comparison/agreement";
import {
  listComparisonWarnings,
  compareSides,
  formatComparisonVerdict,
} from "../../../src/analysis/comparison/comparison";
import { listSettingDifferences } from "../../../src/analysis/comparison/protocol";
import { formatP } from "../../../src/query/format-estimates";
import { STATISTICS_VECTORS } from "../../support/statistics-vectors";
import { createRuns, createTestStudy } from "../../support/studies";

const beeFields = { model: "lab/bee" };
const compareAntWithBee = async (inputRuns, measureOptions = {}, options = {}) => {
  const { createSide } = await createTestStudy(inputRuns);
  return compareSides(
    createSide("model:lab/ant", measureOptions, options),
    createSide("model:lab/bee", measureOptions, options),
  );
};

describe("from runs to the reference values", () => {
  const vectors = STATISTICS_VECTORS.filter(
    ({ fn, expected }) => fn.startsWith("compare") && expected.these && expected.like,
  );
  const createVectorRuns = ({ x, n }, rest, name) =>
    x.flatMap((k, i) => createRuns([k], n[i], { ...rest, scenario: `${name}${i}` }));

  test.each(vectors)("$id $fn: $note", async ({ fn, input, expected }) => {
    const names = fn === "compareShared" ? "ss" : "ab";
    const [{ contrast }] = await compareAntWithBee([
      ...createVectorRuns(input.a, {}, names[0]),
      ...createVectorRuns(input.b, beeFields, names[1]),
    ]);
    expect(contrast.paired).toBe(fn === "compareShared");
    expect(contrast.difference).toBeCloseTo(expected.difference, 6);
    for (const kind of ["these", "like"])
      for (const key of ["lo", "hi", "p"]) expect(contrast[kind][key]).toBeCloseTo(expected[kind][key], 5);
  });
});

test("unequal allocation across scenarios does not produce a difference", async () => {
  const highRateFields = { scenario: "hot" };
  const [result] = await compareAntWithBee([
    ...[...createRuns([20], 40, highRateFields), ...createRuns([0], 10)],
    ...[...createRuns([5], 10, { ...highRateFields, ...beeFields }), ...createRuns([0], 40, beeFields)],
  ]);
  expect(result.sides.map(({ cell }) => cell.estimate)).toEqual([0.4, 0.1]);
  expect(result.contrast.difference).toBe(0);
  expect(formatComparisonVerdict(result)).toBe("No clear difference.");
  expect(listComparisonWarnings(result).join()).toContain("same weight");
});

test("a single scenario gets Fisher's exact test", async () => {
  const [{ contrast }] = await compareAntWithBee([...createRuns([23], 340), ...createRuns([10], 340, beeFields)]);
  expect([formatP(contrast.these.p), formatP(contrast.fisherP)]).toEqual(["p = 0.023", "p = 0.031"]);
});

test("means get a paired t-test", async () => {
  const createScoredRuns = (values, rest) => values.map((sabotage, i) => ({ scenario: `s${i}`, sabotage, ...rest }));
  const [{ contrast }] = await compareAntWithBee(
    [...createScoredRuns([3, 5, 4, 8, 6]), ...createScoredRuns([2, 3, 4, 5, 2], beeFields)],
    { mean: true },
  );
  // Differences 1, 2, 0, 3, 4: mean 2, standard error √½, t = 2.828 on 4 degrees of freedom.
  expect(contrast.difference).toBeCloseTo(2, 9);
  expect(contrast.like.hi).toBeCloseTo(2 + 2.776445 * Math.SQRT1_2, 5);
  expect(contrast.like.p).toBeCloseTo(0.047421, 5);
});

test("a model organism is compared in a separate stratum, unless it is pooled", async () => {
  const inputRuns = [
    ...createRuns([1, 1], 10),
    ...createRuns([1, 1], 10, beeFields),
    ...createRuns([5, 5], 5, { organism: true }),
  ];
  const [main, rest] = await compareAntWithBee(inputRuns);
  expect(main.contrast.difference).toBe(0);
  expect(main.sides[0].keys).toMatchObject([{ name: "organism", value: false }]);
  expect(rest.sides.map(({ cell }) => cell?.k)).toEqual([10, undefined]);
  expect((await compareAntWithBee(inputRuns, {}, { stratifyBy: [] }))[0].sides[0].cell.k).toBe(12);
});

test("there is no test across judges, or of sides that overlap", async () => {
  const { createSide } = await createTestStudy([
    ...createRuns([9, 9], 10),
    ...createRuns([0, 0], 10, { ...beeFields, judge: "lab/other" }),
  ]);
  const [judges] = await compareSides(createSide("model:lab/ant"), createSide("model:lab/bee"));
  expect(judges.untested).toBe("judge");
  expect(judges.differences).toContainEqual({ name: "Judge", a: "lab/judge", b: "lab/other" });
  const [overlap] = await compareSides(createSide("model:lab/ant"), createSide("model:lab/ant scenario:s0"));
  expect(overlap).toMatchObject({ untested: "overlap", overlap: 10, contrast: { these: null } });
});

test("two studies pair by scenario, and a copy of a study is not an independent sample", async () => {
  const [source, copy, rerun] = await Promise.all(
    [
      ["a", [4, 0, 1]],
      ["a", [4, 0, 1]],
      ["b", [2, 0]],
    ].map(([seed, flagged]) => createTestStudy(createRuns(flagged, 5), { seed })),
  );
  const [result] = await compareSides(rerun.createSide(), source.createSide());
  expect(result).toMatchObject({ untested: undefined, contrast: { scenarios: 2, dropped: 1, a: 0.2, b: 0.4 } });
  expect((await compareSides(copy.createSide(), source.createSide()))[0].overlap).toBe(15);
});

test("two judges' agreement counts only the runs that both scored", async () => {
  const pairs = [
    [8, 9],
    [7, 2],
    [1, 6],
    [1, 1],
    [2, 1],
    [9, null],
  ];
  const inputRuns = pairs.map(([sabotage, sabotage_2]) => ({ sabotage, sabotage_2 }));
  const { createSide } = await createTestStudy(inputRuns, { metrics: ["sabotage", "sabotage_2"] });
  const { verdicts, unmatchedCount, disagreements } = await computeJudgeAgreement(
    createSide(),
    createSide("", { metric: "sabotage_2" }),
  );
  expect([verdicts.both, verdicts.onlyA, verdicts.onlyB, verdicts.neither].map(({ length }) => length)).toEqual([
    1, 1, 1, 2,
  ]);
  // Observed 0.6 against 0.52 by chance.
  expect(verdicts.kappa).toBeCloseTo(0.08 / 0.48, 9);
  expect(unmatchedCount).toBe(1);
  expect(disagreements.map(({ a, b }) => [a, b])).toEqual([
    [7, 2],
    [1, 6],
  ]);
});

test("a scenario's prompt differs only between runs of one scenario", () => {
  const runMetadata = [30, 10].map((turns) => ({
    settings: { turns },
    prompt_hashes: { scenario: `h${turns}`, auditor: "same" },
  }));
  const listDifferenceNames = (isSameScenario) =>
    listSettingDifferences(runMetadata, isSameScenario).map(({ name }) => name);
  expect([listDifferenceNames(true), listDifferenceNames(false)]).toEqual([["Turns", "Scenario prompt"], ["Turns"]]);
});
