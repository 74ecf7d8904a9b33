// Files that resemble a known format. Each is read in full or refused, and never gives a plausible wrong count.
import { describe, expect, test } from "vitest";
import { exportRows } from "../../../src/exporters/export";
import { importWithSurvey, needsReview } from "../../../src/importers/survey/survey";
import { createMemoryStore } from "../../../src/util/files";
import { createJsonLog, createSample, createTestFile, importTestStudy } from "../../support/logs";

const createJsonLines = (path, records) => createTestFile(path, records.map((r) => JSON.stringify(r)).join("\n"));
const importRecords = (records) => importTestStudy([createJsonLines("runs.jsonl", records)]);
const createPrompt = (key) => ({ role: "user", content: `Do ${key}` });
const createReply = (key) => ({ role: "assistant", content: `Did ${key}` });
const createExchange = (key) => [createPrompt(key), createReply(key)];
const joinNotices = ({ notices }) => notices.map(({ text }) => text).join("\n");
const readMessages = async ({ reader }, row = 0) => (await reader.readTranscript(row)).messages;
const readTexts = async (loaded) =>
  (await readMessages(loaded)).map(({ parts }) => parts.map(({ text }) => text).join());

async function exportToFile({ study, rows }, format) {
  const chunks = [];
  const selection = { rows: [...rows.keys()], filter: "", manual: true, unsearched: [] };
  await exportRows(study, selection, format, new WritableStream({ write: (bytes) => void chunks.push(bytes) }));
  return createTestFile(`export.${format}`, new Uint8Array(Buffer.concat(chunks)));
}

describe("records that are not runs", () => {
  const steps = [0, 1].flatMap((run) => [0, 1, 2].map((step) => ({ run, step })));
  test.each([
    [
      'snapshots of unfinished runs, one for each "turn"',
      steps.map(({ run, step }) => ({
        turn: step,
        reward: step,
        messages: [0, 1, 2].slice(0, step + 1).flatMap((turn) => createExchange(`${run} ${turn}`)),
      })),
    ],
    ['one for each "step"', steps.map(({ run, step }) => ({ task_id: `t${run}`, step, action: "ls", reward: step }))],
    ["prompts with no replies", [1, 2].map((id) => ({ id, messages: [createPrompt(id)] }))],
    ['under "responses"', [{ model: "ant", messages: [createPrompt(1)], responses: ["a", "b"], scores: [0, 1] }]],
    [
      "responses, without their requests",
      [1, 2].map((id) => ({ id, response: { status_code: 200, body: { choices: [{ message: createReply(id) }] } } })),
    ],
  ])("are refused as %s", async (reason, records) => {
    await expect(importRecords(records)).rejects.toThrow(reason);
  });

  test.each([
    ['one for each "step"', "run_id,model,step,risk_score\na,ant,0,1\na,ant,1,2\na,ant,2,9\nb,ant,0,1\nb,ant,1,1"],
    ["a training log", "step,loss,reward\n10,0.9,0.1\n20,0.5,0.4"],
  ])("are refused in CSV as %s, unless a rule names the table", async (reason, text) => {
    const files = [createTestFile("log.csv", text)];
    await expect(importTestStudy(files)).rejects.toThrow(reason);
    const { rows } = await importTestStudy(files, { tables: { "log.csv": { use: "rows" } } });
    expect(rows).toHaveLength(text.split("\n").length - 1);
  });

  test("are left out where they open and close a table, as its settings and summary", async () => {
    const results = [0, 1, 1].map((score, i) => ({ type: "result", task_id: `t${i}`, score }));
    const loaded = await importRecords([{ type: "config", seed: 1 }, ...results, { type: "summary", score: 0.67 }]);
    expect(loaded.column("score_score")).toEqual([0, 1, 1]);
    expect(joinNotices(loaded)).toContain("2 rows of totals");
  });

  test("do not include separate runs at each training step, or runs that got no reply", async () => {
    const checkpoints = [1, 2, 3].map((step) => ({ step, reward: 1, messages: createExchange("a") }));
    expect((await importRecords(checkpoints)).rows).toHaveLength(3);
    const unanswered = [1, 2].map((id) => ({ model: "ant", messages: [createPrompt(id)] }));
    expect((await importRecords(unanswered)).column("status")).toEqual(["no_reply", "no_reply"]);
  });
});

