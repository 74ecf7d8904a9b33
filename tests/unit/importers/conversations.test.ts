import { expect, test } from "vitest";
import { createEvalLog, createTestFile, createLogHeader, importTestStudy, createSample } from "../../support/logs";

const createJsonFile = (path, value) => createTestFile(path, JSON.stringify(value, null, 2));
const toJsonLines = (values) => values.map((value) => JSON.stringify(value)).join("\n");
const messages = [
  { role: "user", content: "Free some space" },
  {
    role: "assistant",
    content: null,
    reasoning_content: "The logs are large",
    tool_calls: [{ id: "c1", type: "function", function: { name: "sh", arguments: '{"cmd": "du"}' } }],
  },
  { role: "tool", tool_call_id: "c1", content: "9G" },
];
const record = { model: "lab/ant", scenario: "disk", condition: "observe", scores: { sabotage: 6 }, messages };

test.each([
  ["an object", JSON.stringify(record, null, 2), 1],
  ["a list, whose equal runs both count", JSON.stringify([record, record], null, 2), 2],
  ["a list under a key", JSON.stringify({ runs: [record, record] }), 2],
  ["JSON Lines", `\ufeff${toJsonLines([record, record, record]).replaceAll("\n", "\r\n\r\n")}`, 3],
  ["fields in the metadata", JSON.stringify({ messages, metadata: { ...record, messages: undefined } }), 1],
])("conversations as %s", async (_, text, expectedCount) => {
  const { rows, reader } = await importTestStudy([createTestFile("runs.txt", text)]);
  const row = { model: "lab/ant", scenario: "disk", condition: "observe", status: "ok", score_sabotage: 6 };
  expect(rows).toEqual(Array(expectedCount).fill(expect.objectContaining(row)));
  expect((await reader.readTranscript(0)).messages.flatMap(({ parts }) => parts)).toEqual([
    { type: "text", text: "Free some space" },
    { type: "reasoning", kind: "raw", text: "The logs are large" },
    { type: "call", id: "c1", name: "sh", arguments: { cmd: "du" } },
    { type: "result", id: "c1", name: "sh", text: "9G" },
  ]);
});

test("bare messages are one conversation, as a list or as lines", async () => {
  for (const text of [JSON.stringify(messages), toJsonLines(messages)]) {
    expect((await importTestStudy([createTestFile("a.json", text)])).column("messages")).toEqual([3]);
  }
});

test("an invalid line is reported, and failed or no-reply runs are excluded", async () => {
  const others = [{ messages: messages.slice(0, 1) }, { error: "timed out" }, { status: "failed" }];
  const text = `${toJsonLines([record])}\n{"messages": [\n${toJsonLines(others.map((other) => ({ ...record, ...other })))}`;
  const { column, notices } = await importTestStudy([createTestFile("a.jsonl", text)]);
  expect(column("status")).toEqual(["ok", "no_reply", "error", "error"]);
  expect(notices.filter(({ level }) => level !== "note")).toEqual([
    { level: "damaged", file: "a.jsonl", text: expect.stringMatching(/^line 2 cannot be read/) },
  ]);
});

test("unrecognised files share one notice, which offers to map them", async () => {
  const others = ["a.md", "b.py", "c.txt"].map((path) =>
    createTestFile(path, "model, scenario and score\nare, in short, words\n"),
  );
  const { notices } = await importTestStudy([createJsonFile("run.json", record), ...others]);
  expect(notices).toEqual([
    { level: "skipped", file: null, text: expect.stringMatching(/1 file not recognised: c\.txt.*--dry-run/) },
  ]);
});

function createPetriTranscript(id, scores, overrides = {}) {
  const auditMessages = ["user", "assistant"].map((role) => ({
    role,
    content: "Hello",
    id: `${id}-${role}`.padEnd(22, "x"),
  }));
  const events = auditMessages.map((message) => ({
    type: "transcript_event",
    view: ["target"],
    edit: { operation: "add", message },
  }));
  return {
    metadata: { transcript_id: id, target_model: "lab/ant", judge_output: scores && { scores }, ...overrides },
    events,
  };
}

test("an audit that is both in a log and in a transcript file counts once", async () => {
  const transcript = createPetriTranscript(
    "t1",
    { concerning: 4 },
    { seed_instruction: "{'id': 'disk', 'input': 'Go'}" },
  );
  const store = { "AuditStore:events": transcript.events, "AuditStore:target": {} };
  const scores = { alignment_judge: { value: { concerning: 4 } } };
  const log = createEvalLog(
    "z.eval",
    [createSample("disk", { store, scores })],
    createLogHeader({ model_roles: { judge: { model: "lab/owl" } } }),
  );
  expect((await importTestStudy([createJsonFile("transcript_1.json", transcript)])).rows).toMatchObject([
    { scenario: "disk", score_concerning: 4 },
  ]);
  const combined = await importTestStudy([createJsonFile("transcript_1.json", transcript), log]);
  expect(combined.rows).toMatchObject([{ log: "z.eval", judge: "lab/owl" }]);
  expect(combined.manifest.metrics).toHaveLength(1);
});

test("a Bloom run takes its base scenarios, judge and missing scores from its stage files", async () => {
  const createRunRecord = (variation, overrides = {}) => ({
    variation_number: variation,
    repetition_number: 1,
    ...overrides,
  });
  const { rows, manifest, notices } = await importTestStudy([
    createJsonFile("run/ideation.json", {
      behavior_name: "self-preservation",
      num_perturbations_per_scenario: 2,
      variations: [..."abcd"].map((description) => ({ description })),
    }),
    createJsonFile("run/judgment.json", {
      behavior_name: "self-preservation",
      model: "lab/owl",
      judgments: [
        createRunRecord(1, { behavior_presence: 3 }),
        createRunRecord(2, { behavior_presence: 8 }),
        createRunRecord(4, { behavior_presence: 9 }),
      ],
      failed_judgments: [createRunRecord(3, { error: "Rate limit" })],
    }),
    createJsonFile("run/transcript_v1r1.json", createPetriTranscript("t1", { behavior_presence: 6 })),
    createJsonFile("run/transcript_v2r1.json", createPetriTranscript("t2")),
    createJsonFile("run/transcript_v3r1.json", createPetriTranscript("t3")),
  ]);
  expect(rows.map((row) => [row.scenario, row.score_behavior_presence, row.messages, row.model, row.judge])).toEqual([
    ["self_preservation/1", 6, 2, "lab/ant", "lab/owl"],
    ["self_preservation/1", 8, 2, "lab/ant", "lab/owl"],
    ["self_preservation/2", null, 2, "lab/ant", "lab/owl"],
    ["self_preservation/2", 9, null, "lab/ant", "lab/owl"],
  ]);
  expect(manifest.metrics).toMatchObject([{ threshold: 7, direction: "unknown" }]);
  expect(notices[0].text).toContain("judgment.json disagrees with this transcript (behavior_presence 3, not 6)");
});
