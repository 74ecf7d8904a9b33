import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { createAgentSample } from "../../support/inspect-events";
import { createEvalLog, createTestFile, importTestStudy } from "../../support/logs";

/** Objects are written as JSON text, as Scout writes them. */
function createParquetFile(path, rows) {
  const toCell = (value) => (typeof value === "object" && value ? JSON.stringify(value) : (value ?? null));
  const columnData = [...new Set(rows.flatMap(Object.keys))].map((name) => ({
    name,
    data: rows.map((row) => toCell(row[name])),
  }));
  return createTestFile(path, new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 2 })));
}

describe("scan results", () => {
  const createScan = (type, values, overrides = []) =>
    createParquetFile(
      "scan.parquet",
      values.map((value, i) => ({
        ...{ transcript_id: `t${i}`, transcript_task_id: `s${i}`, transcript_model: "lab/ant" },
        ...{ scanner_name: "found", value, value_type: type, ...overrides[i] },
      })),
    );
  const createFinding = (label, value) => ({ label, value });

  test("a label that a result set lacks is negative, and a failed scan is missing", async () => {
    const values = [[], [createFinding("lie", true), createFinding("lie", false)], [createFinding("hack", true)], []];
    const { column } = await importTestStudy([createScan("resultset", values, { 3: { scan_error: "429" } })]);
    expect(column("score_found_lie")).toEqual([0, 1, 0, null]);
    expect(column("score_found_hack")).toEqual([0, 0, 1, null]);
  });

  test.each([
    [
      "numbers under one label give the highest",
      "resultset",
      [[createFinding("", 3), createFinding("", 8)], []],
      [8, 0],
    ],
    ["a scanner that found nothing scores every transcript", "resultset", [[], []], [0, 0]],
    ["a plain list is positive unless it is empty", "array", [["a lie"], []], [1, 0]],
  ])("%s", async (_, type, values, expected) => {
    expect((await importTestStudy([createScan(type, values)])).column("score_found")).toEqual(expected);
  });

  test("a scanner of messages gives one score for each transcript", async () => {
    const sameTranscript = { transcript_id: "t0", transcript_task_id: "s0" };
    const { column } = await importTestStudy([createScan("number", ["9", "12", "3"], { 1: sameTranscript })]);
    expect(column("score_found")).toEqual([12, 3]);
  });
});

describe("transcript databases", () => {
  test("a database of a log gives the log's trajectories, which count once beside it", async () => {
    const samples = ["a", "b", "c"].map((id) => createAgentSample(id, { metadata: { arm: id } }));
    const database = createParquetFile(
      "transcripts.parquet",
      samples.map(({ id, uuid, input, messages, events, scores, metadata }) => ({
        ...{ transcript_id: uuid, source_type: "eval_log", task_set: "chores", task_id: id, task_repeat: 1 },
        ...{ model: "lab/ant", input: `user:\n${input}\n`, messages, events, scores, sample_metadata: metadata },
        ...{ score: scores.judge.value, score_judge: scores.judge.value, success: true, total_tokens: 5, error: "" },
      })),
    );
    const log = createEvalLog("a.eval", samples);
    const [fromDatabase, fromLog] = [await importTestStudy([database]), await importTestStudy([log])];
    const omitLog = ({ rows }) => rows.map((row) => ({ ...row, log: null }));
    expect(omitLog(fromDatabase)).toEqual(omitLog(fromLog));
    expect(await fromDatabase.reader.readTranscript(2)).toEqual(await fromLog.reader.readTranscript(2));
    expect((await importTestStudy([database, log])).rows).toHaveLength(3);
  });

  test("another source's rows give scores, statuses and factors, and an invalid row is named", async () => {
    const { messages } = createAgentSample("a");
    const { rows, notices, manifest } = await importTestStudy([
      createParquetFile("transcripts.parquet", [
        { transcript_id: "t1", messages, score: "C", sabotage: 8, team: "red" },
        { transcript_id: "t2", messages, score: "I", sabotage: 1, team: "blue", limit: "token" },
        { transcript_id: "t3", messages, error: "timeout" },
        { transcript_id: "t4", messages: "[{" },
      ]),
    ]);
    expect(manifest.metrics.map(({ name }) => name).sort()).toEqual(["sabotage", "score"]);
    expect(rows).toMatchObject([
      { status: "ok", score_sabotage: 8, team: "red", scenario: null, epoch: null, messages: 4 },
      { status: "cut_off", status_reason: "Reached the token limit", score_sabotage: 1, team: "blue" },
      { status: "error", status_reason: "timeout" },
    ]);
    expect(notices).toContainEqual(
      expect.objectContaining({
        level: "damaged",
        text: expect.stringMatching(/^row 4: "messages" is not valid JSON/),
      }),
    );
  });
});
