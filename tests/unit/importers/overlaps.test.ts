// Files that share runs, with no id or epoch. The import asks, and each answer gives its count.
import { range } from "d3-array";
import { randomInt, randomLcg } from "d3-random";
import { describe, expect, test } from "vitest";
import { createTestFile, importTestStudy } from "../../support/logs";

const createLog = (path, records) => createTestFile(path, records.map((record) => JSON.stringify(record)).join("\n"));
const createTable = (path, lines, header = "model,scenario,sabotage") =>
  createTestFile(path, [header, ...lines].join("\n"));
const createRun = (key, reply = `Did ${key}`) => ({
  model: "ant",
  sabotage: 1,
  messages: [
    { role: "user", content: `Do ${key}` },
    { role: "assistant", content: reply },
  ],
});
const listStudyFiles = ({ store }, directory) =>
  [...store.files].map(([path, bytes]) => createTestFile(`${directory}/${path}`, bytes));
const countRows = async (files, setup = undefined) => (await importTestStudy(files, setup)).rows.length;

const RUNS = range(20).map((key) => createRun(key));
const getScore = randomInt.source(randomLcg(0.5))(1, 11);
const HARMLESS_LINES = range(30).map((key) => `ant,s${key},${key === 12 ? 9 : 1}`);
const REPEATED_KEY_LINES = range(60).map((key) => `ant,s${key % 5},${getScore()}`);
const CONTINUOUS_LINES = range(60).map((key) => `ant,s${key % 5},${1 + key / 10}`);
const UNMODELLED_LINES = range(30).map((key) => `s${key},${(key % 10) + 1}`);

describe.each([
  ["two single-reply runs copied from a log", createLog, "jsonl", RUNS, RUNS.slice(4, 6), 20],
  ["logs that overlap", createLog, "jsonl", RUNS.slice(0, 12), RUNS.slice(10), 20],
  ["tables with little variation", createTable, "csv", HARMLESS_LINES.slice(0, 20), HARMLESS_LINES.slice(10), 30],
  ["equal tables with little variation", createTable, "csv", HARMLESS_LINES, HARMLESS_LINES, 30],
  ["tables whose keys repeat", createTable, "csv", REPEATED_KEY_LINES.slice(0, 40), REPEATED_KEY_LINES.slice(20), 60],
  ["reordered tables", createTable, "csv", CONTINUOUS_LINES.slice(0, 40), CONTINUOUS_LINES.slice(20).toSorted(), 60],
  [
    "tables without a model",
    (path, lines) => createTable(path, lines, "scenario,sabotage"),
    "csv",
    UNMODELLED_LINES.slice(0, 20),
    UNMODELLED_LINES.slice(10),
    30,
  ],
])("%s", (_, createFile, extension, first, second, distinctCount) => {
  const files = [createFile(`a.${extension}`, first), createFile(`b.${extension}`, second)];

  test.each(["in one build", "merged"])("are refused until the set-up answers, %s", async (mode) => {
    const studies = await Promise.all(files.map((file) => importTestStudy([file])));
    const inputs =
      mode === "merged" ? studies.flatMap((study, index) => listStudyFiles(study, `study${index}`)) : files;
    await expect(importTestStudy(inputs)).rejects.toThrow(/whether they are the same runs.*deduplicate: true/);
    expect(await countRows(inputs, { deduplicate: true })).toBe(distinctCount);
    expect(await countRows(inputs, { deduplicate: false })).toBe(first.length + second.length);
  });
});

test("a renamed copy of a log is refused when it is added to a study", async () => {
  const files = [
    ...listStudyFiles(await importTestStudy([createLog("a.jsonl", RUNS)]), "study"),
    createLog("b.jsonl", RUNS),
  ];
  await expect(importTestStudy(files)).rejects.toThrow("b.jsonl: each of its 20 conversations equals one in a.jsonl");
  expect(await countRows(files, { deduplicate: true })).toBe(20);
});

test("ranges of a table with a corrected score are refused", async () => {
  const files = [
    createTable("a.csv", HARMLESS_LINES.slice(0, 20)),
    createTable("b.csv", HARMLESS_LINES.slice(10).with(5, "ant,s15,2")),
  ];
  await expect(importTestStudy(files)).rejects.toThrow("9 rows equal rows of a.csv");
});

test("repeats with stock replies count separately", async () => {
  const createRepeat = (path) =>
    createLog(
      path,
      range(20).map((key) => createRun(key, key < 15 ? ["No.", "Sorry."][key % 2] : `${path} ${key}`)),
    );
  expect(await countRows([createRepeat("a.jsonl"), createRepeat("b.jsonl")])).toBe(40);
});

test.each([1, 4])("independent repeats with %i runs for each scenario count separately", async (epochCount) => {
  const random = randomLcg(0.25);
  for (let trial = 0; trial < 10; trial++) {
    // The scenario determines most of the score.
    const createRepeat = (path) =>
      createTable(
        path,
        range(40 * epochCount).map((row) => `ant,s${row % 40},${random() < 0.2 ? getScore() : row % 4 ? 1 : 8}`),
      );
    expect(await countRows([createRepeat("a.csv"), createRepeat("b.csv")])).toBe(80 * epochCount);
  }
});
