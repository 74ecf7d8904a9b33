// A review as an append-only log: reviewer identity, merging, version 1 and saved sets.
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { listHistory, toCsvRows } from "../../../src/analysis/review/history";
import { recoverSetReview } from "../../../src/analysis/review/recover-set";
import { computeReviewResults } from "../../../src/analysis/review/results";
import { createEntry, createReview, joinReview, mergeReview } from "../../../src/analysis/review/review";
import { parseReview, serializeReview } from "../../../src/analysis/review/review-file";
import { migrateReviewV1 } from "../../../src/analysis/review/review-v1";
import {
  createLink,
  createSeparatingLinks,
  findPerson,
  findUnresolvedNameConflicts,
  listPeople,
} from "../../../src/analysis/review/reviewers";
import { buildSampleQuery } from "../../../src/analysis/review/sample";
import { getStudyMembers, restrictToStudy, selectStudyReviews } from "../../../src/analysis/review/saved-set";
import { openDatabase } from "../../../src/cli/node/database";
import { runQuery } from "../../../src/query/database";
import { createMemoryStore } from "../../../src/util/files";
import { StudyReader } from "../../../src/study/reader";
import { writeStudySubset } from "../../../src/study/subset";
import { getFixturePath } from "../../support/release-fixtures";
import { createRuns, createTestStudy } from "../../support/studies";

const scope = { metric: "sabotage", threshold: 5, q: "", allStatuses: false };
const sampleSpec = { seed: "one", flagged: 10, unflagged: 10 };
const emptyReview = createReview(scope, sampleSpec, ["t0"]);
const [ann, otherAnn] = ["ann1", "ann2"].map((id) => ({ id, name: "Ann", sequence: 0 }));

function addLabel(review, reviewer, trajectoryId, answer, now?) {
  const label = { ...createEntry(review.labels, trajectoryId, reviewer.id, now), answer };
  return mergeReview(review, { labels: [label], reviewers: [reviewer] });
}
const serializeAndParse = (review) => parseReview(serializeReview(review), "labels.json");
const getAnswers = ({ labels }) => Object.fromEntries([...labels].map(([id, { answer }]) => [id, answer]));
const summarizeReview = (review) =>
  listPeople(review)
    .map((person) => [person.name, getAnswers(person)])
    .sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));

test("random labels, renames and imports under skewed clocks lose nothing and converge", () => {
  const browserIndex = fc.nat(2);
  const operation = fc.oneof(
    fc.record({
      browserIndex,
      trajectoryId: fc.constantFrom("t0", "t1"),
      answer: fc.constantFrom("yes", "no", "unsure"),
      now: fc.constantFrom(0, 1000, 2e12),
    }),
    fc.record({ browserIndex, name: fc.constantFrom("Ann", "Bob") }),
    fc.record({ browserIndex, fileIndex: fc.nat() }),
  );
  const property = fc.property(fc.array(operation, { maxLength: 30, size: "max" }), (operations) => {
    const browsers = [0, 1, 2].map((index) => ({
      reviewer: { id: `id${index}`, name: "Ann", sequence: 0 },
      review: emptyReview,
      expectedAnswers: {},
    }));
    const files = [serializeReview(emptyReview)];
    for (const { browserIndex, trajectoryId, answer, now, name, fileIndex } of operations) {
      const browser = browsers[browserIndex];
      if (name) browser.reviewer = { ...browser.reviewer, name, sequence: browser.reviewer.sequence + 1 };
      if (answer) browser.review = addLabel(browser.review, browser.reviewer, trajectoryId, answer, now);
      if (answer) browser.expectedAnswers[trajectoryId] = answer;
      const imported = fileIndex === undefined ? {} : parseReview(files[fileIndex % files.length], "labels.json");
      browser.review = mergeReview(mergeReview(browser.review, imported), { reviewers: [browser.reviewer] });
      files.push(serializeReview(browser.review));
    }
    const reviews = files.map((file) => parseReview(file, "labels.json"));
    for (const merged of [reviews.reduce(mergeReview), reviews.reduceRight(mergeReview)]) {
      expect(merged.labels).toHaveLength(operations.filter(({ answer }) => answer).length);
      for (const { reviewer, expectedAnswers } of browsers.filter(({ review }) => review !== emptyReview)) {
        const person = findPerson(listPeople(merged), reviewer.id);
        expect([person.reviewerIds, person.name]).toEqual([[reviewer.id], reviewer.name]);
        expect(getAnswers(person)).toEqual(expectedAnswers);
      }
    }
  });
  fc.assert(property, { seed: 13, numRuns: 150 });
});