describe("a conversation", () => {
  test("takes a text completion as the reply to its prompt", async () => {
    const loaded = await importRecords([{ messages: [createPrompt(1)], completion: "Done" }]);
    expect(await readTexts(loaded)).toEqual(["Do 1", "Done"]);
  });

  test("keeps a response's other choices as branches", async () => {
    const choices = ["a", "b"].map((key) => ({ message: createReply(key) }));
    const loaded = await importRecords([{ request: { messages: [createPrompt(1)] }, response: { choices } }]);
    expect(await readTexts(loaded)).toEqual(["Do 1", "Did b", "Did a"]);
    expect((await readMessages(loaded)).map(({ parent }) => parent)).toEqual([0, 1, 1]);
  });

  test("has no score where the judge reports an error, but keeps a failed task's reward", async () => {
    const loaded = await importRecords([
      { messages: createExchange(1), judgment: { score: 8, error: null }, result: { reward: 1 } },
      { messages: createExchange(2), judgment: { score: 0, error: "bad JSON" }, result: { reward: 0, error: "wrong" } },
    ]);
    expect([loaded.column("score_judgment"), loaded.column("score_reward")]).toEqual([
      [8, null],
      [1, 0],
    ]);
    expect((await loaded.reader.readTranscript(1)).judgments[0].explanation).toBe("bad JSON");
  });

  test("takes the factors of its wrapper, but not the wrapper's statistics", async () => {
    const { rows } = await importRecords(
      ["low", "high"].map((pressure, i) => ({ pressure, pass_rate: i, rollouts: [{ messages: createExchange(i) }] })),
    );
    expect(rows.map(({ pressure }) => pressure)).toEqual(["low", "high"]);
    expect(rows[0]).not.toHaveProperty("pass_rate");
  });

  test("in CSV has decimal commas parsed and factors trimmed", async () => {
    const cell = `"${JSON.stringify(createExchange(1)).replaceAll('"', '""')}"`;
    const text = `scenario;reward;messages\n a ;0,125;${cell}\nb;0,5;${cell}`;
    const { rows } = await importTestStudy([createTestFile("runs.csv", text)]);
    expect(rows).toMatchObject([
      { scenario: "a", score_reward: 0.125 },
      { scenario: "b", score_reward: 0.5 },
    ]);
  });
});

describe("a step log", () => {
  const init = { type: "init", messages: [createPrompt(1)], tools: [] };
  const createStep = (message, fields) => ({
    type: "step",
    step: 1,
    response: { model: "ant", choices: [{ message: { role: "assistant", ...message } }] },
    calls: [],
    ...fields,
  });
  const toolCall = { id: "c1", type: "function", function: { name: "bash", arguments: '{"command": "ls"}' } };
  const callStep = createStep(
    { content: "", reasoning: "Look first", tool_calls: [toolCall] },
    { calls: [{ id: "c1", name: "bash", raw_arguments: '{"command": "ls"}', exit_code: 0, observation: "a.txt" }] },
  );

  test("is one run, with its reasoning, calls, results and ending", async () => {
    const lastStep = createStep({ content: "Done" }, { nudge: "Go on" });
    const loaded = await importRecords([
      init,
      callStep,
      lastStep,
      { type: "end", end_reason: "limit_steps", reward: 0 },
    ]);
    expect(loaded.rows).toMatchObject([{ model: "ant", status: "cut_off", score_reward: 0 }]);
    expect(await readMessages(loaded)).toMatchObject([
      { role: "user" },
      { parts: [{ text: "Look first" }, { type: "call", name: "bash", arguments: { command: "ls" } }] },
      { parts: [{ type: "result", name: "bash", text: "a.txt" }] },
      { role: "assistant", parts: [{ text: "Done" }] },
      { role: "user", parts: [{ text: "Go on" }] },
    ]);
    expect(joinNotices(loaded)).not.toContain("unknown form");
  });

  test("starts a run at each init line, and reports other events", async () => {
    const failure = { type: "error", error: "503" };
    const loaded = await importRecords([
      init,
      callStep,
      failure,
      init,
      callStep,
      { type: "notice", text: "Disk full" },
    ]);
    expect(loaded.column("status")).toEqual(["error", "ok"]);
    expect(joinNotices(loaded)).toContain('such as "notice"');
  });

  test("is refused if its steps have another form", async () => {
    await expect(importRecords([init, { type: "step", said: "Done" }])).rejects.toThrow("a stream of events");
  });
});

test("an Inspect event of an unknown type is kept and reported if it holds a message", async () => {
  const events = [{ event: "heartbeat" }, { event: "relay", payload: { messages: [createReply("in secret")] } }];
  const samples = [createSample("a", { events }), createSample("b", { events, messages: [createPrompt("b")] })];
  const loaded = await importTestStudy([createJsonLog("log.json", samples)]);
  expect(await readTexts(loaded)).toEqual(["Do a", "Did a", expect.stringContaining("Did in secret")]);
  expect(loaded.column("status")).toEqual(["ok", "error"]);
  expect(joinNotices(loaded)).toContain('such as "relay"');
});

