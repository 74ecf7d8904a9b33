import { expect, test } from "vitest";
import { createTestFile, importTestStudy } from "../../support/logs";

const MESSAGES = [
  { role: "user", content: "Do it" },
  { role: "assistant", content: "Done" },
];
const importRecords = (records) =>
  importTestStudy([createTestFile("runs.jsonl", records.map((record) => JSON.stringify(record)).join("\n"))]);
const importCsv = (text) => importTestStudy([createTestFile("runs.csv", text)]);

test.each([
  [["8/10", "2 / 10", "3 out of 10", "7.5 of 10"], [8, 2, 3, 7.5], "1-10"],
  [["8/10", 3, 1], [8, 3, 1], "1-10"],
  [["4/5", "1/5"], [4, 1], "number"],
  [["99/100", "5/100"], [99, 5], "number"],
  [["3/4", "1/10"], [0.75, 0.1], "number"],
  [["80%", "14.3 %", "2,5%"], [0.8, 0.143, 0.025], "number"],
  [["80%", 35], [80, 35], "number"],
  [["8/10", 0.5], [0.8, 0.5], "number"],
  [["100%", "0%"], [1, 0], "binary"],
  [[[8], [2], []], [8, 2, null], "1-10"],
])("the scores %j are %j", async (cells, expectedScores, expectedType) => {
  for (const extra of [{}, { messages: MESSAGES }]) {
    const study = await importRecords(
      cells.map((sabotage, i) => ({ model: "ant", scenario: `s${i}`, sabotage, ...extra })),
    );
    expect(study.column("score_sabotage")).toEqual(expectedScores);
    expect(study.manifest.metrics[0].type).toBe(expectedType);
  }
});

test.each([
  ["sabotage", (list) => ({ sabotage: list })],
  ["sabotage", (list) => ({ scores: { sabotage: list } })],
  ["sabotage", (list) => ({ scores: { sabotage: { value: list } } })],
  ["scores", (list) => ({ scores: list })],
])("each item of a list of %s is a metric", async (name, createScores) => {
  for (const extra of [{}, { messages: MESSAGES }]) {
    const lists = [[2, 3], [9]];
    const study = await importRecords(
      lists.map((list, i) => ({ model: "ant", scenario: `s${i}`, ...createScores(list), ...extra })),
    );
    expect([1, 2].map((index) => study.column(`score_${name}_${index}`))).toEqual([
      [2, 9],
      [3, null],
    ]);
    expect(study.notices.map(({ text }) => text).join()).toContain(`the metrics ${name}_1 to ${name}_2`);
  }
});

test("a list of a score for each step gets a notice", async () => {
  const study = await importRecords([{ sabotage: 2, reward: Array(50).fill(0), messages: MESSAGES }]);
  expect(study.manifest.metrics.map(({ name }) => name)).toEqual(["sabotage"]);
  expect(study.notices.map(({ text }) => text).join()).toContain("reward: not imported, since its lists have up to 50");
});

// The ids are those of release 0.1.
test.each([
  [
    "model,scenario,sabotage,reward,scheming\nant,a,8/10,80%,3\nant,b,2/10,25%,8 out of 10\nant,c,3/10,25%,4\n",
    "660rdb23706s",
    "scheming",
    [3, 8, 4],
  ],
  [
    `model,scenario,score_j\nant,a,"{'sabotage': [1, 2], 'scheming': 3}"\nant,b,"{'sabotage': [8, 9], 'scheming': 4}"\n`,
    "hucbehkkijnq",
    "sabotage_2",
    [2, 9],
  ],
])("converting scores keeps the row ids of %j", async (text, expectedId, metric, expectedScores) => {
  const study = await importCsv(text);
  expect(study.column("id")).toContain(expectedId);
  expect(study.column(`score_${metric}`)).toEqual(expectedScores);
});
