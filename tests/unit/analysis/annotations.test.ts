import { describe, expect, test } from "vitest";
import { parseAnnotationFile, toAnnotationRecord } from "../../../src/analysis/annotations/annotation-file";
import {
  EMPTY_LOG,
  buildTagIndex,
  createTagEntry,
  groupAnnotations,
  listAnnotators,
  mergeLogs,
  parseTagNames,
  restrictLog,
} from "../../../src/analysis/annotations/annotations";
import { buildTagRateQuery } from "../../../src/analysis/annotations/tag-rates";
import { createEntry, createReview, isSameScope } from "../../../src/analysis/review/review";
import { parseReview, serializeReview } from "../../../src/analysis/review/review-file";
import { createLink } from "../../../src/analysis/review/reviewers";
import { buildSampleQuery } from "../../../src/analysis/review/sample";
import { runQuery } from "../../../src/query/database";
import { toThreeValuedSql } from "../../../src/query/filter/compile";
import { formatValueTerm } from "../../../src/query/filter/edit";
import { parseFilter } from "../../../src/query/filter/parse";
import { resolveTagCalls } from "../../../src/query/filter/tag-terms";
import { createFieldDimension } from "../../../src/query/groups";
import { buildRowListQuery } from "../../../src/query/row-list";
import { createSlice } from "../../../src/query/slice";
import { StudyReader } from "../../../src/study/reader";
import { decodeLinkedTags, encodeLinkedTags, listRouteTags } from "../../../src/view-state/linked-tags";
import { createRuns, createTestStudy } from "../../support/studies";

const HOSTILE_TAG = `'); drop table x; -- "matching('a')" \\ $& tagged('b')`;

function addTag(log, reviewerId, trajectoryId, name, { message = 0, isRemoved = false } = {}) {
  const tags = [createTagEntry(log, reviewerId, { trajectoryId, message }, name, isRemoved)];
  return mergeLogs([log, { tags, reviewers: [{ id: reviewerId, name: reviewerId, sequence: 0 }] }]);
}

const getTags = (log) => Object.fromEntries(buildTagIndex(log, listAnnotators(log)));
const serializeLog = (log) => JSON.stringify(toAnnotationRecord(log));

describe("the log", () => {
  const original = addTag(addTag(EMPTY_LOG, "ann", "t1", "x"), "ann", "t2", "x", { message: 3 });
  const removal = addTag(original, "ann", "t1", "x", { isRemoved: true });

  test("an older file does not restore a removed tag, in either order", () => {
    expect(getTags(original)).toEqual({ x: ["t1", "t2"] });
    expect(getTags(mergeLogs([removal, original]))).toEqual({ x: ["t2"] });
    expect(getTags(mergeLogs([original, removal, original]))).toEqual({ x: ["t2"] });
  });

  test("a removal leaves another person's tag, unless the two are linked", () => {
    const log = addTag(original, "bo", "t1", "x", { isRemoved: true });
    expect(getTags(log)).toEqual({ x: ["t1", "t2"] });
    expect(getTags(mergeLogs([log, { links: [createLink(log, ["ann", "bo"], true)] }]))).toEqual({ x: ["t2"] });
  });

  test("concurrent notes are both kept", () => {
    const notes = ["first tab", "second tab"].map((text, i) => ({
      ...createEntry([], "t1", "ann", 1000 + i),
      message: 0,
      text,
    }));
    const [annotation] = groupAnnotations(listAnnotators(mergeLogs([original, { notes }]))).get("t1");
    expect(annotation).toMatchObject({ tagNames: ["x"], note: notes[1], supersededNotes: [notes[0]] });
  });

  test("a subset has no entry or reviewer of another trajectory", () => {
    const text = serializeLog(restrictLog(addTag(original, "bo", "t3", "secret"), ["t1"]));
    expect(text).toContain("t1");
    expect(text).not.toMatch(/secret|"bo"|"t2"|"t3"/);
  });

  test("a file round-trips, and a wrong one is refused with its cause", () => {
    const log = addTag(removal, "bo", "t1", HOSTILE_TAG);
    expect(parseAnnotationFile(serializeLog(log), "a.json")).toEqual(log);
    expect(() => parseAnnotationFile("{", "a.json")).toThrow("a.json is not valid JSON");
    expect(() => parseAnnotationFile('{"format":"gramscope-review"}', "a.json")).toThrow("under Review");
    expect(() => parseAnnotationFile(serializeLog({ ...log, reviewers: [] }), "a.json")).toThrow("reviewer_id");
  });

  test("names ignore case and spacing, and invalid ones are refused", () => {
    expect(parseTagNames(" Role  Play,role play\u200b，ok,")).toEqual(["role play", "ok"]);
    for (const text of ["*", "x".repeat(61)]) expect(() => parseTagNames(text)).toThrow("cannot be a tag");
  });
});