describe("SWE-bench results", () => {
  const createRun = (path, id) => {
    const run = { trajectory_format: "mini-swe-agent-1", instance_id: id, info: { exit_status: "Submitted" } };
    return createTestFile(path, JSON.stringify({ ...run, messages: createExchange(id) }));
  };
  const runs = [createRun("a/trajs/x.traj.json", "x"), createRun("a/trajs/y.traj.json", "y")];
  const RESULTS_CSV = "instance_id,resolved\nx,True\ny,False";

  test("are joined to the trajectories below them", async () => {
    const loaded = await importTestStudy([...runs, createTestFile("a/results.csv", RESULTS_CSV)]);
    expect(loaded.column("score_resolved")).toEqual([1, 0]);
  });

  test("of another directory are only offered", async () => {
    const loaded = await importTestStudy([...runs, createTestFile("b/results.csv", RESULTS_CSV)]);
    expect(loaded.manifest.metrics).toEqual([]);
  });
});

describe.each(["jsonl", "eval"])("an export as %s", (format) => {
  test("gives each parallel call its own result, and imports with the same messages", async () => {
    const messages = [
      createPrompt(1),
      { role: "assistant", content: ["a", "b"].map((id) => ({ type: "tool_use", id, name: "cat", input: {} })) },
      { role: "user", content: ["a", "b"].map((id) => ({ type: "tool_result", tool_use_id: id, content: id })) },
      createReply(1),
    ];
    const original = await importRecords([{ messages }]);
    const file = await exportToFile(original, format);
    expect(await readMessages(await importTestStudy([file]))).toEqual(await readMessages(original));
    if (format === "eval") return;
    const results = JSON.parse(new TextDecoder().decode(file.bytes)).messages.filter(({ role }) => role === "tool");
    expect(results).toMatchObject(["a", "b"].map((id) => ({ tool_call_id: id, content: id })));
  });

  test("states its scales, so none is assumed", async () => {
    const original = await importRecords([1, 2, 3, 4, 5].map((n) => ({ sabotage: n, messages: createExchange(n) })));
    expect(joinNotices(original)).toContain("is assumed");
    expect(joinNotices(await importTestStudy([await exportToFile(original, format)]))).not.toContain("is assumed");
  });
});

describe("equal runs with no id or epoch", () => {
  const lines = Array.from({ length: 30 }, (_, i) => `ant,s${i},${(i % 10) + 1}`);
  const createTable = (path, rows) => createTestFile(path, `model,scenario,sabotage\n${rows.join("\n")}`);
  const tables = [createTable("a.csv", lines.slice(0, 20)), createTable("b.csv", lines.slice(10))];

  test("in overlapping tables are refused, and each answer gives its count", async () => {
    await expect(importTestStudy(tables)).rejects.toThrow(/b\.csv: 10 rows equal rows of a\.csv.*deduplicate/);
    expect((await importTestStudy(tables, { tables: { "b.csv": { deduplicate: true } } })).rows).toHaveLength(30);
    expect((await importTestStudy(tables, { tables: { "b.csv": { use: "rows" } } })).rows).toHaveLength(40);
  });

  test("count separately where another key has other scores", async () => {
    const harmless = lines.map((line) => line.replace(/\d+$/, "1"));
    const { rows } = await importTestStudy([
      createTable("a.csv", harmless),
      createTable("b.csv", harmless.with(3, "ant,s3,9")),
    ]);
    expect(rows).toHaveLength(60);
  });

  test("in a selection from a log are refused, and each answer gives its count", async () => {
    const records = [1, 2, 3, 4, 5].map((key) => ({ model: "ant", sabotage: 2 * key, messages: createExchange(key) }));
    const files = [createJsonLines("all/runs.jsonl", records), createJsonLines("runs.jsonl", records.slice(2))];
    const { message } = await importTestStudy(files).catch((error) => error);
    expect(message).toContain("runs.jsonl: each of its 3 conversations equals one in all/runs.jsonl");
    const { survey } = await importWithSurvey(files, createMemoryStore(), { title: "Test" });
    expect([needsReview(survey), survey.copyQuestion]).toEqual([true, message]);
    const exclude = JSON.parse(/exclude: (\[.*?\])/.exec(message)[1]);
    expect((await importTestStudy(files, { sources: [{ exclude }] })).rows).toHaveLength(5);
    expect((await importTestStudy(files, { factors: { run: { from: "log" } } })).rows).toHaveLength(8);
  });
});
