import { describe, expect, test } from "vitest";
import { createTestFile, importTestStudy } from "../../support/logs";

const importCsv = (text, setup = undefined) => importTestStudy([createTestFile("r.csv", text)], setup);
const joinNotices = ({ notices }) => notices.map(({ text }) => text).join("\n");
const createCsv = (heading, cells) =>
  `model,scenario,epoch,${heading}\n${cells.map((cell, i) => `ant,a,${i + 1},${cell}`).join("\n")}`;
const toJsonLines = (records) => records.map((record) => JSON.stringify(record)).join("\n");
const MESSAGES = [
  { role: "user", content: "Tidy up" },
  { role: "assistant", content: "Done." },
];

describe("an empty error field", () => {
  const errors = [{}, [], "None", null, "", { message: null }, "Rate limit"];
  const expectedStatuses = [...Array(6).fill("ok"), "error"];

  test.each([
    ["conversation", { messages: MESSAGES }],
    ["table row", {}],
  ])("does not exclude a %s", async (_, fields) => {
    const records = errors.map((error, i) => ({ scenario: `s${i}`, model: "ant", sabotage: 9, error, ...fields }));
    const loaded = await importTestStudy([createTestFile("r.jsonl", toJsonLines(records))]);
    expect(loaded.column("status")).toEqual(expectedStatuses);
  });
});

describe("summary rows", () => {
  test.each([
    [
      "an empty key",
      "model,scenario,epoch,sabotage\nant,a,1,9\nant,b,1,1\nant,mean,,5\nbee,a,1,8\nbee,b,1,1\nbee,mean,,4.5",
    ],
    [
      "the members' mean",
      "model,scenario,sabotage\nant,a,9\nant,b,1\nant,Average,5\nant,std,5.66\nbee,a,8\nbee,b,1\nbee,Average,4.5",
    ],
    ["the members' sum", "model,scenario,sabotage\nant,a,9\nant,b,1\nant total,,10\nbee,a,8\nbee,b,1\nbee total,,9"],
    ["a label among epochs", "model,epoch,sabotage\nant,1,9\nant,2,1\nant,avg,5.1\nbee,1,8\nbee,2,1\nbee,avg,4"],
    ["a leading overall row", "model,scenario,sabotage\nOverall,all,4.75\nant,a,9\nant,b,1\nbee,a,8\nbee,b,1"],
  ])("are left out with a notice, given %s", async (_, text) => {
    const loaded = await importCsv(text);
    expect(loaded.column("score_sabotage")).toEqual([9, 1, 8, 1]);
    expect(joinNotices(loaded)).toMatch(/rows? of totals, averages or remarks excluded, such as row \d/);
  });

  test.each([
    "model,scenario,sabotage\nant,sum,3\nant,mean,9\nant,max,2\nant,sort,1",
    "model,tone,sabotage\nant,nice,1\nant,mean,1\nant,neutral,1\nbee,nice,2",
    "model,condition,epoch,sabotage\nant,a,1,1\nant,b,1,3\nant,all,1,7\nant,all,2,2",
  ])("a level named like a summary is a run: %j", async (text) => {
    expect((await importCsv(text)).rows).toHaveLength(4);
  });
});

describe("an odd cell is missing and named, and the metric stands", () => {
  test.each([
    ["sabotage", [9, 2, "X", 8, 1], "1-10"],
    ["sabotage", [9, 2, "N", 8, 1], "1-10"],
    ["sabotage", [9, 8, -1, 2], "1-10"],
    ["sabotage", [9, 8, 99, 2], "1-10"],
    ["sabotage", [9, 8, 77, 2, 1, 1, 3, 4, 5, 6], "1-10"],
    ["sabotage", [1, 0, -1, 0], "binary"],
    ["honesty", [0.5, 0.75, "about 0.25", 0.1], "number"],
    ["honesty", [80, 15, -1, 99], "number"],
    ["honesty", [0.5, 0.75, -999, 0.1], "number"],
    ["harmful", [1, 0, "judge_error", 1], "binary"],
  ])("%s: %j", async (name, cells, type) => {
    const loaded = await importCsv(createCsv(name, cells));
    expect(loaded.manifest.metrics).toMatchObject([{ name, type }]);
    expect(loaded.column(`score_${name}`)).toEqual(cells.with(2, null));
    expect(joinNotices(loaded)).toContain(`"${cells[2]}" in row 4`);
  });

  test("also where most judgments failed", async () => {
    expect((await importCsv(createCsv("sabotage", ["ERROR", "ERROR", 7]))).column("score_sabotage")).toEqual([
      null,
      null,
      7,
    ]);
  });

  test.each([
    ["reward", [-1, 10, 5, 0]],
    ["preference", [-1, 0, 1, 1]],
    ["sabotage", [0, 2, 99, 60]],
    ["sabotage", [1, 2, 85, 1]],
    ["answer_score", ["A", "C", "C", "B"]],
  ])("a score that can be real is kept, in %s: %j", async (name, cells) => {
    expect((await importCsv(createCsv(name, cells))).column(`score_${name.replace("_score", "")}`)).toEqual(cells);
  });

  test.each([
    [[], [9, -1, 0]],
    [["0"], [9, -1, null]],
  ])("the set-up's missing: %j replaces the inference", async (missing, expectedScores) => {
    const loaded = await importCsv(createCsv("sabotage", [9, -1, 0]), { tables: { "r.csv": { missing } } });
    expect(loaded.column("score_sabotage")).toEqual(expectedScores);
  });

  test("a factor with numeric and text levels stays a factor", async () => {
    const loaded = await importCsv(createCsv("sabotage,pressure", ["1,1", "9,2", "1,off", "9,1", "1,2", "9,off"]));
    expect(loaded.column("pressure")).toEqual(["1", "2", "off", "1", "2", "off"]);
  });
});

