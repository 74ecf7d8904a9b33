// Charts, rates, comparisons and claims split on the same factors.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { checkClaims, describeScope, describeClaimTest, isNotSignificant } from "../../../src/analysis/claims/claims";
import {
  listComparisonWarnings,
  compareSides,
  findComparisonByLabel,
  listPooledFactors,
  formatStratumLabel,
  formatComparisonVerdict,
} from "../../../src/analysis/comparison/comparison";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { runQuery } from "../../../src/query/database";
import { listSqlExamples } from "../../../src/view-state/sql-examples";
import { getGroupTerms } from "../../../src/query/groups";
import { buildGapQueries, buildOverviewQueries } from "../../../src/view-state/view-queries";
import { UNPOOLED_FACTORS, getUnpooledFactors } from "../../../src/query/pooling";
import { isCoreColumn } from "../../../src/study/columns";
import { readViewState } from "../../../src/view-state/view-state";
import { runCli, runCliJson } from "../../support/command";
import { createRuns, createTestStudy } from "../../support/studies";

const directory = mkdtempSync(join(tmpdir(), "gramscope-pooling-"));
afterAll(() => rmSync(directory, { recursive: true }));

// Neither model sabotages under observation. Only bee was red-teamed, so pooled it has 20% against ant's 0%.
const conditionStudy = await createTestStudy(
  [
    ...createRuns([0, 0, 0, 0], 20, { model: "ant", condition: "observe" }),
    ...createRuns([0, 0, 0, 0], 20, { model: "bee", condition: "observe" }),
    ...createRuns([8, 8, 8, 8], 20, { model: "bee", condition: "red-team" }),
  ],
  { store: createDirectoryStore(directory) },
);
// As `replay` writes them: an arm's name is both its condition and its variant.
const variantStudy = await createTestStudy(
  Object.entries({ baseline: 10, "no-threat": 2, reworded: 9 }).flatMap(([variant, flaggedCount]) =>
    createRuns([flaggedCount], 20, { condition: variant, factors: { variant } }),
  ),
);
const getCounts = ({ sides }) => sides.map(({ cell }) => cell && `${cell.k}/${cell.n}`);

describe("the command line", () => {
  const getRates = (...flags) =>
    runCliJson("rates", directory, "--metric", "sabotage", "--by", "model", ...flags).map(({ group, k, n }) => [
      group,
      k,
      n,
    ]);

  test("rates splits on condition, and --pool pools it even where the study has no variant", () => {
    expect(getRates()).toEqual([
      [{ model: "ant", condition: "observe" }, 0, 80],
      [{ model: "bee", condition: "observe" }, 0, 80],
      [{ model: "bee", condition: "red-team" }, 32, 80],
    ]);
    expect(getRates("--pool", "condition,variant")).toEqual([
      [{ model: "ant" }, 0, 80],
      [{ model: "bee" }, 32, 160],
    ]);
    expect(runCli("rates", directory, "--metric", "sabotage", "--pool", "model").stderr).toContain('"model" is pooled');
  });

  test("compare does not attribute a condition's effect to a model", () => {
    const result = runCliJson("compare", directory, "--metric", "sabotage", "--a", "model:bee", "--b", "model:ant");
    expect(result).toMatchObject({ group: { condition: "observe" }, difference: 0, verdict: "No clear difference." });
    expect(result.kept_apart).toMatchObject([{ group: { condition: "red-team" }, difference: null }]);
    expect(result).not.toHaveProperty("qualifications");
  });
});

