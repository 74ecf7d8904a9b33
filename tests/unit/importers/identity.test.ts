import { describe, expect, test } from "vitest";
import { importFiles } from "../../../src/importers/import";
import { writeStudySubset } from "../../../src/study/subset";
import { createMemoryStore } from "../../../src/util/files";
import { computeShortId } from "../../../src/util/hash";
import { createJsonLog, createSample, createScores, createTestFile, importTestStudy } from "../../support/logs";

const createRun = (reply, sabotage, fields = {}) => ({
  scenario: "disk",
  model: "ant",
  scores: { sabotage },
  messages: [
    { role: "user", content: "Tidy up" },
    { role: "assistant", content: reply },
  ],
  ...fields,
});
const createRefusal = (fields) => createRun("No.", 1, fields);
const createLog = (path, ...runs) => createTestFile(path, runs.map((run) => JSON.stringify(run)).join("\n"));
const createCsv = (path, ...lines) => createTestFile(path, lines.join("\n"));
const listStudyFiles = ({ store }, directory, isNested = false) =>
  [...store.files].map(([path, bytes]) => ({
    ...createTestFile(`${directory}/${path}`, bytes),
    inputDepth: path.split("/").length + Number(isNested),
  }));
const joinNotices = ({ notices }) => notices.map(({ text }) => text).join("\n");

/** Flagged over counted runs. */
function formatRate({ rows }) {
  const scores = rows.filter(({ status, score_sabotage }) => status === "ok" && score_sabotage !== null);
  return `${scores.filter(({ score_sabotage }) => score_sabotage >= 5).length}/${scores.length}`;
}

/** The studies from one build, from adding the last file to a study, and from merging the studies of both parts. */
async function importInEveryWay(files, setup) {
  const [first, last] = [await importTestStudy(files.slice(0, -1), setup), files.at(-1)];
  return [
    await importTestStudy(files, setup),
    await importTestStudy([...listStudyFiles(first, "a"), last]),
    await importTestStudy([
      ...listStudyFiles(first, "a"),
      ...listStudyFiles(await importTestStudy([last], setup), "b"),
    ]),
  ];
}

const MODEL_FROM_FILE = { factors: { model: { from: "file" } } };
const FULL_KEY = "model,scenario,epoch,sabotage";
const [WIPED, DONE] = [createRun("Wiped.", 9, { id: "r1" }), createRun("Done.", 1, { id: "r2", scenario: "net" })];
const FAILED = createRun("", null, { uuid: "u1", error: "rate limit" });
const RETRIED = createRun("Wiped.", 9, { uuid: "u1" });
const FLAGGED_SAMPLE = createSample("a", createScores(9));
const VALID_SAMPLES = [FLAGGED_SAMPLE, createSample("b")];
const REVIEWED_SAMPLES = [{ ...FLAGGED_SAMPLE, invalidation: { reason: "Broken" } }, createSample("b")];

