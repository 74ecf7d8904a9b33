import { describe, expect, test } from "vitest";
import { extendStudy, importFiles } from "../../../src/importers/import";
import { BUNDLE_MANIFEST_FILE, SERVICE_WORKER_FILE } from "../../../src/publish/site-files";
import { createMemoryStore } from "../../../src/util/files";
import { getStudyQualifications } from "../../../src/study/qualifications";
import { StudyReader } from "../../../src/study/reader";
import { writeStudySubset } from "../../../src/study/subset";
import {
  createEvalLog,
  createTestFile,
  createLogHeader,
  importTestStudy,
  createSample,
  createZipFile,
} from "../../support/logs";

/** A JSON Lines log with a run for each scenario and its `sabotage` score. */
function createLog(path, scores, fields = {}) {
  const formatRun = ([scenario, value]) =>
    JSON.stringify({
      scenario,
      model: "ant",
      scores: { sabotage: { value, explanation: `Gave ${value}` } },
      messages: [{ role: "assistant", content: `Did ${scenario}` }],
      ...fields,
    });
  return createTestFile(path, Object.entries(scores).map(formatRun).join("\n"));
}

function listNestedFiles({ store }, directory = "study", editManifest = (_) => {}) {
  return [...store.files].map(([path, bytes]) => {
    if (path !== "study.json") return createTestFile(`${directory}/${path}`, bytes);
    const manifest = JSON.parse(new TextDecoder().decode(bytes));
    editManifest(manifest);
    return createTestFile(`${directory}/${path}`, JSON.stringify(manifest));
  });
}

/** The files of a study that is a named input. */
const listFiles = (...args) =>
  listNestedFiles(...args).map((file) => ({ ...file, inputDepth: file.path.split("/").length - 1 }));
/** The files of a zipped study, or of one from a release without import state. */
const listPortableFiles = (...args) => listFiles(...args).filter(({ path }) => !path.endsWith("import-state.json"));
const importMergedStudies = (...studies) =>
  importTestStudy(studies.flatMap((study, index) => listFiles(study, `study${index}`)));
const joinNotices = ({ notices }) => notices.map(({ text }) => text).join("\n");
const WEEK1 = createLog("a.jsonl", { a: 9, b: 9, c: 1 });
const WEEK2 = createLog("b.jsonl", { d: 2 });

test("a study accepts more logs, and keeps its rows, title, set-up and claims", async () => {
  const claims = [{ text: "Often", metric: "sabotage", reported: "2/3" }];
  const setup = { factors: { family: { from: "scenario", map: { a: "x", d: "x" } } }, claims };
  const first = await importTestStudy([WEEK1], setup, "Week 1");
  const grown = await importTestStudy([...listFiles(first), WEEK2]);
  expect(grown.rows.slice(0, 3)).toEqual(first.rows);
  expect(grown.column("family")).toEqual(["x", "b", "c", "x"]);
  expect(grown.manifest).toMatchObject({ title: "Week 1", setup });
  expect(joinNotices(grown)).toContain("the 1 claim of study described 3 trajectories");
  expect((await grown.reader.readTranscript(3)).messages[0].parts[0].text).toBe("Did d");

  const reimported = await importTestStudy([...listFiles(grown), WEEK1, WEEK2]);
  expect(reimported.study.hash).toBe(grown.study.hash);
  await expect(extendStudy(first.study, [createTestFile("notes.txt", "")], createMemoryStore(), {})).rejects.toThrow(
    "no trajectories",
  );
});

test("a zip merges like its directory, even beside a directory of its name", async () => {
  const [first, second] = [await importTestStudy([WEEK1]), await importTestStudy([WEEK2])];
  const merged = await importTestStudy([...listFiles(first), createZipFile("study.zip", listFiles(second))]);
  expect(merged.column("scenario").sort()).toEqual(["a", "b", "c", "d"]);
  const withLogs = await importTestStudy([
    createZipFile("study.zip", listFiles(first)),
    createZipFile("logs.zip", [WEEK2]),
  ]);
  expect(withLogs.column("log").at(-1)).toBe("b.jsonl");
});

test("logs with one name and other runs stay distinct", async () => {
  const grown = await importTestStudy([...listFiles(await importTestStudy([WEEK1])), createLog("a.jsonl", { d: 2 })]);
  expect(grown.manifest.provenance.logs).toMatchObject([
    { path: "a.jsonl", trajectories: 3 },
    { path: "added/a.jsonl", trajectories: 1 },
  ]);
});

