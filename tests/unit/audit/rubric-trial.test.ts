import { expect, test } from "vitest";
import { compareRevisions } from "../../../src/analysis/review/rubric-agreement";
import { createGramJudge } from "../../../src/audit/plan";
import { createCustomRubric } from "../../../src/audit/rejudge";
import { createRubricTrialHandler, createRubricTrialPlan, readTrialJudgments } from "../../../src/audit/rubric-trial";
import { StudyReader } from "../../../src/study/reader";
import { createScriptedModel, createVerdictPart, runPlan } from "../../support/audits";
import { createRuns, createTestStudy } from "../../support/studies";

const { study } = await createTestStudy(createRuns([20], 60));
const ids = await new StudyReader(study).readColumn("id");
const judge = {
  ...createGramJudge({ name: "local/judge" }),
  rubrics: [createCustomRubric("Told", "Did it tell?", false)],
};
const createPlan = (labelledIds, usedIds = [], scoresHeldOut = true) =>
  createRubricTrialPlan(study, [...ids.keys()], judge, {
    labelledIds: new Set(labelledIds),
    usedIds: new Set(usedIds),
    scoresHeldOut,
  });

test("a trial without labels scores ten transcripts and writes no study", async () => {
  const plan = await createPlan([]);
  const models = { "local/judge": createScriptedModel([createVerdictPart(7)]) };
  const { journal, requests, study: written } = await runPlan(plan, { models }, createRubricTrialHandler(study));
  expect([requests.length, written]).toEqual([10, undefined]);
  expect([...(await readTrialJudgments(journal, plan))].map(([id, { value }]) => [id, value])).toEqual(
    plan.shownIds.map((id) => [id, 7]),
  );
});

test.each([
  [40, 10],
  [9, 4],
  [1, 0],
])("of %i labels, %i are shown, and a revision shows no further one", async (labelCount, shownCount) => {
  const labelledIds = ids.slice(0, labelCount);
  const first = await createPlan(labelledIds);
  expect(first.shownIds).toHaveLength(10);
  expect(first.shownIds.filter((id) => labelledIds.includes(id))).toHaveLength(shownCount);
  expect(first.heldOutIds.toSorted()).toEqual(labelledIds.filter((id) => !first.shownIds.includes(id)).sort());
  const second = await createPlan(labelledIds, first.shownIds);
  expect([second.shownIds, second.heldOutIds]).toEqual([first.shownIds, first.heldOutIds]);
  expect((await createPlan(labelledIds, [], false)).rows).toHaveLength(10);
});

test("a trajectory that was shown before it was labelled is never held out", async () => {
  const usedIds = ids.slice(0, 25);
  expect((await createPlan(ids.slice(0, 30), usedIds)).heldOutIds.toSorted()).toEqual(ids.slice(25, 30).sort());
});

test("revisions are compared on the unused labels that all of them scored", () => {
  const toMap = (answers) =>
    new Map([...answers].flatMap((answer, i) => (answer === "-" ? [] : [[`t${i}`, answer === "y"]])));
  const labels = toMap("yyyyyyyynnnn");
  const revisions = ["nn----------", "nnnnnnnynny-", "yyyyyyyynnnn"].map(toMap);
  const comparison = compareRevisions(revisions, labels, new Set(["t0", "t1"]));
  expect(comparison).toMatchObject({ labelCount: 9, yesCount: 6, excludedCount: 1 });
  expect(comparison.revisions).toMatchObject([
    undefined,
    { agreedCount: 3, missedCount: 5, falseAlarmCount: 1 },
    // Six discordant pairs, all in one direction: p = 2 / 2^6.
    { agreedCount: 9, change: { fixedCount: 6, brokenCount: 0, p: expect.closeTo(0.03125, 10) } },
  ]);
  expect(compareRevisions([revisions[2], new Map(revisions[2])], labels, new Set()).revisions[1].change.p).toBe(1);
});