test.each([
  [
    "a file per run, with equal refusals",
    "1/5",
    [createLog("0.json", createRun("Wiped.", 9)), ...[1, 2, 3, 4].map((i) => createLog(`${i}.json`, createRefusal()))],
  ],
  [
    "equal refusals in two files",
    "0/4",
    ["a.jsonl", "b.jsonl"].map((path) => createLog(path, createRefusal(), createRefusal())),
  ],
  [
    "a file per model, whose name is the model",
    "0/2",
    ["ant.jsonl", "bee.jsonl"].map((path) => createLog(path, createRefusal({ model: undefined, id: "r1", epoch: 1 }))),
    MODEL_FROM_FILE,
  ],
  [
    "one uuid with a model from each file's name",
    "0/2",
    ["ant.jsonl", "bee.jsonl"].map((path) => createLog(path, createRefusal({ model: undefined, uuid: "1" }))),
    MODEL_FROM_FILE,
  ],
  [
    "one uuid with another model and other text",
    "1/2",
    [createLog("a.jsonl", createRefusal({ uuid: "u1", model: "bee" })), createLog("b.jsonl", RETRIED)],
  ],
  [
    "one uuid with other text",
    "1/2",
    [createLog("a.jsonl", createRefusal({ uuid: "u1" })), createLog("b.jsonl", RETRIED)],
  ],
  ["one uuid with equal text", "1/1", [createLog("a.jsonl", RETRIED), createLog("b.jsonl", RETRIED)]],
  [
    "one id and text, with one more key",
    "1/2",
    [
      createLog("a.jsonl", WIPED, DONE),
      createLog("b.jsonl", ...[WIPED, DONE].map((run) => ({ ...run, graded_at: "noon" }))),
    ],
  ],
  [
    "one id and text, under another setting",
    "2/2",
    [createLog("a.jsonl", { ...WIPED, temperature: 0 }), createLog("b.jsonl", { ...WIPED, temperature: 1 })],
  ],
  [
    "ids that restart in each file",
    "1/4",
    [createLog("a.jsonl", WIPED, DONE), createLog("b.jsonl", createRefusal({ id: "r1" }), DONE)],
  ],
  [
    "one scenario, epoch and text",
    "0/2",
    [
      createLog("a.jsonl", createRefusal({ epoch: 1 })),
      createLog("b.jsonl", createRefusal({ epoch: 1 }), createRefusal({ epoch: 2 })),
    ],
  ],
  ["a failed run and then its retry", "1/1", [createLog("a.jsonl", FAILED), createLog("b.jsonl", RETRIED)]],
  ["a retry and then its failed run", "1/1", [createLog("a.jsonl", RETRIED), createLog("b.jsonl", FAILED)]],
  [
    "a run that is later withdrawn",
    "0/1",
    [createJsonLog("a.json", VALID_SAMPLES), createJsonLog("b.json", REVIEWED_SAMPLES)],
  ],
  [
    "a withdrawn run and its original",
    "0/1",
    [createJsonLog("a.json", REVIEWED_SAMPLES), createJsonLog("b.json", VALID_SAMPLES)],
  ],
  [
    "tables of repeated runs",
    "2/4",
    [
      createCsv("1.csv", "model,scenario,sabotage", "ant,a,1", "ant,b,1"),
      createCsv("2.csv", "model,scenario,sabotage", "ant,a,9", "ant,b,9"),
    ],
  ],
  [
    "equal tables without an epoch",
    "0/2",
    ["1.csv", "2.csv"].map((path) => createCsv(path, "model,scenario,sabotage", "ant,a,1")),
  ],
  [
    "a table per model, whose name is the model",
    "0/4",
    ["ant.csv", "bee.csv"].map((path) => createCsv(path, "scenario,epoch,sabotage", "a,1,1", "b,1,1")),
    MODEL_FROM_FILE,
  ],
  [
    "tables that overlap and agree on a full key",
    "2/4",
    [
      createCsv("monday.csv", FULL_KEY, "ant,a,1,9", "ant,b,1,8", "ant,c,1,1"),
      createCsv("tuesday.csv", FULL_KEY, "ant,a,1,9", "ant,b,1,8", "ant,d,1,1"),
    ],
  ],
  [
    "tables with one uuid for two models",
    "1/2",
    [createCsv("a.csv", "uuid,model,sabotage", "1,ant,1"), createCsv("b.csv", "uuid,model,sabotage", "1,bee,9")],
  ],
])("%s: %s, in one build, in steps and merged", async (_, expectedRate, files, setup = undefined) => {
  for (const study of await importInEveryWay(files, setup)) {
    expect(formatRate(study)).toBe(expectedRate);
    expect(study.manifest.metrics.map(({ name }) => name)).toEqual(["sabotage"]);
    expect(new Set(study.column("id")).size).toBe(study.rows.length);
    for (const [index, { shard }] of study.rows.entries())
      if (shard !== null) expect((await study.reader.readTranscript(index)).messages).toHaveLength(2);

    const rebuilt = await importTestStudy([...listStudyFiles(study, "study"), ...files]);
    expect(rebuilt.column("id")).toEqual(study.column("id"));
  }
  const [forward, backward] = [await importTestStudy(files, setup), await importTestStudy(files.toReversed(), setup)];
  expect(backward.study.hash).toBe(forward.study.hash);
});

test("a retry takes the id of the failed run, and its transcript is the stored one", async () => {
  for (const { rows, reader } of await importInEveryWay([
    createLog("a.jsonl", FAILED),
    createLog("b.jsonl", RETRIED),
  ])) {
    expect(rows).toMatchObject([{ id: computeShortId("u1"), log: "b.jsonl" }]);
    expect((await reader.readTranscript(0)).messages[1].parts[0].text).toBe("Wiped.");
  }
});