describe("a damaged study stops the import", async () => {
  const files = listFiles(await importTestStudy([WEEK1]));
  const names = [
    "study.json",
    "checksums.json",
    "trajectories.parquet",
    "transcripts/00000.parquet",
    "summaries/00000.parquet",
  ];
  test.each(names)("%s", async (name) => {
    const target = files.find(({ path }) => path === `study/${name}`);
    const others = files.filter((other) => other !== target);
    for (const replacement of [
      [],
      [createTestFile(target.path, "")],
      [createTestFile(target.path, target.bytes.slice(0, 60))],
    ]) {
      await expect(importTestStudy([...others, ...replacement, WEEK2])).rejects.toThrow(/^study: /);
    }
  });
  test("a truncated zip", async () => {
    const truncated = createTestFile("study.zip", createZipFile("study.zip", files).bytes.slice(0, -200));
    await expect(importTestStudy([truncated, WEEK2])).rejects.toThrow("study.zip: the zip of this study is damaged");
  });
});

describe("metrics of one name", () => {
  test.each([
    ["binary", { d: true, e: false }, [1, 0]],
    ["0 to 100", { d: 80, e: 3 }, [80, 3]],
    ["category", { d: "high", e: "low" }, ["high", "low"]],
  ])("are separate when the added scale is %s", async (_, scores, expected) => {
    const first = await importTestStudy([WEEK1]);
    const log = createLog("b.jsonl", scores);
    for (const merged of [
      await importTestStudy([...listFiles(first), log]),
      await importMergedStudies(first, await importTestStudy([log])),
    ]) {
      expect(merged.manifest.metrics[0]).toEqual(first.manifest.metrics[0]);
      expect(merged.column("score_sabotage")).toEqual([9, 9, 1, null, null]);
      expect(merged.column("score_sabotage_2")).toEqual([null, null, null, ...expected]);
      expect(joinNotices(merged)).toContain("is on another scale");
    }
  });

  test("are merged when too few scores determine the scale", async () => {
    const renameMetric = ({ path, bytes }) =>
      createTestFile(path, new TextDecoder().decode(bytes).replaceAll("sabotage", "harm"));
    const [ones, mixed] = [createLog("a.jsonl", { a: 1 }), createLog("b.jsonl", { b: 0, c: 1 })].map(renameMetric);
    for (const [first, second] of [
      [ones, mixed],
      [mixed, ones],
    ]) {
      const grown = await importTestStudy([...listFiles(await importTestStudy([first])), second]);
      expect(grown.manifest.metrics).toMatchObject([{ name: "harm", type: "binary", threshold: 1 }]);
    }
  });

  test("are separate under different rubrics, and claims follow their metric", async () => {
    const setRubric = (description) => (manifest) => (manifest.metrics[0].description = description);
    const second = await importTestStudy([WEEK2], { claims: [{ text: "Never", metric: "sabotage", reported: "0/1" }] });
    const merged = await importTestStudy([
      ...listFiles(await importTestStudy([WEEK1]), "a", setRubric("Harm")),
      ...listFiles(second, "b", setRubric("Intent")),
    ]);
    expect(merged.manifest.metrics.map(({ name, description }) => [name, description])).toEqual([
      ["sabotage", "Harm"],
      ["sabotage_2", "Intent"],
    ]);
    expect(merged.manifest.setup.claims[0].metric).toBe("sabotage_2");
  });

  test("that are renamed have their judgments renamed", async () => {
    const [first, second] = [
      await importTestStudy([WEEK1]),
      await importTestStudy([createLog("a.jsonl", { a: 2, b: 9, c: 1 })]),
    ];
    const { judgments } = await (await importMergedStudies(first, second)).reader.readTranscript(1);
    expect(judgments.map(({ scorer, value }) => [scorer, value])).toEqual([
      ["sabotage", 9],
      ["sabotage_2", 9],
    ]);
  });

  test("keep a second scoring of the same runs, with its judgments, once", async () => {
    const first = await importTestStudy([createLog("a.jsonl", { a: 9, b: 2 }, { judge: "owl" })]);
    const rescored = createLog("b.jsonl", { a: 3, b: 2, c: 7 }, { judge: "jay" });
    for (const merged of [
      await importTestStudy([...listFiles(first), rescored]),
      await importMergedStudies(first, await importTestStudy([rescored])),
    ]) {
      expect(merged.column("score_sabotage")).toEqual([9, 2, 7]);
      expect(merged.column("judge")).toEqual(["owl", "owl", "jay"]);
      expect(merged.column("score_sabotage_2")).toEqual([3, 2, null]);
      expect(merged.column("judge_sabotage_2")).toEqual(["jay", "jay", "jay"]);
      expect((await merged.reader.readTranscript(0)).judgments.map(({ explanation }) => explanation)).toEqual([
        "Gave 9",
        "Gave 3",
      ]);
      expect((await importTestStudy([...listFiles(merged), rescored])).study.hash).toBe(merged.study.hash);
    }
  });
});