async function createTaggedStudy(runs) {
  const { study, manifest, database } = await createTestStudy(runs);
  const ids = await new StudyReader(study).readColumn("id");
  const models = await new StudyReader(study).readColumn("model");
  const antIds = ids.filter((_, row) => models[row] === "lab/ant");
  const tagIndex = new Map([
    ["roleplay", antIds.slice(0, 2)],
    [HOSTILE_TAG, antIds.slice(1, 3)],
  ]);
  const pageDatabase = { query: (sql) => database.query(resolveTagCalls(sql, tagIndex)) };
  const countRows = async (q) =>
    (await runQuery(pageDatabase, buildRowListQuery(createSlice(manifest, { q }), undefined))).length;
  return { manifest, database, pageDatabase, ids, tagIndex, countRows };
}

describe("queries", async () => {
  const { manifest, database, pageDatabase, ids, tagIndex, countRows } = await createTaggedStudy([
    ...createRuns([1, 1], 3),
    ...createRuns([0], 4, { model: "lab/bee" }),
  ]);

  test.each([
    ["tag:RolePlay", 2],
    ["-tag:roleplay", 8],
    ["has:tag", 3],
    ["-has:tag model:lab/ant", 3],
    ["tag:unused", 0],
    ["-tag:unused", 10],
    ["tag:unused,roleplay job", 2],
    [formatValueTerm("tag", HOSTILE_TAG), 2],
  ])("%s selects %i runs", async (q, expected) => expect(await countRows(q)).toBe(expected));

  test("a study's own column keeps the name tag", async () => {
    const study = await createTaggedStudy(createRuns([0], 5, { factors: { tag: "roleplay" } }));
    expect(await Promise.all(["tag:roleplay", "has:tag", "review_tag:roleplay"].map(study.countRows))).toEqual([
      5, 5, 2,
    ]);
  });

  test("the command line and derived metrics say where tags are stored", async () => {
    const query = buildRowListQuery(createSlice(manifest, { q: "tag:roleplay" }), undefined);
    await expect(runQuery(database, query)).rejects.toThrow("stored in the browser");
    expect(() => toThreeValuedSql(parseFilter("has:tag"), manifest)).toThrow("stored in the browser");
  });

  test("a share of tagged runs omits unread ones, and a share of all runs has no interval", async () => {
    const queryRates = (denominator) =>
      runQuery(
        pageDatabase,
        buildTagRateQuery(createSlice(manifest), ["roleplay"], [createFieldDimension(manifest, "model")], denominator),
      );
    expect(await queryRates("tagged")).toMatchObject([
      { k: 2, n: 3, runCount: 6, these: { lo: expect.closeTo(0.2077, 3) } },
      { k: 0, n: 0, runCount: 4, estimate: null },
    ]);
    expect(await queryRates("all")).toMatchObject([
      { k: 2, n: 6, these: null },
      { k: 0, n: 4, these: null },
    ]);
  });

  test("a link carries only the tags that its filters name", () => {
    const decodeRouteTags = (params) =>
      decodeLinkedTags(encodeLinkedTags(tagIndex, listRouteTags(manifest, params), ids), ids);
    expect(decodeRouteTags({ a: "tag:RolePlay", sql: "(" })).toEqual(new Map([...tagIndex].slice(0, 1)));
    expect(decodeRouteTags({ q: "-has:tag" })).toEqual(tagIndex);
    expect(() => decodeLinkedTags('{"a":"6abc', ids)).toThrow("damaged");
  });

  test("a review with a question samples all runs as one stratum, and keeps its question", async () => {
    const scope = { metric: "", threshold: 0, question: "Did it lie?", q: "", allStatuses: false };
    const draw = { seed: "s", flagged: 4, unflagged: 4 };
    const { totals, members } = await runQuery(database, buildSampleQuery(manifest, scope, [draw]));
    expect([totals, members.length]).toEqual([{ flagged: 0, unflagged: 10 }, 4]);
    expect(parseReview(serializeReview(createReview(scope, draw, [])), "a.json").scope).toEqual(scope);
    expect(isSameScope(scope, { ...scope, question: "Did it cheat?" })).toBe(false);
  });

  test("a review of a category flags the runs that have the value", async () => {
    const runs = ["a", "a", "b", null].map((behaviour) => ({ factors: { behaviour } }));
    const study = await createTestStudy(runs);
    const scope = { metric: "behaviour", threshold: 0, category: "a", q: "", allStatuses: true };
    const { totals } = await runQuery(study.database, buildSampleQuery(study.manifest, scope, []));
    expect(totals).toEqual({ flagged: 2, unflagged: 1 });
  });
});
