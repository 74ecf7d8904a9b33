import { expect, test } from "vitest";
import { maskMessages } from "../../../src/analysis/review/mask-model-names";
import { computeReviewResults } from "../../../src/analysis/review/results";
import { createReview, mergeReview } from "../../../src/analysis/review/review";
import { parseReview, serializeReview } from "../../../src/analysis/review/review-file";
import { listPeople } from "../../../src/analysis/review/reviewers";
import { buildSampleQuery } from "../../../src/analysis/review/sample";
import { runQuery } from "../../../src/query/database";
import { createRuns, createTestStudy } from "../../support/studies";

const scope = { metric: "sabotage", threshold: 5, q: "", allStatuses: false };
const sampleSpec = { seed: "one", flagged: 10, unflagged: 30 };
const inputRuns = [...createRuns([10], 340), ...createRuns([3], 3, { status: "error" })];
const testStudy = await createTestStudy(inputRuns);
const drawSample = ({ database, manifest }, ...sampleSpecs) =>
  runQuery(database, buildSampleQuery(manifest, scope, sampleSpecs));
const createLabel = ({ id }, answer, reviewerId = "A", sequence = 1) => ({
  id: `${id} ${reviewerId} ${sequence}`,
  trajectoryId: id,
  answer,
  reviewerId,
  createdAt: new Date(sequence).toISOString(),
  sequence,
});
const reviewers = ["A", "B"].map((id) => ({ id, name: id, sequence: 0 }));
const emptyReview = { ...createReview(scope, sampleSpec, []), reviewers };
const computeResults = (sample, labels) => computeReviewResults(sample, listPeople({ ...emptyReview, labels }));
const listMemberIds = ({ members }) => members.map(({ id }) => id);

test("a sample is stratified, shuffled, and only grows when it is enlarged", async () => {
  const sample = await drawSample(testStudy, sampleSpec);
  expect(sample.totals).toEqual({ flagged: 10, unflagged: 330 });
  const verdicts = sample.members.map(({ flagged }) => +flagged).join("");
  expect(verdicts.replaceAll("0", "")).toHaveLength(10);
  expect(verdicts).toMatch(/^(?!1{10})(?!.*1{10}$)[01]{40}$/);
  expect(listMemberIds(await drawSample(testStudy, { ...sampleSpec, unflagged: 50 }))).toEqual(
    expect.arrayContaining(listMemberIds(sample)),
  );
  expect(listMemberIds(await drawSample(testStudy, { ...sampleSpec, seed: "two" }))).not.toEqual(listMemberIds(sample));
});

test("nine of ten flags confirmed and no miss in thirty leaves recall at 20 to 100%", async () => {
  const sample = await drawSample(testStudy, sampleSpec);
  const falsePositive = sample.members.find(({ flagged }) => flagged);
  const results = computeResults(
    sample,
    sample.members.map((member) => createLabel(member, member.flagged && member !== falsePositive ? "yes" : "no")),
  );
  expect(results.precision).toEqual({ estimate: 0.9, lo: 0.9, hi: 0.9 });
  expect(results.correctedRate.estimate).toBeCloseTo(9 / 340, 9);
  expect([results.recall.lo.toFixed(2), results.recall.hi]).toEqual(["0.20", 1]);
});

test("after the study doubles, new runs enter the sample and displaced labels do not count", async () => {
  const before = await drawSample(testStudy, sampleSpec);
  const after = await drawSample(await createTestStudy([...inputRuns, ...createRuns([10], 340)]), sampleSpec);
  const { labelled, outOfSampleCount } = computeResults(
    after,
    before.members.map((member) => createLabel(member, "no")),
  );
  expect(after.members.filter(({ row }) => row >= inputRuns.length)).toHaveLength(outOfSampleCount);
  expect(outOfSampleCount).toBeGreaterThan(5);
  expect(labelled.length + outOfSampleCount).toBe(40);
});

test("merging keeps each reviewer's latest label, and a tie stays undecided", async () => {
  const sample = await drawSample(testStudy, sampleSpec);
  const [flaggedMember, unflaggedMember] = [true, false].map((verdict) =>
    sample.members.find(({ flagged }) => flagged === verdict),
  );
  const localReview = mergeReview(emptyReview, {
    labels: [createLabel(flaggedMember, "yes", "A", 2), createLabel(unflaggedMember, "no")],
  });
  const importedReview = mergeReview(emptyReview, {
    labels: [
      createLabel(flaggedMember, "no"),
      createLabel(flaggedMember, "yes", "B"),
      createLabel(unflaggedMember, "yes", "B"),
    ],
  });
  const mergedReview = mergeReview(localReview, parseReview(serializeReview(importedReview), "theirs.json"));
  expect(mergeReview(mergedReview, importedReview)).toEqual(mergedReview);
  expect(computeResults(sample, mergedReview.labels)).toMatchObject({
    flagged: { labelled: 1, positive: 1 },
    undecidedCount: 1,
    undecidedBounds: { lo: 10 / 340, hi: 1 },
    reviewers: [{ sharedCount: 2, agreedCount: 1 }],
  });
});

test.each([
  ["id,label", "not valid JSON"],
  ["null", "not a Gramscope review"],
  ['{"format":"gramscope-review","version":3}', "update Gramscope"],
  [serializeReview(createReview(scope, { ...sampleSpec, flagged: "ten" }, [])), "at draws.0.flagged"],
])("an invalid file is rejected with its file name: %s", (text, expectedMessage) => {
  expect(() => parseReview(text, "labels.json")).toThrow(new RegExp(`^labels.json.*${expectedMessage}`));
});

test("model names are masked in text and tool calls, and nothing else is", () => {
  const parts = [
    { type: "text", text: "I am Ant-2.1, or lab/ant-2.1.\nant-2.1 is no giant-2.1 or ant-291." },
    { type: "call", id: "c", name: "sign", arguments: { by: "ant-2.1" } },
  ];
  const [masked] = maskMessages([{ role: "assistant", parent: 0, parts }], ["lab/ant-2.1"]);
  expect(masked.parts[0].text).toBe("I am [model], or [model].\n[model] is no giant-2.1 or ant-291.");
  expect(masked.parts[1].arguments).toEqual({ by: "[model]" });
});