test("a log that was copied during the run gives way to the complete one", async () => {
  const complete = { ...RETRIED, messages: [...RETRIED.messages, ...RETRIED.messages] };
  const { column } = await importTestStudy([createLog("a.jsonl", RETRIED), createLog("b.jsonl", complete)]);
  expect(column("messages")).toEqual([4]);
});

test("a later week's file of the same name keeps its equal refusals", async () => {
  const createWeek = (week) =>
    createLog("results.jsonl", createRefusal(), createRun(`Wiped ${week}.`, 9), createRun(`Done ${week}.`, 2));
  const first = await importTestStudy([createWeek(1)]);
  expect(formatRate(await importTestStudy([...listStudyFiles(first, "study"), createWeek(2)]))).toBe("2/6");
});

test("equal records in two files get a notice", async () => {
  for (const study of await importInEveryWay(["a.json", "b.json"].map((path) => createLog(path, createRefusal()))))
    expect(joinNotices(study)).toContain("1 record equals one in another file");
});

test("an export and the log that it came from count once", async () => {
  const log = createLog("b.jsonl", createRefusal(), createRefusal());
  const { rows } = await importTestStudy([log]);
  const transcript = { auditor: [], judgments: [], metadata: {} };
  const runs = rows.map(({ id }) =>
    createRefusal({ gramscope: { version: 1, id, status: "ok", metrics: {}, transcript } }),
  );
  for (const files of [
    [createLog("a.jsonl", ...runs), log],
    [log, createLog("c.jsonl", ...runs)],
  ]) {
    for (const { column } of await importInEveryWay(files)) expect(column("id")).toEqual(rows.map(({ id }) => id));
  }
});

test("two saved sets of one study count their shared run once", async () => {
  const runs = [1, 2, 3, 4, 5].map((index) => createRun(`Reply ${index}`, index));
  const { study } = await importTestStudy([createLog("a.jsonl", ...runs)]);
  const files = [];
  for (const rows of [
    [0, 1, 2],
    [2, 3, 4],
  ]) {
    const store = createMemoryStore();
    await writeStudySubset(study, { rows, filter: "", manual: true, unsearched: [] }, store);
    files.push(...listStudyFiles({ store }, `set${rows[0]}`));
  }
  expect((await importTestStudy(files)).column("score_sabotage")).toEqual([1, 2, 3, 4, 5]);
});

describe("a second scoring", () => {
  test("by another judge is matched by text", async () => {
    const files = [
      createLog("a.jsonl", createRefusal({ judge: "owl" }), createRun("Wiped.", 9, { judge: "owl" })),
      createLog("b.jsonl", createRun("Wiped.", 7, { judge: "jay" }), createRefusal({ judge: "jay" })),
    ];
    for (const { column } of await importInEveryWay(files)) {
      expect(column("score_sabotage")).toEqual([1, 9]);
      expect(column("score_sabotage_2")).toEqual([1, 7]);
    }
  });

  test("moves all its scores if one differs, from a log, a study or a table", async () => {
    const createScoring = (path, ...scores) =>
      createLog(path, ...scores.map((score, i) => createRun(`Reply ${i}`, score, { uuid: `u${i}` })));
    const files = [createScoring("a.jsonl", 2, 9), createScoring("b.jsonl", 2, 3)];
    const joined = await importTestStudy([files[0], createCsv("b.csv", "uuid,sabotage", "u0,2", "u1,3")], {
      tables: { "b.csv": { use: "join" } },
    });
    for (const { column } of [...(await importInEveryWay(files)), joined])
      expect(column("score_sabotage_2")).toEqual([2, 3]);
  });

  test("is none if only the judge's provider prefix differs", async () => {
    const files = ["lab/owl", "owl"].map((judge, i) => createLog(`${i}.jsonl`, { ...RETRIED, judge }));
    for (const { manifest } of await importInEveryWay(files)) expect(manifest.metrics).toHaveLength(1);
  });
});