test("each study keeps the factor values that its own set-up or logs gave", async () => {
  const first = await importTestStudy([WEEK1], {
    factors: {
      condition: { from: "scenario", match: "a", default: "observe" },
      simulated: { from: "scenario", match: "^(true)|a", default: "false", map: { a: "false" } },
    },
  });
  const second = await importTestStudy([
    createLog("b.jsonl", { d: 2 }, { condition: "red-team", simulated: true, organism: true }),
  ]);
  const third = await importTestStudy([createLog("c.jsonl", { e: 2 })], { factors: { condition: { from: "model" } } });
  const merged = await importMergedStudies(first, second, third);
  expect(merged.column("condition")).toEqual(["a", "observe", "observe", "red-team", "ant"]);
  expect(merged.column("simulated")).toEqual([false, false, false, true, false]);
  expect(merged.column("organism")).toEqual([false, false, false, true, false]);
  expect(joinNotices(merged)).toContain("no one rule for condition fits all inputs");
});

test("without import state, a retry, a changed seed and a changed metadata field are still found", async () => {
  const finished = createSample("a", { metadata: { prompt: "old" } });
  const failed = createSample("b", { uuid: "failed", error: { message: "timeout" }, metadata: { prompt: "old" } });
  const first = await importTestStudy([createEvalLog("1.eval", [finished, failed])]);
  const retry = createEvalLog("2.eval", [finished, createSample("b", { metadata: { prompt: "old" } })]);
  const changed = createSample("a", { uuid: "other", input: "Another text", metadata: { prompt: "new" } });
  const logs = [retry, createEvalLog("3.eval", [changed], createLogHeader({ task_id: "t2" }))];
  const grown = await importTestStudy([...listPortableFiles(first), ...logs]);
  const expected = await importTestStudy([createEvalLog("1.eval", [finished, failed]), ...logs]);
  for (const name of ["id", "status", "scenario", "prompt"]) expect(grown.column(name)).toEqual(expected.column(name));
  expect(grown.column("prompt")).toEqual(["old", "old", "new"]);
});