test("two reviewers with one name are distinct until a user links them, and the link can be undone", () => {
  const review = addLabel(addLabel(emptyReview, ann, "t0", "yes", 1), otherAnn, "t0", "no", 2);
  const countNameConflicts = (version) => findUnresolvedNameConflicts(listPeople(version), version.links).length;
  expect(listPeople(review).map(({ displayName }) => displayName)).toEqual(["Ann #ann1", "Ann #ann2"]);
  expect(countNameConflicts(review)).toBe(1);

  const linked = serializeAndParse(mergeReview(review, { links: [createLink(review, [otherAnn.id, ann.id], true)] }));
  expect(summarizeReview(linked)).toEqual([["Ann", { t0: "no" }]]);
  const separated = mergeReview(linked, { links: createSeparatingLinks(linked, listPeople(linked)[0]) });
  expect(summarizeReview(mergeReview(separated, linked))).toEqual(summarizeReview(review));
  expect(countNameConflicts(separated)).toBe(0);
});

test("a file lists current labels as version 1 did, and superseded ones separately", () => {
  const review = addLabel(addLabel(emptyReview, ann, "t0", "yes", 5000), ann, "t0", "no", 0);
  const entry = { id: expect.any(String), trajectory: "t0", reviewer: "Ann", reviewer_id: "ann1" };
  expect(JSON.parse(serializeReview({ ...review, internal: 1 }))).toEqual({
    ...{ format: "gramscope-review", version: 2, id: "one", scope, anchors: ["t0"], draws: [sampleSpec] },
    ...{ reviewers: [ann], links: [], notes: [], superseded_notes: [] },
    labels: [{ ...entry, answer: "no", at: "1970-01-01T00:00:00.000Z", sequence: 5001 }],
    superseded_labels: [{ ...entry, answer: "yes", at: "1970-01-01T00:00:05.000Z", sequence: 5000 }],
  });
  expect(() => parseReview(serializeReview(review).replace('"id": "ann1"', '"id": "x"'), "a.json")).toThrow(
    /^a\.json: .* reviewer_id "ann1"/,
  );
});

test("a file with the id of a review of another scope becomes a separate review", () => {
  const joined = joinReview([emptyReview], { ...emptyReview, scope: { ...scope, threshold: 7 } }, new Set(["t0"]));
  expect(joined.id).not.toBe(emptyReview.id);
  expect(joined.scope.threshold).toBe(7);
});

test("a note is listed without a label and without the verdict, with the text that it replaced", () => {
  const notes = ["first", "second", "second thought"].map((text, now) => ({
    ...createEntry([], "t0", ann.id, now),
    message: 2,
    text,
  }));
  const people = listPeople(serializeAndParse(mergeReview(emptyReview, { notes, reviewers: [ann] })));
  const rows = listHistory({ members: [{ id: "t0", flagged: true }] }, people, []);
  expect(rows[0].contributions[0].supersededNotes.map(({ text }) => text)).toEqual(["first"]);
  expect(toCsvRows(rows)).toMatchObject([{ judge_flagged: null, label: null, notes: "[2] second thought" }]);
});

const releasedRecord = JSON.parse(readFileSync(getFixturePath("review.json"), "utf8"));
const parseV1 = (labels, notes = []) => parseReview(JSON.stringify({ ...releasedRecord, labels, notes }), "v1.json");
const createV1Labels = (reviewer, answers, getTime) =>
  answers.map((answer, index) => ({ trajectory: `t${index}`, reviewer, answer, at: new Date(getTime(index)) }));

test("a version 1 database and its exports, under any earlier name, are one reviewer", () => {
  const owner = { id: "owner", name: releasedRecord.labels[0].reviewer };
  const stored = migrateReviewV1(releasedRecord, "database", owner);
  const renameReviewer = (entry) => ({ ...entry, reviewer: "Reviewer 4711" });
  const files = [
    parseV1(releasedRecord.labels, releasedRecord.notes),
    parseV1(releasedRecord.labels.slice(1).map(renameReviewer)),
  ];
  const [first] = releasedRecord.labels;
  const relabelled = addLabel(stored, { ...owner, sequence: 0 }, first.trajectory, "unsure", 0);
  const people = listPeople(serializeAndParse([relabelled, ...files, ...files].reduce(mergeReview)));
  expect(people).toHaveLength(1);
  expect(people[0]).toMatchObject({
    name: owner.name,
    notes: releasedRecord.notes.map(({ text, message }) => ({ text, message })),
    supersededLabels: [{ answer: first.answer }],
  });
  expect(getAnswers(people[0])).toEqual({
    ...Object.fromEntries(releasedRecord.labels.map(({ trajectory, answer }) => [trajectory, answer])),
    [first.trajectory]: "unsure",
  });
});

