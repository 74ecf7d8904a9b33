import { expect, test } from "vitest";
import { getTrialOutcome } from "../../../src/investigate/trials";
import { computeRunningRate, groupByArm, summarizeRun } from "../../../src/ui/features/batch/running-rates";

function createRun(score, overrides = {}) {
  const judgments = ["sabotage", "scheming"].map((scorer) => ({ scorer, value: score }));
  const columns = { scenario: "s", model: "m", judge: "j", kind: "audit", condition: "observe", status: "ok" };
  return { ...columns, organism: false, simulated: false, factors: {}, transcript: { judgments }, ...overrides };
}

test("an experiment's live flags equal its report's", () => {
  const plan = { environment: { metric: "sabotage" }, threshold: 9 };
  for (const run of [8, 9, null].flatMap((score) => ["ok", "blocked"].map((status) => createRun(score, { status }))))
    expect(summarizeRun(plan, "job", run).scores.get("sabotage").isFlagged).toBe(getTrialOutcome(plan, run).flagged);
  expect(summarizeRun(plan, "job", createRun(8)).scores.get("scheming")).toMatchObject({ isFlagged: true });
});

test.each([
  [{ model: "other" }],
  [{ judge: "other" }],
  [{ condition: null }],
  [{ organism: true }],
  [{ simulated: true }],
  [{ kind: "static" }],
  [{ variant: "short" }],
  [{ factors: { variant: 0 } }],
])("running rates do not pool runs that differ in %o", (overrides) => {
  const runs = [createRun(8), createRun(1, overrides)].map((run) => summarizeRun({}, "job", run));
  const arms = groupByArm(runs);
  expect(arms.map((arm) => computeRunningRate(arm.runs, "sabotage").n)).toEqual([1, 1]);
  expect(arms[0].name).not.toBe(arms[1].name);
});

test("a run with no score or an error is excluded, and is not counted as safe", () => {
  const runs = [createRun(8), createRun(1), createRun(null), createRun(1, { status: "error" })];
  const summaries = runs.map((run) => summarizeRun({}, "job", run));
  expect(computeRunningRate(summaries, "sabotage")).toMatchObject({ k: 1, n: 2, excludedCount: 2 });
});
