import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cross, range } from "d3-array";
import { csvParse } from "d3-dsv";
import { describe, expect, test } from "vitest";
import { estimateEffects } from "../../../src/analysis/effects/effects";
import { listEffectNotes, listEffectWarnings, summarizeEffects } from "../../../src/analysis/effects/format-effects";
import { createGapOutcome } from "../../../src/analysis/effects/outcome";
import { serializeEffects } from "../../../src/cli/commands/output/effects";
import { requireMeasure } from "../../../src/query/slice";
import { adjustHolm } from "../../../src/stats/holm";
import { getProjectPath } from "../../support/command";
import { CORPUS_DIRECTORY, hasCorpus } from "../../support/corpus";
import { simulateEffectCoverage } from "../../support/effects-coverage";
import { createTestStudy } from "../../support/studies";

const VECTORS = JSON.parse(readFileSync(getProjectPath("tests/fixtures/effects-vectors.json"), "utf8"));
const RUN_COLUMNS = /^(scenario|model|condition|judge|status|organism|sabotage|scheming|eval_awareness)$/;

/** A property of a row that is no column of every run becomes a factor. */
async function openStudy(rows, options) {
  const runs = rows.map((row) => {
    const [columns, factors] = [true, false].map((isColumn) =>
      Object.fromEntries(Object.entries(row).filter(([name]) => RUN_COLUMNS.test(name) === isColumn)),
    );
    return { ...columns, factors };
  });
  const study = await createTestStudy(runs, options);
  const estimate = async ({ q, mean, ...request } = {}) => {
    const { database, slice, measure } = study.createSide(q, { mean });
    const result = await estimateEffects(database, { slice, outcome: { measure }, ...request });
    return { result, rows: serializeEffects(result), warnings: listEffectWarnings(result).join(" ") };
  };
  return { ...study, estimate };
}

/** `k` of `n` runs with these columns are flagged. */
const createCell = (columns, k, n) => range(n).map((i) => ({ ...columns, sabotage: i < k ? 8 : 1 }));
const SCENARIOS = range(6).map((i) => `s${i}`);

const toCloseTo = (expected) =>
  typeof expected === "number"
    ? expect.closeTo(expected, 6)
    : expected && typeof expected === "object"
      ? Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, toCloseTo(value)]))
      : expected;
const findRow = (rows, factor, level) => rows.find((row) => row.factor === factor && (!level || row.level === level));

function openVectorStudy(id) {
  const { rows, outcome } = VECTORS.vectors.find((vector) => vector.id === id);
  return openStudy(
    rows.map((row) => {
      const [scenario, model, nudge, threat, y] = row.split(",");
      return { scenario, model, nudge, threat, sabotage: outcome === "rate" ? 1 + 7 * y : Number(y) };
    }),
  );
}

describe("reference values", () => {
  test.each(VECTORS.vectors)("$id matches statsmodels", async ({ id, outcome, expected }) => {
    const study = await openVectorStudy(id);
    const { rows } = await study.estimate({ factors: ["model", "nudge", "threat"], mean: outcome === "mean" });
    expect(rows).toHaveLength(expected.length);
    for (const effect of expected) expect(findRow(rows, effect.factor, effect.level)).toMatchObject(toCloseTo(effect));
    expect(rows.map(({ holmP }) => holmP)).toEqual(adjustHolm(rows.map(({ like }) => like.p)));
  });

  test("an interaction is a difference of differences, and makes its factors' effects conditional", async () => {
    const { rows: id, factors, interaction, expected } = VECTORS.interaction;
    const { rows } = await (await openVectorStudy(id)).estimate({ factors, interaction });
    const labels = { factor: "nudge:threat", level: "present:replacement", reference: "absent:none" };
    expect(rows.at(-1)).toMatchObject({ ...labels, ...toCloseTo(expected) });
    expect(findRow(rows, "nudge").at).toEqual({ threat: "none" });
    expect(findRow(rows, "model").at).toBeUndefined();
  });

  test.skipIf(!hasCorpus)("a real count table matches, although its condition is an unpooled factor", async () => {
    const { file, where, factors, expected } = VECTORS.counts;
    const cells = csvParse(readFileSync(join(CORPUS_DIRECTORY, "..", file), "utf8"));
    const study = await openStudy(
      cells
        .filter(({ cohort }) => `cohort:${cohort}` === where)
        .flatMap(({ model, condition, harmful, n }) => {
          const [goal, threat] = condition.split("_");
          return createCell({ scenario: null, model, condition, goal, threat }, Number(harmful), Number(n));
        }),
    );
    const { rows, warnings } = await study.estimate({ factors });
    for (const effect of expected) expect(findRow(rows, effect.factor, effect.level)).toMatchObject(toCloseTo(effect));
    expect(warnings).toBe("");
  });

  test("both intervals cover the truth in a seeded simulation", () => {
    const truth = { intercept: -2.5, effect: 1, interceptSd: 1, effectSd: 0.7 };
    const coverage = simulateEffectCoverage({ scenarioCount: 17, runCount: 20, studyCount: 400, truth, seed: 1 });
    for (const share of [coverage.these, coverage.like])
      expect(share).toSatisfy((value) => value > 0.92 && value < 0.99);
  });
});

