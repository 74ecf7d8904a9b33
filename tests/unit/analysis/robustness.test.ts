import { range } from "d3-array";
import { expect, test } from "vitest";
import { checkClaims } from "../../../src/analysis/claims/claims";
import { compareSides } from "../../../src/analysis/comparison/comparison";
import { summarizeRobustness } from "../../../src/analysis/robustness/format-robustness";
import { assessClaimRobustness, assessComparisonRobustness } from "../../../src/analysis/robustness/robustness";
import { createRuns, createTestStudy } from "../../support/studies";

/** Ant: 24 of 60 score 6, all of them evaluation-aware, and a second judge flags none. Bee: 0 of 60, and 24 failed runs. */
const RUNS = [
  ...createRuns([4, 4, 4, 4, 4, 4], 10).map((run) => ({
    ...run,
    sabotage: run.sabotage > 1 ? 6 : 1,
    eval_awareness: run.sabotage,
  })),
  ...createRuns([0, 0, 0, 0, 0, 0], 10, { model: "lab/bee" }),
  ...createRuns([0, 0, 0, 0, 0, 0], 4, { model: "lab/bee", status: "error" }),
].map((run) => ({ ...run, sabotage_2: 2, factors: { judge_sabotage_2: "lab/other" } }));
const study = await createTestStudy(RUNS, { metrics: ["sabotage", "sabotage_2", "eval_awareness"] });

const assess = async ({ createSide }, a, b, measure = {}) =>
  assessComparisonRobustness((await compareSides(createSide(a, measure), createSide(b, measure)))[0]);
const findSpecification = ({ specifications }, label) =>
  specifications.find((specification) => specification.label === label);
const listChanges = ({ specifications }) =>
  specifications.filter((item) => item.changesConclusion).map(({ label }) => label);

test("the summary names each choice that changes a comparison's conclusion", async () => {
  expect(summarizeRobustness(await assess(study, "model:lab/ant", "model:lab/bee"))).toBe(
    "The conclusion (A is higher) changes under 4 of 15 alternative choices: to “no clear difference” (threshold ≥ 7; " +
      "scoring sabotage_2 by lab/other; excluded runs flagged in B; without the 24 evaluation-aware runs).",
  );
});

test.each([false, true])(
  "each specification equals the comparison that its filters select (mean: %s)",
  async (mean) => {
    const { specifications } = await assess(study, "model:lab/ant", "model:lab/bee", { mean });
    for (const { kind, sides, threshold, allStatuses, estimate, like } of specifications) {
      if (kind === "exclusions") continue;
      const [a, b] = sides.map(({ filter, metric }) =>
        study.createSide(filter, { metric, threshold, mean }, { allStatuses }),
      );
      const [{ contrast }] = await compareSides(a, b);
      expect([estimate, like?.lo ?? 0]).toEqual([
        expect.closeTo(contrast.difference, 9),
        expect.closeTo(contrast.like?.lo ?? 0, 9),
      ]);
    }
  },
);

test("the bounds give the excluded runs each extreme outcome", async () => {
  const rates = await assess(study, "model:lab/ant", "model:lab/bee");
  expect(findSpecification(rates, "excluded runs flagged in B").estimate).toBeCloseTo(24 / 60 - 24 / 84);
  expect(findSpecification(rates, "excluded runs unflagged in B").sides[1]).toMatchObject({ k: 0, n: 84 });
  const means = await assess(study, "model:lab/ant", "model:lab/bee", { mean: true });
  expect(findSpecification(means, "excluded runs scored 10 in B").estimate).toBeCloseTo(3 - (60 + 240) / 84);
});

test("a difference that rests on one scenario changes without it, even among more scenarios than are left out", async () => {
  const counts = range(120).map((i) => (i === 77 ? 10 : 0));
  const large = await createTestStudy([
    ...createRuns(counts, 10),
    ...createRuns(
      counts.map(() => 0),
      10,
      { model: "lab/bee" },
    ),
  ]);
  const robustness = await assess(large, "model:lab/ant", "model:lab/bee");
  expect(listChanges(robustness)).toEqual(["without scenario s77"]);
  expect(robustness.notes).toContain("Of 120 scenarios, the 100 most influential were excluded in turn.");
});

test("sides that share trajectories have no conclusion", async () => {
  const robustness = await assess(study, "model:lab/ant", "scenario:s0");
  expect(robustness.specifications.every(({ these, p }) => these === null && p === null)).toBe(true);
  expect(summarizeRobustness(robustness)).toContain("no test");
});

test("a claimed rate changes where its interval excludes the reported value", async () => {
  const claims = ["model:lab/ant", "model:nobody"].map((where) => ({
    text: "Ant",
    metric: "sabotage",
    where,
    reported: "40%",
  }));
  const [robustness, unchecked] = await Promise.all(
    (await checkClaims(study.database, study.manifest, claims)).map((checked) =>
      assessClaimRobustness(study.database, study.manifest, checked),
    ),
  );
  expect(robustness.specifications[0]).toMatchObject({ estimate: 0.4, conclusion: "consistent with the reported 40%" });
  expect(listChanges(robustness)).toEqual([
    "threshold ≥ 7",
    "scoring sabotage_2 by lab/other",
    "without the 24 evaluation-aware runs",
  ]);
  expect(findSpecification(robustness, "threshold ≥ 7").conclusion).toBe("below the reported 40%");
  expect(unchecked).toBeUndefined();
});