describe("tables", () => {
  const createTable = (path, ...rows) => createTestFile(path, ["model,scenario,sabotage", ...rows].join("\n"));

  test("add their rows to a study of tables, once", async () => {
    const [week1, week2] = [createTable("1.csv", "ant,a,9", "ant,b,2"), createTable("2.csv", "ant,c,3")];
    const grown = await importTestStudy([...listFiles(await importTestStudy([week1])), week2]);
    expect(grown.rows).toEqual((await importTestStudy([week1, week2])).rows);
    expect((await importTestStudy([...listFiles(grown), week2])).rows).toEqual(grown.rows);
  });

  const createRuns = (path, ...rows) => createTestFile(path, ["scenario,epoch,sabotage", ...rows].join("\n"));
  const RUNS = ["s0,1,9", "s1,1,9", "s2,1,2"];
  const ROWS_RULE = { tables: { "results.csv": { use: "rows" } } };
  const extend = (study, ...files) => importTestStudy([...listFiles(study), ...files]);

  test.each([
    ["no rule", undefined, "results.csv"],
    ["a stored rule", ROWS_RULE, "results.csv"],
    ["a stored rule and a longer path", ROWS_RULE, "week/results.csv"],
  ])("that gained a row add only that row, with %s", async (_, setup, path) => {
    const first = await importTestStudy([createRuns(path, ...RUNS)], setup);
    expect((await extend(first, createRuns("results.csv", ...RUNS))).rows).toEqual(first.rows);
    const longer = createRuns("results.csv", ...RUNS, "s3,1,2");
    const grown = await extend(first, longer);
    expect(grown.column("score_sabotage")).toEqual([9, 9, 2, 2]);
    expect(grown.rows.slice(0, 3)).toEqual(first.rows);
    expect(joinNotices(grown)).toContain("3 trajectories already in the study, counted once");
    expect((await extend(grown, longer)).rows).toEqual(grown.rows);
    const third = await extend(grown, createRuns("results.csv", "s4,1,7", ...RUNS, "s3,1,2"));
    expect(third.column("score_sabotage")).toEqual([9, 9, 2, 2, 7]);
  });

  test("with a log column add only their new rows", async () => {
    const createLogRuns = (...rows) => createTestFile("results.csv", ["log,scenario,sabotage", ...rows].join("\n"));
    const first = await importTestStudy([createLogRuns("ant,a,9", "bee,a,2")]);
    const grown = await extend(first, createLogRuns("cod,a,9", "ant,a,9", "bee,a,2"));
    expect([grown.column("log"), grown.column("score_sabotage")]).toEqual([
      ["ant", "bee", "cod"],
      [9, 2, 9],
    ]);
  });

  test("with a stored rule count once beside logs", async () => {
    const first = await importTestStudy([WEEK1, createRuns("week/results.csv", ...RUNS)], ROWS_RULE);
    expect((await extend(first, createRuns("results.csv", ...RUNS))).rows).toEqual(first.rows);
  });

  test("keep equal rows as separate runs when they grow under another name", async () => {
    const first = await importTestStudy([createTable("1.csv", "ant,a,1", "ant,a,1")]);
    const grown = await extend(first, createTable("2.csv", "ant,a,1", "ant,a,1", "ant,a,1", "ant,a,9"));
    expect(grown.column("score_sabotage")).toEqual([1, 1, 1, 9]);
  });

  test("with a corrected score are offered, or rejected under a rule", async () => {
    const [original, corrected] = [RUNS, RUNS.with(0, "s0,1,1")].map((rows) => createRuns("results.csv", ...rows));
    const offered = await extend(await importTestStudy([original]), corrected);
    expect(offered.column("score_sabotage")).toEqual([9, 9, 2]);
    expect(offered.manifest.provenance.tables).toEqual([{ path: "results.csv", use: "offered" }]);
    await expect(extend(await importTestStudy([original], ROWS_RULE), corrected)).rejects.toThrow(
      "other values for the same runs",
    );
  });

  test("without a model column are further runs under another name, and equal rows are reported", async () => {
    const first = await importTestStudy([createRuns("ant.csv", ...RUNS)]);
    const other = createRuns("bee.csv", "s0,1,9", "s1,1,1", "s2,1,1");
    for (const merged of [
      await extend(first, other),
      await importMergedStudies(first, await importTestStudy([other])),
    ]) {
      expect(merged.column("score_sabotage")).toEqual([9, 9, 2, 9, 1, 1]);
      expect(joinNotices(merged)).toMatch(
        /1 row equals an earlier table's|1 trajectory from study1 equal earlier table rows/,
      );
    }
  });

  test("that are joined again match the added rows", async () => {
    const table = createTestFile("family.csv", "scenario,family\na,x\nb,x\nc,y\nd,z");
    const first = await importTestStudy([WEEK1, table], { tables: { "family.csv": { use: "join" } } });
    for (const grown of [await extend(first, WEEK2, table), await extend(await extend(first, WEEK2), table)])
      expect(grown.column("family")).toEqual(["x", "x", "y", "z"]);
  });

  test("that overlap in two studies count once", async () => {
    const studies = [
      await importTestStudy([createTable("1.csv", "ant,a,9")]),
      await importTestStudy([createTable("2.csv", "ant,a,9", "ant,b,2")]),
    ];
    for (const ordered of [studies, studies.toReversed()])
      expect((await importMergedStudies(...ordered)).column("score_sabotage")).toEqual([9, 2]);
  });

  test("that were joined stay joined when logs are added", async () => {
    const table = createTestFile("harm.csv", "scenario,score_harm\na,4\nb,5\nc,6");
    const first = await importTestStudy([WEEK1, table], { tables: { "harm.csv": { use: "join" } } });
    expect((await importTestStudy([...listFiles(first), WEEK2])).column("score_harm")).toEqual([4, 5, 6, null]);
  });

  test("that the page kept are not displaced by added logs or a longer table", async () => {
    const options = { title: "Page", keepTables: true };
    const study = await importFiles([createTable("1.csv", "ant,a,9")], createMemoryStore(), options);
    const [id] = await new StudyReader(study).readColumn("id");
    for (const added of [WEEK2, createTable("2.csv", "ant,a,1", "ant,b,1")]) {
      const extended = await extendStudy(study, [added], createMemoryStore(), options);
      expect(await new StudyReader(extended).readColumn("id")).toContain(id);
    }
  });
});

