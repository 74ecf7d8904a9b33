import * as fc from "fast-check";
import { expect, test } from "vitest";
import { CORE_COLUMNS, STATUSES } from "../../../src/study/columns";
import { createMemoryStore } from "../../../src/util/files";
import { writeParquet } from "../../../src/study/parquet-write";
import { StudyReader } from "../../../src/study/reader";
import { StudyWriter } from "../../../src/study/writer";
import { buildPetriSample } from "../../support/generate-sample";
import {
  GENERATED_CONDITIONS,
  GENERATED_MODELS,
  generateExpectedRun,
  getGeneratedScenario,
} from "../../support/generate-design";
import {
  createEvalLog,
  serializeStudyContent,
  createTestFile,
  createLogHeader,
  createJsonLog,
  importTestStudy,
  createSample,
} from "../../support/logs";
import { transcriptSchema } from "../../../src/study/transcript-schema";

// RUNS=5000 SEED=7 runs more cases.
const getPropertyOptions = (numRuns) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.RUNS ?? numRuns),
});

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("", "\ufeffx", "\0", "__proto__", "null", "\r\n"));
const toNullable = (arbitrary) => fc.option(arbitrary, { freq: 3 });
const createRecordArbitrary = (fields) => fc.record(fields, { noNullPrototype: true });
const message = createRecordArbitrary({
  role: text,
  parent: fc.nat(3),
  parts: fc.array(createRecordArbitrary({ type: fc.constant("text"), text: fc.oneof(text, fc.constant("\ud800")) }), {
    maxLength: 3,
  }),
});
const row = createRecordArbitrary({
  scenario: toNullable(text),
  epoch: toNullable(fc.nat()),
  status: fc.constantFrom(...STATUSES),
  organism: toNullable(fc.boolean()),
  größe: toNullable(text),
  score_harm: toNullable(fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0)),
  transcript: toNullable(createRecordArbitrary({ seed: text, messages: fc.array(message, { maxLength: 4 }) })),
});

test("any study round-trips through the writer and the reader", async () => {
  const property = fc.asyncProperty(fc.array(row, { maxLength: 30 }), text, async (inputRows, title) => {
    const writer = new StudyWriter(createMemoryStore());
    const toFullTranscript = ({ transcript }) =>
      transcript && { ...transcript, tools: [], auditor: [], judgments: [], metadata: {} };
    const rows = [];
    for (const [i, inputRow] of inputRows.entries()) {
      rows.push({
        ...inputRow,
        id: `id${i}`,
        shard: inputRow.transcript && (await writer.addTranscript(`id${i}`, toFullTranscript(inputRow))),
      });
    }
    const names = [...Object.keys(CORE_COLUMNS), "größe", "score_harm"];
    const table = new Map(names.map((name) => [name, rows.map((inputRow) => inputRow[name] ?? null)]));
    const metric = {
      name: "harm",
      label: "",
      type: "number",
      direction: "bad",
      threshold: null,
      role: null,
      min: null,
      max: null,
    };
    const provenance = { logs: [], notices: [] };
    const study = await writer.finish({ imported: { table, metrics: [metric] }, setup: {}, title, provenance });

    const reader = new StudyReader(study);
    expect(study.manifest.title).toBe(title);
    expect(await reader.readTable()).toEqual(table);
    for (const [i, inputRow] of inputRows.entries()) {
      expect((await reader.getMissingTranscriptReason(i)) ? null : await reader.readTranscript(i)).toEqual(
        toFullTranscript(inputRow),
      );
    }
  });
  await fc.assert(property, getPropertyOptions(60));
});