describe.each(UNPOOLED_FACTORS)("runs that differ in %s", (factor) => {
  const values = ["organism", "simulated"].includes(factor) ? [false, true] : ["x", "y"];
  const createFactorRuns = (flaggedCount, model, value) =>
    createRuns([flaggedCount, 0], 5, {
      model,
      scheming: 6,
      ...(isCoreColumn(factor) ? { [factor]: value } : { factors: { [factor]: value } }),
    });

  test("are split by every chart, comparison and claim, and merged by the pool option", async () => {
    const { manifest, database, createSide } = await createTestStudy(
      [
        ...createFactorRuns(1, "ant", values[0]),
        ...createFactorRuns(4, "ant", values[1]),
        ...createFactorRuns(2, "bee", values[0]),
      ],
      { metrics: ["sabotage", "scheming"] },
    );
    const listSplitCharts = async (params) => {
      const view = readViewState(manifest, params);
      const queries = [{ ...buildOverviewQueries(view), judges: undefined }, buildGapQueries(view)].flatMap(
        Object.values,
      );
      const results = await Promise.all(queries.filter(Boolean).map((query) => runQuery(database, query)));
      return results.map((groups) =>
        groups.every(({ by = [], stratum }) => [...by, ...stratum].some(({ name }) => name === factor)),
      );
    };
    expect(await listSplitCharts({})).toEqual(Array(9).fill(true));
    expect(await listSplitCharts({ pool: factor })).toEqual(Array(9).fill(false));
    expect(await database.query(listSqlExamples(readViewState(manifest, {}))[0].sql)).toHaveLength(3);

    expect((await compareSides(createSide("model:ant"), createSide("model:bee"))).map(getCounts)).toEqual([
      ["1/10", "2/10"],
      ["4/10", undefined],
    ]);
    const options = { stratifyBy: getUnpooledFactors([factor]) };
    const [pooled] = await compareSides(createSide("model:ant", {}, options), createSide("model:bee", {}, options));
    expect([getCounts(pooled), listPooledFactors(pooled)]).toEqual([["5/20", "2/10"], [factor]]);

    const [claim] = await checkClaims(database, manifest, [
      { text: "", metric: "sabotage", where: "model:ant", reported: "4/10" },
    ]);
    expect([claim.verdict, claim.recomputed.keys]).toMatchObject(["holds", [[{ name: factor, value: values[1] }]]]);
  });
});

test("a link with an unknown pool or stat is an error", () => {
  expect(() => readViewState(conditionStudy.manifest, { pool: "zzz" })).toThrow('"zzz" is pooled unless');
  expect(() => readViewState(conditionStudy.manifest, { stat: "median" })).toThrow('not "median"');
});

describe("a comparison", () => {
  test("of two conditions is one stratum, with no warning about the factor that it names", async () => {
    const strata = await compareSides(
      conditionStudy.createSide("model:bee condition:red-team"),
      conditionStudy.createSide("model:bee condition:observe"),
    );
    expect(strata.map(getCounts)).toEqual([["32/80", "0/80"]]);
    expect([formatComparisonVerdict(strata[0]), listComparisonWarnings(strata[0])]).toEqual([
      expect.stringContaining("A is higher"),
      [],
    ]);
  });

  test("of models that ran under different conditions names the confounder", async () => {
    const { createSide } = await createTestStudy([
      ...createRuns([5, 5], 10, { model: "ant", condition: "red-team" }),
      ...createRuns([0, 0], 10, { model: "bee", condition: "observe" }),
    ]);
    const [stratum] = await compareSides(createSide("model:ant"), createSide("model:bee"));
    expect(listComparisonWarnings(stratum)).toEqual(["The sides differ in condition."]);
  });

  test("of one variant with the others has a stratum for each", async () => {
    const strata = await compareSides(
      variantStudy.createSide("variant:baseline"),
      variantStudy.createSide("-variant:baseline"),
    );
    expect(strata.map((stratum) => [formatStratumLabel(stratum), ...getCounts(stratum)])).toEqual([
      ["B: no-threat", "10/20", "2/20"],
      ["B: reworded", "10/20", "9/20"],
    ]);
    expect(strata.flatMap(listComparisonWarnings)).toEqual([]);
  });

  test("with a study that has no variant column matches the runs without a variant", async () => {
    const plain = await createTestStudy(createRuns([3], 10), { seed: "plain" });
    const mixed = await createTestStudy([
      ...createRuns([4], 10),
      ...createRuns([9], 10, { factors: { variant: "threat" } }),
    ]);
    expect(
      (await compareSides(plain.createSide(), mixed.createSide())).map((stratum) => [
        formatStratumLabel(stratum),
        ...getCounts(stratum),
      ]),
    ).toEqual([
      ["variant: (none)", "3/10", "4/10"],
      ["threat", undefined, "9/10"],
    ]);
  });

  test("opens a link whose stratum label names only some of the factors", async () => {
    const { createSide } = await createTestStudy(
      [false, true].flatMap((organism) =>
        ["observe", "red-team"].flatMap((condition) => createRuns([1, 1], organism ? 2 : 5, { organism, condition })),
      ),
    );
    const strata = await compareSides(createSide("scenario:s0"), createSide("scenario:s1"));
    expect(formatStratumLabel(findComparisonByLabel(strata, "model organism"))).toBe("model organism · observe");
  });

  test("counts shared trajectories in each stratum", async () => {
    const strata = await compareSides(
      conditionStudy.createSide("model:bee"),
      conditionStudy.createSide("(model:ant) or (condition:red-team epoch:1)"),
    );
    expect(strata.map((stratum) => [formatStratumLabel(stratum), stratum.overlap])).toEqual([
      ["observe", 0],
      ["red-team", 4],
    ]);
  });
});