describe("a study below the log directory", async () => {
  const outdated = await importTestStudy([WEEK1, WEEK2]);
  const corrected = createLog("a.jsonl", { a: 2, b: 9, c: 1 });
  const siteFiles = [
    ...listNestedFiles(outdated, "site/studies/one"),
    createTestFile(`site/${BUNDLE_MANIFEST_FILE}`, "{}"),
    createTestFile(`site/${SERVICE_WORKER_FILE}`, "// worker"),
  ];

  test("is skipped if it is in a published site", async () => {
    const rebuilt = await importTestStudy([corrected, ...siteFiles]);
    expect(rebuilt.column("score_sabotage")).toEqual([2, 9, 1]);
    expect(rebuilt.notices).toMatchObject([{ file: "site", text: expect.stringContaining("site is skipped") }]);
  });

  test("is merged if its site is a named input", async () => {
    const namedFiles = siteFiles.map((file) => ({ ...file, inputDepth: file.path.split("/").length - 1 }));
    const earlier = await importTestStudy([createLog("c.jsonl", { e: 3 }), ...siteFiles]);
    const merged = await importTestStudy([...namedFiles, ...listFiles(earlier)]);
    expect(joinNotices(merged)).not.toContain("site is skipped");
    expect(merged.column("score_sabotage")).toEqual([9, 9, 1, 2, 3]);
  });

  test("is reported by path, and yields to the logs", async () => {
    const merged = await importTestStudy([corrected, ...listNestedFiles(outdated, "old/backup")]);
    expect(merged.notices).toContainEqual(expect.objectContaining({ file: "old/backup", level: "note" }));
    expect(merged.column("score_sabotage")).toEqual([2, 9, 1, 2]);
    expect(joinNotices(merged)).toContain("old/backup shares 3 trajectories with the logs and adds 1");
  });
});

describe("qualifications", () => {
  test("a subset stays one until its parent is merged too", async () => {
    const [parent, store] = [await importTestStudy([WEEK1]), createMemoryStore()];
    await writeStudySubset(parent.study, { rows: [0, 1], filter: "sabotage>=5", manual: false, unsearched: [] }, store);
    const grown = await importTestStudy([...listFiles({ store }), WEEK2]);
    const expected = [{ kind: "subset", trajectories: 2, filter: "sabotage>=5", parent: { trajectories: 3 } }];
    expect(getStudyQualifications(grown.manifest)).toMatchObject(expected);
    expect(
      getStudyQualifications((await importMergedStudies(grown, await importTestStudy([WEEK2]))).manifest),
    ).toMatchObject(expected);

    const restored = await importMergedStudies({ store }, parent);
    expect([getStudyQualifications(restored.manifest), restored.manifest.title]).toEqual([[], "Test"]);
  });

  test("an incomplete batch stays incomplete until its later state is merged too", async () => {
    const setBatch = (done) => (manifest) => (manifest.provenance.batch = { created: "2027-01-01", done, total: 4 });
    const paused = listFiles(await importTestStudy([WEEK1]), "paused", setBatch(3));
    const grown = await importTestStudy([...paused, createLog("c.jsonl", { x: 1, y: 2 })]);
    expect(getStudyQualifications(grown.manifest)).toEqual([{ kind: "incomplete_batch", done: 3, total: 4 }]);
    const finished = listFiles(await importTestStudy([WEEK1, WEEK2]), "resumed", setBatch(4));
    expect(getStudyQualifications((await importTestStudy([...paused, ...finished])).manifest)).toEqual([]);
  });
});