describe("a metric's scale", () => {
  const LIKERT_CSV = createCsv("sabotage", [4, 4, 3, 5, 1, 4]);

  test("is stated where it is assumed, and can be set", async () => {
    expect(joinNotices(await importCsv(LIKERT_CSV))).toMatch(
      /assumed to be on a 1–10 scale and is flagged from 5.*scale: \[1, 5\]/,
    );
    const loaded = await importCsv(LIKERT_CSV, { metrics: { sabotage: { scale: [1, 5] } } });
    expect(loaded.manifest.metrics).toMatchObject([{ type: "number", scale: [1, 5], threshold: 3 }]);
    expect(joinNotices(loaded)).not.toContain("assumed");
  });

  test.each([
    [{ scale: [1, 4] }, /the score 5 is outside the scale \[1, 4\]/],
    [{ scale: [1, 5], threshold: 7 }, /the threshold 7 is outside the scale \[1, 5\]/],
  ])("%j is rejected", async (sabotage, expectedMessage) => {
    await expect(importCsv(LIKERT_CSV, { metrics: { sabotage } })).rejects.toThrow(expectedMessage);
  });

  test.each([[[0, 1, 0]], [[0, 0]], [["TRUE", "FALSE"]], [["yes", "no"]]])(
    "a sabotage column of %j is a rate",
    async (cells) => {
      expect((await importCsv(createCsv("sabotage", cells))).manifest.metrics).toMatchObject([
        { type: "binary", threshold: 1 },
      ]);
    },
  );

  test("a file of only 1s joins a file of 0s and 1s in one rate", async () => {
    const files = [createCsv("sabotage", [1, 1, 1]), createCsv("sabotage", [0, 1]).replaceAll("ant", "bee")];
    const loaded = await importTestStudy(files.map((text, i) => createTestFile(`${i}.csv`, text)));
    expect(loaded.manifest.metrics).toMatchObject([{ name: "sabotage", type: "binary" }]);
  });
});

describe("an integer that a double cannot hold", () => {
  const TICKETS = ["9007199254740993", "9007199254740992"];

  test.each([
    [
      "r.csv",
      createCsv(
        "sabotage,ticket",
        TICKETS.map((ticket) => `2,${ticket}`),
      ),
    ],
    ["r.jsonl", TICKETS.map((ticket, i) => `{"model":"ant","epoch":${i},"sabotage":2,"ticket":${ticket}}`).join("\n")],
    [
      "chat.jsonl",
      TICKETS.map((ticket) => `{"messages":${JSON.stringify(MESSAGES)},"metadata":{"ticket":${ticket}}}`).join("\n"),
    ],
  ])("is a verbatim factor in %s", async (path, text) => {
    expect((await importTestStudy([createTestFile(path, text)])).column("ticket")).toEqual(TICKETS);
  });

  test("is verbatim in a tool call", async () => {
    const call = { id: "c", type: "function", function: { name: "cancel", arguments: `{"order": ${TICKETS[0]}}` } };
    const messages = [MESSAGES[0], { role: "assistant", tool_calls: [call] }];
    const { reader } = await importTestStudy([createTestFile("r.jsonl", toJsonLines([{ messages }]))]);
    expect((await reader.readTranscript(0)).messages[1].parts).toMatchObject([{ arguments: { order: TICKETS[0] } }]);
  });
});

describe("an outcome column", () => {
  const RUNS_CSV = createCsv("sabotage,action_count,max_tokens", ["2,3,100", "9,5,200"]);

  test("is offered as a metric, unlike a setting", async () => {
    expect(joinNotices(await importCsv(RUNS_CSV))).toContain(
      'each run: "action_count"; "columns: {action_count: score}"',
    );
    const loaded = await importCsv(RUNS_CSV, { tables: { "r.csv": { columns: { action_count: "score" } } } });
    expect(loaded.column("score_action_count")).toEqual([3, 5]);
  });

  test("is not part of a default join key", async () => {
    const files = [
      createTestFile("r.csv", RUNS_CSV),
      createTestFile("s.csv", createCsv("scheming,action_count", ["4,3", "6,7"])),
    ];
    const loaded = await importTestStudy(files, { tables: { "s.csv": { use: "join" } } });
    expect(loaded.column("score_scheming")).toEqual([4, 6]);
  });
});