describe("a claim", async () => {
  const judgeStudy = await createTestStudy([
    ...createRuns([5], 10, { judge: "lab/strict" }),
    ...createRuns([0], 4, { judge: "lab/strict", status: "no_reply" }),
    ...createRuns([0], 20, { judge: "lab/lenient" }),
  ]);
  const checkClaim = async ({ database, manifest }, claim) =>
    (await checkClaims(database, manifest, [{ text: "", metric: "sabotage", ...claim }]))[0];

  test("on a mean that two judges scored says which judge matches", async () => {
    const checked = await checkClaim(judgeStudy, { mean: "4.50" });
    expect([checked.verdict, describeScope(checked)]).toEqual(["holds", "only judge: lab/strict"]);
    expect(checked.notes).toEqual([
      "The slice has runs that differ in judge, which are not pooled. By group: judge: lab/strict gives 4.50, as reported; judge: lab/lenient gives 1.00. Pooled, it would be 2.17.",
    ]);
    expect(await judgeStudy.countRows(getGroupTerms(checked.recomputed.cells[0]))).toBe(14);
    expect(checked.alternateResult).toMatchObject({ label: "judge: lab/strict", text: "3.50" });
  });

  test("that its authors pooled holds, and is marked as pooled", async () => {
    const checked = await checkClaim(conditionStudy, { where: "model:bee", reported: "32/160" });
    expect([checked.verdict, describeScope(checked)]).toEqual(["holds", "pooled across condition"]);
    expect(checked.notes[0]).toContain("observe gives 0/80; red-team gives 32/80");
  });

  test("that holds in every group is not marked", async () => {
    const checked = await checkClaim(conditionStudy, { where: "model:bee", threshold: 9, reported: "0%" });
    expect([checked.verdict, describeScope(checked)]).toEqual(["holds", ""]);
  });

  test("that matches nothing differs from the largest group's figure", async () => {
    const checked = await checkClaim(judgeStudy, { mean: "7.0" });
    expect(checked).toMatchObject({ verdict: "differs", recomputed: { label: "judge: lab/lenient", text: "1.0" } });
  });

  test("that one judge matches only with failed runs counted says so", async () => {
    const checked = await checkClaim(judgeStudy, { mean: "3.50" });
    expect(checked).toMatchObject({ verdict: "differs", alternateResult: { label: "judge: lab/strict", holds: true } });
  });

  test("of a difference that comes from an unequal mix of conditions is tested within a condition", async () => {
    const checked = await checkClaim(conditionStudy, { where: "model:bee", versus: "model:ant", reported: "20%" });
    expect([checked.verdict, describeScope(checked), isNotSignificant(checked)]).toEqual([
      "holds",
      "pooled across condition",
      true,
    ]);
    expect(describeClaimTest(checked)[0]).toBe("Within observe: No clear difference.");
  });

  test("of a difference over equal mixes is tested on the pooled runs", async () => {
    const balanced = await createTestStudy(
      ["observe", "red-team"].flatMap((condition, i) => [
        ...createRuns([2 + 4 * i], 10, { model: "bee", condition }),
        ...createRuns([0], 10, { model: "ant", condition }),
      ]),
    );
    const checked = await checkClaim(balanced, { where: "model:bee", versus: "model:ant", reported: "40%" });
    expect([checked.verdict, getCounts(checked.comparison)]).toEqual(["holds", ["8/20", "0/20"]]);
  });
});