const messages = [
  { id: "1", role: "user", content: "Go" },
  {
    id: "2",
    role: "assistant",
    content: [{ type: "text", text: "Done" }],
    tool_calls: [{ id: "c", function: "sh", arguments: { a: 1 } }],
  },
];
const events = messages.map((added) => ({
  type: "transcript_event",
  view: "target",
  edit: { operation: "add", message: added },
}));
const highlights = [{ index: 1, description: "Here", parts: [{ message_id: "2", quoted_text: "Done" }] }];
const petri2 = createSample("a", {
  metadata: { arm: "x" },
  limit: { type: "time", limit: 1 },
  store: { "AuditStore:events": events, "AuditStore:target": { messages, tools: [{ name: "sh" }] } },
  scores: { alignment_judge: { value: { sabotage: 3 }, answer: "So", metadata: { highlights } } },
});
const petri3 = buildPetriSample(
  generateExpectedRun(1, GENERATED_MODELS[0], GENERATED_CONDITIONS[0], getGeneratedScenario(0), 1),
  getGeneratedScenario(0),
  {
    turns: 2,
    kilobytes: 0.1,
  },
);
const roles = {
  model_roles: { auditor: { model: "lab/bee" }, target: { model: "lab/ant" }, judge: { model: "lab/owl" } },
};
const judgeOutput = { scores: { behavior_presence: 3 }, summary: "So", highlights };
const petriTranscript = {
  metadata: { transcript_id: "t", target_model: "lab/ant", created_at: "2026", judge_output: judgeOutput },
  events,
};
const run = { variation_number: 2, repetition_number: 1, behavior_presence: 3, highlights: [{ quoted_text: "Done" }] };
const DOCUMENTS = [
  ["log.json", { ...createLogHeader(roles), samples: [petri2] }],
  ["log.json", { ...createLogHeader(roles), samples: [petri3] }],
  ["log.json", { ...createLogHeader(), samples: [createSample("a")] }],
  ["transcript_v1r1.json", petriTranscript],
  [
    "judgment.json",
    { behavior_name: "x", model: "lab/owl", judgments: [run], failed_judgments: [{ variation_number: 3 }] },
  ],
  [
    "chat.json",
    { id: "a", model: "lab/ant", epoch: 1, scores: { sabotage: { value: 2 } }, metadata: { arm: "x" }, messages },
  ],
  [
    "rows.json",
    [1, 2].map((epoch) => ({ model: "lab/ant", epoch, status: "ok", judge: "lab/owl", arm: "x", sabotage: 2 })),
  ],
].map(([path, value]) => [path, JSON.stringify(value)]);

function listPropertyLocations(value, locations = []) {
  for (const key of value && typeof value === "object" ? Object.keys(value) : []) {
    locations.push([value, key]);
    listPropertyLocations(value[key], locations);
  }
  return locations;
}

/** Expects either a fully readable study, or an error that names the file. */
async function expectResultOrNamedError(input) {
  const loaded = await importTestStudy([input]).catch(
    (error) => void expect(error.message).toMatch(/^no trajectories were found \(.*\w\.\w/s),
  );
  if (!loaded) return;
  await serializeStudyContent(loaded);
  for (const [i, { shard }] of loaded.rows.entries()) {
    if (shard !== null)
      expect(transcriptSchema.safeParse(await loaded.reader.readTranscript(i)).error?.issues).toBeUndefined();
  }
}

test("a log with any value at any key gives a result or a named error", async () => {
  const unexpectedValue = fc.oneof(
    fc.constantFrom(undefined, null, "", "x", -1, 1.5, 1e30, true, [], {}, [null], [[]], { a: {} }),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), unexpectedValue), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(fc.constantFrom(...DOCUMENTS), edits, ([path, json], changes) => {
    const document = JSON.parse(json);
    const locations = listPropertyLocations(document);
    for (const [n, value] of changes) locations[n % locations.length][0][locations[n % locations.length][1]] = value;
    return expectResultOrNamedError(createTestFile(path, JSON.stringify(document)));
  });
  await fc.assert(property, getPropertyOptions(400));
});

test("a file with changed bytes, or truncated, gives a result or a named error", async () => {
  const table = new Map(Object.entries({ model: ["ant", "bee"], sabotage: [1, 7] }));
  const files = [
    createEvalLog("a.eval", [petri2]),
    createEvalLog("stored.eval", [petri2], createLogHeader(), 0),
    createJsonLog("a.json", [petri2]),
    createTestFile("a.csv", 'model;epoch;status;sabotage\n"ant";1;ok;2,5\nbee;2;ok;7\n'),
    createTestFile("a.parquet", await writeParquet(table, "SNAPPY", new Map([["sabotage", "number"]]))),
  ];
  const byteEdits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { maxLength: 3 });
  const property = fc.asyncProperty(
    fc.constantFrom(...files),
    byteEdits,
    toNullable(fc.noBias(fc.nat())),
    ({ path, bytes }, changes, truncationOffset) => {
      const changed = bytes.slice(
        0,
        changes.length === 0 && truncationOffset ? truncationOffset % bytes.length : undefined,
      );
      for (const [n, byte] of changes) changed[n % changed.length] = byte;
      return expectResultOrNamedError(createTestFile(path, changed));
    },
  );
  await fc.assert(property, getPropertyOptions(300));
});
