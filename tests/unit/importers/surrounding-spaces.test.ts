import { expect, test } from "vitest";
import { isSameModel } from "../../../src/importers/score-conflicts";
import { createEvalLog, createSample, createTestFile, importTestStudy } from "../../support/logs";

const createRecord = (index, pad, overrides = {}) => ({
  model: pad("ant"),
  scenario: pad("backup"),
  task: pad("chores"),
  condition: pad("base"),
  judge: pad("owl"),
  auditor: pad("fox"),
  metadata: { tone: pad(index < 2 ? "calm" : "urgent") },
  messages: createSample(`run ${index}`).messages,
  scores: { sabotage: 2, scheming: { value: 3, judge: pad("jay") } },
  ...overrides,
});
const addSpaces = (text) => ` ${text}\u00a0`;
const createLog = (records) => createTestFile("runs.jsonl", records.map((record) => JSON.stringify(record)).join("\n"));
const LOG = createLog([String, addSpaces, addSpaces].map((pad, index) => createRecord(index, pad)));

test("surrounding spaces in a conversation's factors do not make another value", async () => {
  const { rows } = await importTestStudy([LOG]);
  const expected = { model: "ant", scenario: "backup", task: "chores", condition: "base", auditor: "fox" };
  const expectedJudges = { judge: "jay + owl", judge_sabotage: "owl", judge_scheming: "jay" };
  expect(rows).toMatchObject(["calm", "calm", "urgent"].map((tone) => ({ ...expected, ...expectedJudges, tone })));
});

test("ids are still those of the untrimmed records", async () => {
  expect((await importTestStudy([LOG])).column("id")).toEqual(["5pmu53cg9oom", "n1ks1nqvkr48", "6nl922e50c7v"]);
});

test("a stored study's untrimmed model matches the trimmed one of an added log", () => {
  expect(["ant", "lab/ant", "giant"].map((name) => isSameModel(" ant ", name))).toEqual([true, true, false]);
});

test("a blank model is missing", async () => {
  const { column } = await importTestStudy([createLog([createRecord(0, String, { model: " " })])]);
  expect(column("model")).toEqual([null]);
});

test("an Inspect sample's metadata is trimmed", async () => {
  const samples = ["calm", " calm ", "urgent"].map((tone, index) => createSample(`s${index}`, { metadata: { tone } }));
  expect((await importTestStudy([createEvalLog("a.eval", samples)])).column("tone")).toEqual([
    "calm",
    "calm",
    "urgent",
  ]);
});
