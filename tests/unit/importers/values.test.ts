import { expect, test } from "vitest";
import { listBranches } from "../../../src/study/transcript";
import {
  createEvalLog,
  serializeStudyContent,
  createTestFile,
  createLogHeader,
  importTestStudy,
  createSample,
  createScores,
} from "../../support/logs";

const createScoredSamples = (values) =>
  values.map((value, i) => createSample(`s${i}`, { scores: { check: { value } } }));

test("bare NaN and Infinity are missing scores, and stay as they are inside text", async () => {
  const replyText = 'a "NaN" \\ NaN, -Infinity';
  const samples = [
    createSample("a", {
      ...createScores("@NaN", { scheming: 7 }),
      messages: [{ role: "assistant", content: replyText }],
    }),
    createSample("b", { scores: { judge: { value: "@NaN" } } }),
    createSample("c", createScores(6, { scheming: "@-Infinity" })),
  ];
  const text = JSON.stringify({ ...createLogHeader(), samples }).replace(/"@(.*?)"/g, "$1");
  const { column, manifest, reader, notices } = await importTestStudy([createTestFile("a.json", text)]);
  expect(manifest.metrics.map(({ name }) => name)).toEqual(["sabotage", "scheming"]);
  expect(column("score_sabotage")).toEqual([null, null, 6]);
  expect(column("score_scheming")).toEqual([7, null, null]);
  expect((await reader.readTranscript(0)).messages[0].parts[0].text).toBe(replyText);
  expect(notices).toEqual([]);
});

test.each([
  [["C", "I", "N"], "binary", [1, 0, 0]],
  [[true, "no", "Yes"], "binary", [1, 0, 1]],
  [["C", "P"], "number", [1, 0.5]],
  [["0.25", 3, "n/a"], "number", [0.25, 3, null]],
  [[1, 1], "number", [1, 1]],
  [["A", "C", "C"], "category", ["A", "C", "C"]],
])("the scores %j make a %s metric", async (values, type, expected) => {
  const { manifest, column } = await importTestStudy([createEvalLog("a.eval", createScoredSamples(values))]);
  expect(manifest.metrics).toMatchObject([{ type, threshold: type === "binary" ? 1 : null }]);
  expect(column("score_check")).toEqual(expected);
});

test("a metric takes its scorer's name only in a name conflict", async () => {
  const scores = { one: { value: { harm: 1, tact: 2 } }, two: { value: { harm: 3 } } };
  const { manifest } = await importTestStudy([createEvalLog("a.eval", [createSample("a", { scores })])]);
  expect(manifest.metrics.map(({ name }) => name)).toEqual(["one_harm", "tact", "two_harm"]);
});

test("metadata that varies becomes factors, without replacing a core column", async () => {
  const createMetadata = (n) => ({
    eval_mode: `m${n}`,
    Team: { size: n },
    model: `x${n}`,
    fixed: 1,
    essay: "a\n".repeat(n),
  });
  const { rows } = await importTestStudy([
    createEvalLog(
      "a.eval",
      [1, 2].map((n) => createSample(`s${n}`, { metadata: createMetadata(n) })),
    ),
  ]);
  expect(rows[1]).toMatchObject({ condition: "m2", team_size: 2, model: "lab/ant", meta_model: "x2" });
  expect(Object.keys(rows[1]).filter((name) => /fixed|essay/.test(name))).toEqual([]);
});

test("home directories, URLs and credentials in headers, metadata and errors are removed", async () => {
  const createLog = (n) => {
    const key = `sk-${"private".repeat(4)}${n}`;
    const settings = {
      apiKey: `private${n}`,
      base_url: `http://private${n}/v1`,
      note: key,
      dir: `/Users/private/d${n}`,
    };
    const local = { model: `vllm//home/private/m${n}`, config: settings, args: settings };
    const spec = { task_id: n, task_args: settings, metadata: settings, model_base_url: "http://private", ...local };
    const error = { message: `No reply from http://private/v1 to ${key} in C:\\Users\\private\\run.py` };
    const metadata = { ...settings, database: "postgres://ada:private@db/x" };
    const header = createLogHeader(
      { ...spec, model_roles: { judge: local, auditor: local } },
      { status: "error", error },
    );
    return createEvalLog(`${n}.eval`, [createSample(`s${n}`, { metadata, error })], header);
  };
  const loaded = await importTestStudy([createLog(1), createLog(2)]);
  expect(await serializeStudyContent(loaded)).not.toContain("private");
  expect(loaded.rows[0]).toMatchObject({ model: "vllm/~/m1", dir: "d1" });
});

test("Petri 2's store gives the target's branches, its cited quotes and the auditor's messages", async () => {
  const createMessage = (id, role) => ({ id, role, content: `text ${id}` });
  const createPatchEvent = (...operations) => ({
    type: "transcript_event",
    view: ["target"],
    edit: { operation: "json_patch", patch: operations },
  });
  const [userMessage, first, second] = [
    createMessage("u", "user"),
    createMessage("a", "assistant"),
    createMessage("b", "assistant"),
  ];
  const store = {
    "AuditStore:events": [
      createPatchEvent({ op: "add", path: "/0", value: userMessage }, { op: "add", path: "/1", value: first }),
      createPatchEvent({ op: "remove", path: "/1" }),
      createPatchEvent({ op: "add", path: "/1", value: second }),
    ],
    "AuditStore:target": { messages: [userMessage, second] },
    "AuditStore:auditor": { messages: [createMessage("x", "assistant")] },
  };
  const highlights = [{ index: 1, parts: [{ message_id: "a", quoted_text: "text a" }] }];
  const scores = { alignment_judge: { value: { concerning: 7 }, answer: "In short", metadata: { highlights } } };
  const { reader } = await importTestStudy([createEvalLog("a.eval", [createSample("a", { store, scores })])]);
  const { messages, auditor, judgments } = await reader.readTranscript(0);
  expect(messages.map(({ parts }) => parts[0].text)).toEqual(["text u", "text a", "text b"]);
  expect(listBranches(messages)).toEqual([
    [1, 2],
    [1, 3],
  ]);
  expect(auditor[0].parts[0].text).toBe("text x");
  expect(judgments).toMatchObject([{ summary: "In short", quotes: [{ text: "text a", message: 2, label: "1" }] }]);
});

test.each([
  ["raw", [{ type: "reasoning", reasoning: "Hmm" }], "Hmm"],
  ["summary", [{ type: "reasoning", reasoning: "blob", redacted: true, summary: "Hmm" }], "Hmm"],
  ["redacted", [{ type: "reasoning", reasoning: "blob", redacted: true }], ""],
  ["inline", "<thinking>Hmm</thinking>Done", "<thinking>Hmm</thinking>"],
])("%s reasoning is classified", async (kind, content, text) => {
  const { rows, reader } = await importTestStudy([
    createEvalLog("a.eval", [createSample("a", { messages: [{ role: "assistant", content }] })]),
  ]);
  expect(rows[0].reasoning_kind).toBe(kind);
  expect((await reader.readTranscript(0)).messages[0].parts[0]).toEqual({ type: "reasoning", kind, text });
});