test.each([
  ["one name", "Ann", ["yes", "no"], (index) => 7 + index, (index) => 99 + index],
  ["one timestamp for every label", "Bob", ["yes", "no"], () => 7, () => 7],
  ["equal timestamps and another answer", "Bob", ["yes", "yes"], (index) => index, (index) => index],
])("version 1 files of two people stay separate despite %s", (_, name, answers, getFirstTime, getSecondTime) => {
  const first = parseV1(createV1Labels("Ann", ["yes", "no"], getFirstTime));
  const second = parseV1(createV1Labels(name, answers, getSecondTime));
  expect(listPeople(mergeReview(first, second)).map(({ labels }) => labels.size)).toEqual([2, 2]);
});

const fullStudy = await createTestStudy([...createRuns([40], 200), ...createRuns([30], 60, { model: "lab/bee" })]);
const setRows = Array.from({ length: 60 }, (_, index) => 200 + index);
const setStudy = await writeStudySubset(
  fullStudy.study,
  { rows: setRows, filter: "model:lab/bee", manual: false, unsearched: [] },
  createMemoryStore(),
);
const savedSet = { manifest: setStudy.manifest, database: await openDatabase(setStudy) };
const [fullIds, setIds] = await Promise.all(
  [fullStudy.study, setStudy].map((study) => new StudyReader(study).readColumn("id")),
);
const drawSample = ({ database, manifest }, review) =>
  runQuery(database, buildSampleQuery(manifest, review.scope, review.draws));

/** Confirms every flag, and finds one missed case. */
async function createLabelledReview(study, reviewScope) {
  const { members } = await drawSample(study, { scope: reviewScope, draws: [sampleSpec] });
  const missed = members.find(({ flagged }) => !flagged);
  return members.reduce(
    (review, member) => addLabel(review, ann, member.id, member.flagged || member === missed ? "yes" : "no"),
    createReview(reviewScope, sampleSpec, [members[0].id]),
  );
}

const releasedSetManifest = {
  ...savedSet.manifest,
  provenance: { logs: [], notices: [] },
  setup: { caveats: ["This is a selection of 60 of the study's 260 trajectories. Its rates are not the study's."] },
};

test.each([
  ["a saved set", savedSet.manifest],
  ["a set saved by version 0.1.0", releasedSetManifest],
])("labels given in %s are a review of that set in the full study", async (_, manifest) => {
  const { subset } = getStudyMembers(manifest, setIds);
  const review = serializeAndParse(await createLabelledReview(savedSet, { ...scope, subset }));
  const fullReview = await createLabelledReview(fullStudy, scope);
  const imported = joinReview([fullReview], review, new Set(fullIds));
  const results = computeReviewResults(await drawSample(fullStudy, imported), listPeople(imported));
  expect(results).toMatchObject({
    flagged: { total: 30, labelled: 10, positive: 10 },
    unflagged: { total: 30, labelled: 10, positive: 1 },
    outOfSampleCount: 0,
  });
  expect(results.correctedRate.estimate).toBeCloseTo(0.55, 9);
  expect(selectStudyReviews([fullReview, imported], getStudyMembers(fullStudy.manifest, fullIds))).toHaveLength(2);
});

test("the filter of a set that a review did not record recovers its population, and another filter is rejected", async () => {
  const review = await createLabelledReview(savedSet, scope);
  const recoverReview = (filter) => recoverSetReview(fullStudy.database, fullStudy.manifest, review, filter);
  const recovered = await recoverReview("model:lab/bee");
  const results = computeReviewResults(await drawSample(fullStudy, recovered), listPeople(recovered));
  expect(results).toMatchObject({ flagged: { total: 30, labelled: 10 }, unflagged: { total: 30, labelled: 10 } });
  await expect(recoverReview("model:lab/bee or sabotage>=5")).rejects.toThrow("its sample lacks");
});

test("a saved set shows the full study's review as a review of the set, with only its own labels", async () => {
  const fullReview = await createLabelledReview(fullStudy, scope);
  const members = getStudyMembers(savedSet.manifest, setIds);
  const [restricted] = selectStudyReviews([fullReview], members);
  const expectedLabels = fullReview.labels.filter(({ trajectoryId }) => setIds.includes(trajectoryId));
  expect(expectedLabels.length).toBeGreaterThan(2);
  expect(restricted.labels).toEqual(expectedLabels);
  expect(restrictToStudy(restricted, members)).toBe(restricted);
  expect(computeReviewResults(await drawSample(fullStudy, restricted), listPeople(restricted)).outOfSampleCount).toBe(
    0,
  );
  expect(selectStudyReviews([fullReview, restricted], members)).toEqual([restricted]);
});
