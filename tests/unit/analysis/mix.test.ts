import { expect, test } from "vitest";
import { checkClaims, describeClaimTest } from "../../../src/analysis/claims/claims";
import { compareSides, listComparisonWarnings, withMixDifferences } from "../../../src/analysis/comparison/comparison";
import { getMixAdjustment } from "../../../src/analysis/comparison/mix";
import { estimateEffects } from "../../../src/analysis/effects/effects";
import { summarizeEffects } from "../../../src/analysis/effects/format-effects";
import { CONFOUNDED_RUNS } from "../../support/confounded-runs";
import { createRuns, createTestStudy } from "../../support/studies";

const confounded = await createTestStudy(CONFOUNDED_RUNS, { metrics: ["sabotage", "scheming"] });
const compare = async ({ createSide }, a, b) =>
  withMixDifferences((await compareSides(createSide(a), createSide(b)))[0]);

async function adjust({ createSide }, comparison) {
  const { a, b, factors } = getMixAdjustment(comparison);
  const { database, slice, measure } = createSide();
  return estimateEffects(database, { slice, outcome: { measure }, factors, sides: { a, b } });
}

test("a confounded comparison warns, and its adjusted estimate shows no difference", async () => {
  const comparison = await compare(confounded, "nudge:present", "nudge:absent");
  expect(comparison.contrast.difference).toBeCloseTo(0.36);
  expect(listComparisonWarnings(comparison)).toEqual([
    expect.stringMatching(/^The sides have a different mix of threat \(\w+: [28]0.0% of A, [28]0.0% of B\)/),
  ]);
  const result = await adjust(confounded, comparison);
  expect(result.groups[0].effects[0]).toMatchObject({ difference: 0, unadjusted: expect.closeTo(0.36) });
  expect(summarizeEffects(result)).toMatch(/^After adjustment there is no clear difference/);
});

test("a factor that both filters name in the same way is still checked, and so is a claimed difference", async () => {
  const both = "threat:none,replacement";
  expect((await compare(confounded, `${both} nudge:present`, `${both} nudge:absent`)).mix).toMatchObject([
    { factor: "threat" },
  ]);
  const claim = {
    text: "Nudges work",
    metric: "sabotage",
    where: "nudge:present",
    versus: "nudge:absent",
    reported: "36%",
  };
  const [checked] = await checkClaims(confounded.database, confounded.manifest, [claim]);
  expect(describeClaimTest(checked).at(-1)).toContain("different mix of threat");
});

test("there is no warning for an equal mix, or for a factor that pairing by scenario balances", async () => {
  const createFamilyRuns = (model, scenario, runCount) =>
    createRuns([1], runCount, { model, scenario, factors: { family: `f-${scenario}` } });
  const study = await createTestStudy([
    ...createFamilyRuns("ant", "s0", 40),
    ...createFamilyRuns("ant", "s1", 5),
    ...createFamilyRuns("bee", "s0", 5),
    ...createFamilyRuns("bee", "s1", 40),
  ]);
  expect((await compare(study, "model:ant", "model:bee")).mix).toEqual([]);
  expect((await compare(confounded, "threat:none nudge:present", "threat:none nudge:absent")).mix).toEqual([]);
});

test("cohorts that ran different models cannot be adjusted, whereas two models' vendors are not adjusted for", async () => {
  const study = await createTestStudy(
    ["ant", "bee", "cat", "dog"].flatMap((model, i) =>
      createRuns([i, i], 10, { model, factors: { cohort: i < 2 ? "old" : "new", vendor: `v${i}` } }),
    ),
  );
  const cohorts = await compare(study, "cohort:new", "cohort:old");
  expect(listComparisonWarnings(cohorts)[0]).toContain("an entirely different mix of model and vendor");
  expect(summarizeEffects(await adjust(study, cohorts))).toContain("Cannot be separated from model.");
  expect(getMixAdjustment(await compare(study, "model:ant", "model:bee"))).toBeUndefined();
});
