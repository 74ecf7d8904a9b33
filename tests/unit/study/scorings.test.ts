import { expect, test } from "vitest";
import { runQuery } from "../../../src/query/database";
import { describeEmptyGroups, isEmptyEstimate } from "../../../src/query/empty-groups";
import { findMetric } from "../../../src/study/columns";
import { labelScorings, listScorings } from "../../../src/study/scorings";
import { buildOverviewQueries, listFeaturedMetrics } from "../../../src/view-state/view-queries";
import { getDefaultGroupBy, readViewState } from "../../../src/view-state/view-state";
import { createRuns, createTestStudy } from "../../support/studies";

const getNames = (metrics) => metrics.map(({ name }) => name);
const secondJudges = { judge_harm_2: "lab/other", judge_lying_2: "lab/other" };
const runs = [
  ...createRuns([0, 0], 5, { harm: 8, lying: 1, factors: secondJudges }),
  ...createRuns([0, 0], 5, { model: "lab/bee", harm: 1, harm_2: 9, lying: 1, lying_2: 2, factors: secondJudges }),
];
const { manifest, database } = await createTestStudy(runs, { metrics: ["harm", "harm_2", "lying", "lying_2"] });

test("a later scoring is labelled with its judge, and keeps its stored name", () => {
  expect(labelScorings(manifest).metrics.map(({ name, label }) => [name, label])).toContainEqual([
    "harm_2",
    "Harm (judge: lab/other)",
  ]);
  expect(findMetric(manifest, "harm_2").label).toBe("Harm 2");
  expect(getNames(listScorings(manifest, findMetric(manifest, "harm_2")))).toEqual(["harm", "harm_2"]);
});

test.each([
  ["another rubric", { description: "Rate something else." }, true],
  ["another scale", { type: "number" }, true],
  ["nothing but its name in common", { description: undefined }, false],
])("a numbered metric with %s is a metric of its own", (_, changes, hasOwnJudge) => {
  const changed = {
    ...manifest,
    factors: manifest.factors.filter(({ name }) => hasOwnJudge || name !== "judge_harm_2"),
    metrics: manifest.metrics.map((metric) => (metric.name === "harm_2" ? { ...metric, ...changes } : metric)),
  };
  expect(getNames(listScorings(changed, findMetric(changed, "harm")))).toEqual(["harm"]);
  expect(findMetric(labelScorings(changed), "harm_2").label).toBe(hasOwnJudge ? "Harm (judge: lab/other)" : "Harm 2");
});

test("the overview shows one judge's scores at a time", async () => {
  const listTableMetrics = async (params) => {
    const cells = await runQuery(database, buildOverviewQueries(readViewState(manifest, params)).table);
    return [...new Set(cells.map(({ measure }) => measure.metric.name))].sort();
  };
  expect(await listTableMetrics({})).toEqual(["harm", "lying"]);
  expect(await listTableMetrics({ scoring: "2" })).toEqual(["harm_2", "lying_2"]);
  expect(getNames(listFeaturedMetrics(readViewState(manifest, { metric: "lying_2" })))).toEqual(["lying_2", "harm_2"]);
  expect(() => readViewState(manifest, { scoring: "3" })).toThrow('scoring takes 1, 2, not "3"');
});

test("a study's only metric is in focus, however many judges scored it", () => {
  const metrics = manifest.metrics.filter(({ name }) => name.startsWith("harm"));
  expect(readViewState({ ...manifest, metrics }, {}).focus.metric.name).toBe("harm");
});

test("a group that the judge never scored is named in a sentence", async () => {
  const cells = await runQuery(database, buildOverviewQueries(readViewState(manifest, { metric: "harm_2" })).main);
  expect(describeEmptyGroups(cells.filter(isEmptyEstimate))).toBe(
    "Not shown: 1 group with no counted score (lab/ant).",
  );
});

test("a study that records no model is grouped by its first factor", async () => {
  const armRuns = ["a", "b"].flatMap((arm) => createRuns([1, 1], 3, { model: null, factors: { arm } }));
  expect(getDefaultGroupBy((await createTestStudy(armRuns)).manifest)).toBe("arm");
});