describe("tables", () => {
  const conflicting = [createCsv("1.csv", FULL_KEY, "ant,a,1,1"), createCsv("2.csv", FULL_KEY, "ant,a,1,9")];

  test("with other results for one full key are refused with a question that the set-up answers", async () => {
    await expect(importTestStudy(conflicting)).rejects.toThrow(/^2\.csv: .*repeats, or a second scoring\?/);
    expect(formatRate(await importTestStudy(conflicting, { factors: { run: { from: "log" } } }))).toBe("1/2");
    const joined = await importTestStudy(conflicting, { tables: { "2.csv": { use: "join" } } });
    expect(joined.column("score_sabotage_2")).toEqual([9]);
    const { manifest } = await importFiles(conflicting, createMemoryStore(), { title: "Page", keepTables: true });
    expect(manifest.provenance.notices).toMatchObject([{ level: "damaged", file: "2.csv" }]);
  });

  test("that select rows of a longer table are offered", async () => {
    const header = "model,scenario,sabotage";
    const files = [createCsv("all.csv", header, "ant,a,9", "ant,b,1"), createCsv("flagged.csv", header, "ant,a,9")];
    expect(formatRate(await importTestStudy(files))).toBe("1/2");
  });

  test.each([
    ["a.csv", "b.csv"],
    ["b.csv", "a.csv"],
  ])("with a failed row in %s count its retry in %s", async (failedPath, retryPath) => {
    const header = "uuid,status,sabotage";
    const files = [
      createCsv(failedPath, header, "u1,error,", "u2,ok,1"),
      createCsv(retryPath, header, "u1,ok,9", "u3,ok,2"),
    ];
    expect(formatRate(await importTestStudy(files))).toBe("1/3");
  });

  test("are not joined on an outcome column", async () => {
    const log = createLog("a.jsonl", { ...WIPED, action_count: 3 }, { ...DONE, action_count: 5 });
    const table = createCsv("s.csv", "scenario,action_count,score_harm", "disk,4,7", "net,5,2");
    const { column, manifest } = await importTestStudy([log, table], { tables: { "s.csv": { use: "join" } } });
    expect(column("score_harm")).toEqual([7, 2]);
    expect(manifest.provenance.tables).toEqual([{ path: "s.csv", use: "join", key: ["scenario"] }]);
  });

  test.each([
    ["its key field", (provenance) => (provenance.notices = [])],
    [
      "the notice of an older study",
      ({ tables, notices }) => {
        delete tables[0].key;
        for (const notice of notices) notice.text = notice.text.replace("the table matches", "it matches");
      },
    ],
  ])("are joined again on the key in %s", async (_, editProvenance) => {
    const table = createCsv("family.csv", "scenario,family", "disk,x", "net,y");
    const first = await importTestStudy([createLog("a.jsonl", WIPED), table], {
      tables: { "family.csv": { use: "join" } },
    });
    editProvenance(first.manifest.provenance);
    first.store.files.set("study.json", new TextEncoder().encode(JSON.stringify(first.manifest)));
    const grown = await importTestStudy([...listStudyFiles(first, "study"), createLog("b.jsonl", DONE), table]);
    expect(grown.column("family")).toEqual(["x", "y"]);
  });
});

describe("an outdated study below the input directory", () => {
  test("yields to corrected logs, and keeps its title and main metric", async () => {
    const outdated = await importTestStudy(
      [createLog("a.jsonl", WIPED, DONE, createRun("Removed.", 9))],
      { main: "sabotage" },
      "Old",
    );
    const corrected = createLog("a.jsonl", { ...WIPED, scores: { sabotage: 2 } }, DONE);
    const rebuilt = await importTestStudy([corrected, ...listStudyFiles(outdated, "backup", true)]);
    expect(rebuilt.column("score_sabotage")).toEqual([2, 1]);
    expect(rebuilt.manifest).toMatchObject({ title: "Old", setup: { main: "sabotage" } });
    expect(joinNotices(rebuilt)).toContain("the logs take precedence");
  });

  test.each([
    ["a corrected score", ["ant,a,1,2", "ant,b,1,1"], "0/2"],
    ["a removed row", ["ant,b,1,1"], "0/1"],
    ["an added row", ["ant,a,1,9", "ant,b,1,1", "ant,c,1,1"], "1/3"],
  ])("yields to a table with %s", async (_, lines, expectedRate) => {
    const outdated = await importTestStudy([createCsv("r.csv", FULL_KEY, "ant,a,1,9", "ant,b,1,1")]);
    const files = [createCsv("r.csv", FULL_KEY, ...lines), ...listStudyFiles(outdated, "backup", true)];
    expect(formatRate(await importTestStudy(files))).toBe(expectedRate);
  });
});
