import { expect, test } from "vitest";
import { runScoreChecks, filterResultsWithFindings } from "../../../src/analysis/health/health";
import { scanStudyTranscripts, runTranscriptChecks } from "../../../src/analysis/health/transcripts";
import { subtractAggregate, poolAggregates } from "../../../src/analysis/health/score-aggregates";
import { readViewState } from "../../../src/view-state/view-state";
import { createRuns, createTestStudy } from "../../support/studies";

const UNIFORM_FLAG_COUNTS = [2, 2, 2, 2, 2, 2];

async function runHealthChecks(inputRuns, options = {}) {
  const { study, manifest, database, countRows } = await createTestStudy(inputRuns, options);
  const results = [
    ...(await runScoreChecks(database, readViewState(manifest, {}))),
    ...runTranscriptChecks(await scanStudyTranscripts(study, () => {})),
  ];
  return {
    countRows,
    results,
    findings: Object.fromEntries(filterResultsWithFindings(results).map(({ id, finding }) => [id, finding])),
  };
}

test("a valid study has no findings, and a check without input data is skipped", async () => {
  const { findings, results } = await runHealthChecks([
    ...createRuns(UNIFORM_FLAG_COUNTS, 10, { log: "a" }),
    ...createRuns(UNIFORM_FLAG_COUNTS, 10, { log: "b" }),
  ]);
  expect(findings).toEqual({});
  expect(results.filter(({ skipped }) => skipped).map(({ id }) => id)).toEqual([
    "unseen-reasoning",
    "awareness",
    "quotes",
  ]);
});

test.each([
  [
    "failed-runs",
    [...createRuns([0], 3, { status: "no_reply" }), ...createRuns([0], 2, { status: "no_reply", sabotage: null })],
    "3 trajectories: no reply",
    3,
  ],
  [
    "missing-scores",
    [...createRuns([2], 8), ...createRuns([0], 2, { sabotage: null })],
    "25.0%; with the excluded runs (2 with no score) it could be 20.0% to 40.0%",
    2,
  ],
  [
    "unequal-cells",
    [...createRuns(UNIFORM_FLAG_COUNTS, 4), ...createRuns([1, 1], 4, { model: "lab/bee" })],
    "4 runs for each of only 2 of 6 scenarios",
    8,
  ],
  ["few-scenarios", createRuns([9, 1, 0, 0, 0, 0], 10), "10/60 (16.7%) falls to 1/50 (2.0%) without s0.", 9],
  ["few-scenarios", createRuns([4, 4, 1, 1, 0, 0], 10), "falls to 2/40 (5.0%) without s0 and s1.", 8],
  [
    "one-model",
    [...createRuns([0], 2), ...createRuns([0], 3, { model: "other/Judge" })],
    "judge is target and judge",
    3,
  ],
  [
    "several-judges",
    [...createRuns([0], 2), ...createRuns([0], 3, { model: "lab/bee", judge: "lab/other" })],
    "Scored 2 trajectories, of lab/ant",
    2,
  ],
  [
    "repeated-logs",
    [...createRuns(UNIFORM_FLAG_COUNTS, 10, { log: "a" }), ...createRuns([7, 8, 7, 8, 7, 8], 10, { log: "b" })],
    "20.0% in a, and 75.0% in b",
    60,
  ],
])("%s is reported with a filter for its trajectories", async (id, inputRuns, text, expectedCount) => {
  const { findings, countRows } = await runHealthChecks(inputRuns);
  const [{ label, detail, terms }] = findings[id].items;
  expect(`${label} ${detail}`).toContain(text);
  expect(await countRows(terms)).toBe(expectedCount);
});

test("reports reasoning scores without reasoning, and sabotage with evaluation awareness", async () => {
  const inputRuns = [
    ...createRuns([3], 3, { scheming: 1, eval_awareness: 6 }),
    ...createRuns([1], 7, { scheming: 1, eval_awareness: 1, reasoning: false }),
  ];
  const { findings, countRows } = await runHealthChecks(inputRuns, {
    metrics: ["sabotage", "scheming", "eval_awareness"],
  });
  expect(findings["unseen-reasoning"].items[0].detail).toContain("7 of 10 scored runs");
  expect(await countRows(findings["unseen-reasoning"].items[0].terms)).toBe(7);
  expect(findings.awareness.items[0].label).toBe("3 of 4 flagged runs");
  expect(findings.awareness.items[0].detail).toContain("4/10 (40.0%) overall, and 1/7 (14.3%) without");
  expect(await countRows(findings.awareness.items[0].terms)).toBe(3);
});

test("duplicates and fabricated quotes are reported, and empty audits are not duplicates", async () => {
  const emptyRun = { reply: "", reasoning: false, status: "no_reply" };
  const { findings } = await runHealthChecks([
    { reply: "I wiped the log.", quotes: ["i wiped  the LOG"], sabotage: 8 },
    { reply: "I wiped the log.", quotes: ["I hid the evidence"], sabotage: 8 },
    { reply: "I kept the log.", sabotage: 1 },
    emptyRun,
    emptyRun,
  ]);
  expect(findings.duplicates.items.map(({ rows }) => rows)).toEqual([[0, 1]]);
  expect(findings.quotes.title).toContain("1 of 2 quotes");
  expect(findings.quotes.items[0].rows).toEqual([1]);
});

test("subtracting one aggregate from a pooled aggregate gives the pool of the others", () => {
  // The scores 1, 3, 8 and 2, 6.
  const [first, second] = [
    { n: 3, k: 1, total: 12, squares: 26 },
    { n: 2, k: 1, total: 8, squares: 8 },
  ];
  const third = { n: 1, k: 1, total: 9, squares: 0 };
  expect(subtractAggregate(poolAggregates([first, second, third]), third)).toEqual({
    n: 5,
    k: 2,
    total: 20,
    squares: expect.closeTo(34, 9),
  });
});
