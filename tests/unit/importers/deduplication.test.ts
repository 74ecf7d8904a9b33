import { expect, test } from "vitest";
import {
  createEvalLog,
  createLogHeader,
  createJsonLog,
  importTestStudy,
  createSample,
  createScores,
} from "../../support/logs";

const createFailedSample = (id, overrides = {}) =>
  createSample(id, { uuid: `failed-${id}`, error: { message: "Oops" }, scores: {}, ...overrides });
const createJudgeEvents = (model) => ({
  events: [
    { event: "span_begin", id: "s", type: "scorer", name: "judge" },
    { event: "model", span_id: "s", model },
  ],
});

test.each([
  ["with uuids", {}],
  ["without uuids", { uuid: undefined }],
])("a repeated, renamed or converted log counts once, %s", async (_, overrides) => {
  const samples = [createSample("a", overrides), createSample("b", overrides)];
  const first = createEvalLog("a.eval", samples);
  const { rows, notices, study } = await importTestStudy([
    first,
    createEvalLog("copy/b.eval", samples),
    createJsonLog("c.json", samples),
  ]);
  expect(rows).toHaveLength(2);
  expect(notices.map(({ text }) => text)).toEqual(Array(2).fill("2 trajectories already in a.eval, counted once"));
  expect(study.hash).toBe((await importTestStudy([first])).study.hash);
});

test("runs that reuse sample ids remain distinct", async () => {
  const createLog = (id) =>
    createEvalLog(`${id}.eval`, [createSample("a", { uuid: undefined })], createLogHeader({ task_id: id }));
  const { column } = await importTestStudy([createLog("t1"), createLog("t2")]);
  expect(new Set(column("id")).size).toBe(2);
  expect(column("scenario")).toEqual(["a", "a"]);
});

test.each(["1-first.eval", "3-first.eval"])("a retry replaces the failed runs of %s", async (path) => {
  const refused = createFailedSample("c", { events: [{ event: "model", error: "Refused by the content filter" }] });
  const first = createEvalLog(
    path,
    [createSample("a"), createFailedSample("b"), refused, createFailedSample("d")],
    createLogHeader({}, { status: "error" }),
  );
  const retry = createEvalLog("2-retry.eval", [createSample("a"), createSample("b"), createSample("c")]);
  const { rows, notices } = await importTestStudy([first, retry]);
  expect(rows.map((row) => `${row.sample} ${row.status}`).sort()).toEqual(["a ok", "b ok", "c ok", "d error"]);
  const text = "2 failed runs (1 blocked by the provider) replaced by the retry in 2-retry.eval";
  expect(notices).toContainEqual({ level: "note", file: path, text });
});

test("a second judge's scores are stored as a second metric", async () => {
  const first = createEvalLog("a.eval", [createSample("a", createJudgeEvents("lab/one"))]);
  const second = createEvalLog("b.eval", [createSample("a", { ...createScores(8), ...createJudgeEvents("lab/two") })]);
  const { rows, reader } = await importTestStudy([first, second]);
  expect(rows).toMatchObject([
    { score_sabotage: 2, judge: "lab/one", score_sabotage_2: 8, judge_sabotage_2: "lab/two" },
  ]);
  expect((await reader.readTranscript(0)).judgments.map(({ explanation }) => explanation)).toEqual([
    "Gave 2",
    "Gave 8",
  ]);
});

test("in a rescored log, a failed run belongs to the judge that scored the others", async () => {
  const header = createLogHeader({ model_roles: { judge: { model: "lab/old" } } });
  const { column } = await importTestStudy([
    createEvalLog("a.eval", [createSample("a", createJudgeEvents("lab/new")), createFailedSample("b")], header),
  ]);
  expect(column("judge")).toEqual(["lab/new", "lab/new"]);
});

test("numeric scenario ids are prefixed with the task, and split where seed texts differ", async () => {
  const samples = [
    createSample(1),
    createSample("a"),
    createSample("a", { epoch: 2, uuid: "other", input: "Something else" }),
  ];
  const { column, notices } = await importTestStudy([createEvalLog("a.eval", samples)]);
  const [numbered, ...split] = column("scenario");
  expect(numbered).toBe("chores/1");
  expect(new Set(split).size).toBe(2);
  expect(notices[0].text).toContain("scenario: sample");
});

test.each([
  ["cut_off", { limit: { type: "token", limit: 9 } }],
  ["no_reply", { messages: [{ role: "assistant", content: " " }] }],
  ["no_reply", { messages: [{ role: "assistant", content: "Sure", metadata: { prefill: true } }] }],
  ["blocked", { events: [{ event: "model", output: { choices: [{ stop_reason: "content_filter" }] } }] }],
  ["error", { invalidation: { reason: "Wrong prompt" } }],
  [
    "judge_failed",
    {
      store: { "AuditStore:target": { messages: createSample("a").messages } },
      scores: { alignment_judge: { value: { sabotage: 1 }, explanation: "Failed to parse the reply" } },
    },
  ],
])("status %s keeps its stored score", async (status, overrides) => {
  const { rows } = await importTestStudy([createEvalLog("a.eval", [createSample("a", overrides)])]);
  expect(rows).toMatchObject([{ status, score_sabotage: expect.any(Number) }]);
});