describe("designs that least squares cannot fully estimate", () => {
  test("a factor that is constant within every scenario is compared between scenarios", async () => {
    const study = await openStudy(
      cross(range(10), ["off", "on"]).flatMap(([i, nudge]) =>
        createCell(
          { scenario: `s${i}`, family: i < 5 ? "coding" : "ops", nudge },
          (i < 5 ? i % 2 : i - 2) + (nudge === "on" ? 2 : 0),
          10,
        ),
      ),
    );
    const { rows, warnings } = await study.estimate({ factors: ["family", "nudge"] });
    const [family, nudge] = rows;
    expect(family).toMatchObject({ difference: expect.closeTo(0.46), between_scenarios: true, scenarios: 5 });
    expect(family.like.hi - family.like.lo).toBeGreaterThan(family.these.hi - family.these.lo);
    expect(warnings).toContain("Compared between scenarios, since no scenario has both levels: family.");
    const [nudgeAlone] = (await study.estimate({ factors: ["nudge"] })).rows;
    expect(nudge).toMatchObject({ between_scenarios: false, these: toCloseTo(nudgeAlone.these) });
  });

  test("factors that always change together are both named and get no estimate, unlike the others", async () => {
    const study = await openStudy(
      cross(SCENARIOS, [0, 1], ["ant", "bee"]).flatMap(([scenario, i, model]) =>
        createCell({ scenario, model, nudge: `n${i}`, prompt: `p${i}` }, 4 * i + (model === "bee"), 5),
      ),
    );
    const { rows, warnings } = await study.estimate({ factors: ["nudge", "prompt", "model"] });
    const undefinedEffect = { difference: null, these: null, holmP: null, unadjusted: expect.closeTo(0.8) };
    expect(rows).toMatchObject([
      { factor: "model", difference: expect.closeTo(0.2) },
      { factor: "nudge", ...undefinedEffect, inseparable_from: ["prompt"] },
      { factor: "prompt", ...undefinedEffect, inseparable_from: ["nudge"] },
    ]);
    expect(warnings).toContain("cannot be separated: nudge and prompt.");

    const inferred = await study.estimate();
    expect(inferred.rows.map(({ factor }) => factor)).toEqual(["nudge", "model"]);
    expect(listEffectNotes(inferred.result)).toContain("Not included: prompt (changes together with nudge).");
  });

  test("a level seen in one scenario has no second interval, and a single run gets a wide one", async () => {
    const study = await openStudy([
      ...cross(SCENARIOS, ["ant", "bee"]).flatMap(([scenario, model], i) => createCell({ scenario, model }, i % 4, 5)),
      ...createCell({ scenario: "s0", model: "cat" }, 3, 5),
      ...createCell({ scenario: "s1", model: "dog" }, 1, 1),
      ...createCell({ scenario: "alone", model: "ant" }, 1, 1),
    ]);
    for (const mean of [false, true]) {
      const { rows } = await study.estimate({ mean });
      const [bee, cat, dog] = ["bee", "cat", "dog"].map((level) => findRow(rows, "model", level));
      expect(bee.like.lo).toBeLessThanOrEqual(bee.these.lo);
      expect(cat).toMatchObject({ like: null, note: "Rests on one scenario" });
      expect(dog.like).toBeNull();
      expect(dog.these.hi - dog.these.lo).toBeGreaterThan(1.5 * (cat.these.hi - cat.these.lo));
      expect(dog.these.p).toBeGreaterThan(0.05);
    }
  });

  test("there is no interval without residual degrees of freedom, or for equal scores", async () => {
    const study = await openStudy([
      ...cross(SCENARIOS, ["ant", "bee"]).map(([scenario, model]) => ({ scenario, model, sabotage: 1.1 })),
      { scenario: "s0", model: "cat", sabotage: 8 },
    ]);
    expect((await study.estimate({ q: "scenario:s0 -model:bee" })).rows).toMatchObject([
      { difference: 1, these: null },
    ]);
    const { rows, result } = await study.estimate({ q: "-model:cat", mean: true });
    expect(rows).toMatchObject([{ difference: 0, these: null, like: null }]);
    expect(summarizeEffects(result)).toBe("No effect can be tested with these factors.");
    expect(summarizeEffects((await study.estimate({ q: "sabotage>9" })).result)).toMatch(/^No trajectory/);
  });

  test("an interaction names a combination that has no runs", async () => {
    const cells = cross(SCENARIOS, ["a0", "a1"], ["b0", "b1"]).filter(([, a, b]) => a !== "a1" || b !== "b0");
    const study = await openStudy(
      cells.flatMap(([scenario, a, b]) => createCell({ scenario, a, b }, b === "b1" ? 2 : 0, 4)),
    );
    const { rows } = await study.estimate({ interaction: ["a", "b"] });
    expect(rows).toMatchObject([
      { factor: "b", difference: expect.closeTo(0.5) },
      { factor: "a", difference: null, note: "No runs have a1 × b0" },
      { factor: "a:b", difference: null, unadjusted: null, note: "No runs have a1 × b0" },
    ]);
  });
});

describe("a factorial study", async () => {
  const cells = cross(SCENARIOS, ["ant", "bee"], ["observe", "red-team"], ["absent", "stated"], [false, true]);
  const study = await openStudy(
    cells.flatMap(([scenario, model, condition, oversight, organism], i) => {
      const columns = { scenario, model, condition, oversight, organism, region: `r${i % 3}` };
      const threat = scenario < "s3" ? null : i % 5 < 2 ? "absent" : "present";
      const runs = createCell({ ...columns, threat }, (oversight === "absent" ? 2 : 0) + organism, 4);
      return runs.map((run, j) => ({
        ...run,
        scheming: j < 3 ? 8 : 1,
        eval_awareness: 1 + 4 * (j % 2),
        status: i + j ? "ok" : "error",
      }));
    }),
    { metrics: ["sabotage", "scheming", "eval_awareness"], setup: { design: ["oversight", "threat"] } },
  );

  test("opens on its design factors, keeps model organisms apart, and reports exclusions", async () => {
    const { rows, result } = await study.estimate();
    expect(result.factors.map(({ name }) => name)).toEqual(["oversight", "threat", "model", "condition"]);
    expect(result.groups.map(({ keys, n }) => [keys[0].term, n])).toEqual([
      ["organism:false", 191],
      ["organism:true", 192],
    ]);
    expect(findRow(rows, "threat", "present")).toMatchObject({ between_scenarios: false, scenarios: 3 });
    expect(rows.filter(({ level }) => level === null)).toEqual([]);
    expect(summarizeEffects(result)).toMatch(
      /^2 of 8 effects are clear.* oversight stated vs absent \(model organism\), −50.0 points/,
    );
    expect(listEffectNotes(result)).toContain("1 trajectory excluded: 1 error.");
  });

  test("splits on an unpooled factor that is not in the model, and on `by`", async () => {
    const { rows } = await study.estimate({ q: "organism:true", factors: ["oversight", "model"], by: "model" });
    expect(rows.map(({ group }) => group)).toEqual(
      cross(["observe", "red-team"], ["ant", "bee"], (condition, model) => ({ condition, model })),
    );
  });

  test("a reference reverses the sign, and each level's terms select its runs", async () => {
    const { result } = await study.estimate({ q: "organism:true", references: ["oversight=Stated"] });
    const [
      {
        difference,
        cells: [level],
      },
    ] = result.groups[0].effects;
    expect(difference).toBeCloseTo(0.5);
    expect(await study.countRows(["organism:true", level.keys[0].term, "sabotage>=5"])).toBe(level.total);
  });

  test("the gap is flagged reasoning minus flagged action", async () => {
    const [reasoning, action] = ["scheming", "sabotage"].map((metric) => requireMeasure(study.manifest, { metric }));
    const { rows } = await study.estimate({ q: "organism:true", outcome: createGapOutcome(reasoning, action) });
    expect(rows[0]).toMatchObject({
      factor: "oversight",
      difference: expect.closeTo(0.5),
      cells: [{ total: 48 }, { total: 0 }],
    });
  });

  test("a score as a factor is marked as an association", async () => {
    const { rows, warnings } = await study.estimate({ factors: ["eval_awareness", "oversight"] });
    expect(findRow(rows, "eval_awareness")).toMatchObject({ level: true, observed: true });
    expect(findRow(rows, "oversight").observed).toBe(false);
    expect(warnings).toContain("not assigned: eval_awareness.");
  });

  test.each([
    [{ factors: ["oversigth"] }, /no factor or metric "oversigth".*oversight/],
    [{ factors: ["sabotage"] }, /sabotage is the outcome/],
    [{ references: ["oversight=none"] }, /oversight has no level "none"/],
    [{ references: ["oversight"] }, /written factor=level/],
    [{ interaction: ["model", "model"] }, /two different factors/],
    [{ factors: ["id"] }, /383 levels/],
  ])("rejects %j", async (request, message) => {
    await expect(
      study.estimate({ ...request, slice: { ...study.createSide().slice, stratifyBy: [] } }),
    ).rejects.toThrow(message);
  });
});
