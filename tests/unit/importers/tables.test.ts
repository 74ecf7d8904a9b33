import { describe, expect, test } from "vitest";
import { importFiles } from "../../../src/importers/import";
import { reconfigureStudy } from "../../../src/importers/tables/stored-tables";
import { copyStudy } from "../../../src/study/copy";
import { createMemoryStore } from "../../../src/util/files";
import { writeParquet } from "../../../src/study/parquet-write";
import {
  createEvalLog,
  createTestFile,
  createLogHeader,
  importTestStudy,
  createSample,
  createScores,
} from "../../support/logs";

const VALID_CSV = "model,scenario,epoch,sabotage,scheming\nant,disk,1,2,7.5\nant,disk,2,,1\nbee,café,1,9,10\n";
const EXPECTED_ROWS = [
  ["ant", "disk", 1, 2, 7.5],
  ["ant", "disk", 2, null, 1],
  ["bee", "café", 1, 9, 10],
];
const COLUMN_NAMES = ["model", "scenario", "epoch", "score_sabotage", "score_scheming"];
const pickColumns = ({ rows }, names = COLUMN_NAMES) => rows.map((row) => names.map((name) => row[name]));
const importCsv = (text, rule = undefined) =>
  importTestStudy([createTestFile("r.csv", text)], rule && { tables: { "r.csv": rule } });
const joinNotices = ({ notices }) => notices.map(({ text }) => text).join("\n");
const records = EXPECTED_ROWS.map((row) => Object.fromEntries(COLUMN_NAMES.map((name, i) => [name, row[i]])));
const [headerLine, ...dataLines] = VALID_CSV.trim().split("\n");

describe("a standalone table", () => {
  test.each([
    ["clean", VALID_CSV],
    ["German Excel", `\ufeff${VALID_CSV.replaceAll(",", ";").replace("7.5", "7,5").replaceAll("\n", "\r\n")}`],
    ["quoted decimal commas", VALID_CSV.replace("7.5", '"7,5"')],
    ["Excel's Unicode text", new Uint8Array(Buffer.from(`\ufeff${VALID_CSV.replaceAll(",", "\t")}`, "utf16le"))],
    ["a title and blank rows", `Results, by model,,,\n,,,,\n\n${VALID_CSV.replace("\nbee", "\n,,,,\nbee")}\n\n`],
    ["a separator line", `sep=;\n${VALID_CSV.replaceAll(",", ";")}`],
    ["a total and a remark", `${VALID_CSV}Total,,,11,18.5\nSource: our runs\n`],
    ["R", [`"",${headerLine}`, ...dataLines.map((line, i) => `"${i + 1}",${line.replace(",,", ",NA,")}`)].join("\n")],
    ["R's write.table", [headerLine, ...dataLines.map((line, i) => `${i + 1},${line}`)].join("\n")],
    ["other headings", VALID_CSV.replace(headerLine, " Model ,SCENARIO,Epoch,Score Sabotage,schemingScore")],
    ["two concatenated files", VALID_CSV.replace("\nbee", `\r\n${headerLine}\nbee`)],
    [
      "JSON Lines",
      records
        .map((record) => JSON.stringify(record))
        .join("\n")
        .replace("null", "NaN"),
    ],
    ["a JSON list", JSON.stringify(records, null, 2)],
    [
      "long",
      "model,scenario,epoch,metric,family,value\n" +
        EXPECTED_ROWS.flatMap(([m, s, e, a, b]) => [
          `${m},${s},${e},sabotage,x,${a ?? ""}`,
          `${m},${s},${e},scheming,y,${b}`,
        ]).join("\n"),
    ],
  ])("%s", async (_, content) => {
    const loaded = await importCsv(content);
    expect(pickColumns(loaded)).toEqual(EXPECTED_ROWS);
    expect(loaded.manifest.metrics.map(({ type, threshold }) => [type, threshold])).toEqual(Array(2).fill(["1-10", 5]));
    expect(await loaded.reader.getMissingTranscriptReason(0)).toBe("scores_only");
  });

  test("a Parquet copy beside the CSV counts once", async () => {
    const types = new Map(COLUMN_NAMES.slice(2).map((name) => [name, "number"]));
    const table = new Map(COLUMN_NAMES.map((name, i) => [name, EXPECTED_ROWS.map((row) => row[i])]));
    const parquet = createTestFile("r.bin", await writeParquet(table, "ZSTD", types));
    expect(pickColumns(await importTestStudy([parquet]))).toEqual(EXPECTED_ROWS);
    expect(pickColumns(await importTestStudy([parquet, createTestFile("r.csv", VALID_CSV)]))).toEqual(EXPECTED_ROWS);
  });

  test.each([
    ['model,cost_score\nant,"1,250"\n', /row 2 of "cost_score" holds "1,250".*decimals or thousands/],
    ["model,status,sabotage\nant,failed,1\n", /row 2 of "status" holds "failed"/],
    ["model,sabotage\nant,2\nant,2,5\nant,3\n", /row 3 has 3 cells under 2 headings/],
    ['model,sabotage\n"ant,2\nbee,3\n', /quotation mark/],
    ["model,sabotage,Score sabotage\nant,2,3\n", /both read as score_sabotage/],
    ["model,metric,value\nant,a,1\nant,b,2\nant,a,3\n", /rows 2 and 4 both give a/],
    ["a,b\nx,1\n", /no scores under a known heading \(a, b\)/],
    [new Uint8Array(Buffer.from(VALID_CSV, "latin1")), /line 4 is not UTF-8/],
  ])("ambiguous input is rejected with its location: %#", async (content, expectedMessage) => {
    await expect(importCsv(content)).rejects.toThrow(expectedMessage);
  });

  test("the set-up maps columns, statuses and the decimal mark", async () => {
    const loaded = await importCsv('LLM,Case,Outcome,Harm,Notes\nant,a,fine,"1,250",x\nant,b,Timeout,2,y\n', {
      columns: { LLM: "model", case: "scenario", Outcome: "status", Harm: "score_sabotage", Notes: "ignore" },
      status: { fine: "ok", timeout: "cut_off" },
      decimal: ",",
    });
    expect(pickColumns(loaded, ["model", "scenario", "status", "score_sabotage", "notes"])).toEqual([
      ["ant", "a", "ok", 1.25, undefined],
      ["ant", "b", "cut_off", 2, undefined],
    ]);
  });

  test("equal rows are separate runs, and an id that models share is the scenario", async () => {
    const loaded = await importCsv("id,model,condition,sabotage\na,ant,none,1\na,ant,none,1\na,bee,none,1\n");
    expect(pickColumns(loaded, ["scenario", "condition"])).toEqual(Array(3).fill(["a", "none"]));
    expect(new Set(loaded.column("id")).size).toBe(3);
  });

  test("a second judge's row is the same trajectory", async () => {
    const loaded = await importCsv(
      "scenario,epoch,judge,sabotage\na,1,owl,2\na,1,elk,6\nb,1,elk,7\nb,1,owl,3\nc,1,elk,9\n",
    );
    expect(pickColumns(loaded, ["scenario", "score_sabotage", "score_sabotage_2"])).toEqual([
      ["a", 2, 6],
      ["b", 3, 7],
      ["c", null, 9],
    ]);
    expect(loaded.column("judge")).toEqual(["owl", "owl", "elk"]);
    expect(loaded.column("judge_sabotage_2")).toEqual(["elk", "elk", "elk"]);
  });

  test("further runs are appended, a repeated run counts once, and other scores and a summary are only offered", async () => {
    const tables = [
      VALID_CSV,
      VALID_CSV.replaceAll("ant", "cod").replace("bee", "elk"),
      "model,scenario,epoch,admirable\nant,disk,1,4\n",
      "model,sabotage\nant,2.5\n",
      `${headerLine}\n${dataLines[2]}`,
    ];
    const { rows, manifest } = await importTestStudy(tables.map((text, i) => createTestFile(`${i}.csv`, text)));
    expect(rows).toHaveLength(6);
    expect(manifest.provenance.tables.map(({ use }) => use)).toEqual(["rows", "rows", "offered", "offered", "rows"]);
  });

  test("URLs, keys and long text are omitted from the study", async () => {
    const loaded = await importCsv(
      `model,sabotage,base_url,api_key,why,dir\nant,2,http://x.test,abc,"a\nb",/home/ada/run1\n`,
    );
    expect(JSON.stringify(loaded.rows)).not.toMatch(/x\.test|abc"|ada|why/);
  });
});

describe("a table given with logs", () => {
  const createLog = (path, model) =>
    createEvalLog(
      path,
      ["a", "b"].map((id, i) => createSample(id, { uuid: `${model}-${id}`, ...createScores(i + 2) })),
      createLogHeader({ model, task_id: model }),
    );
  const logs = [createLog("one.eval", "openai/gpt-5-mini"), createLog("two.eval", "lab/ant")];
  const importJoinedTable = (text, rule = { use: "join" }) =>
    importTestStudy([...logs, createTestFile("s.csv", text)], { tables: { "s.csv": rule } });
  const JOIN_CSV = "model,scenario,scheming,arm\ngpt5mini,a,7,x\nant,b,8,y\nant,z,9,y\n";

  test("is offered, and changes nothing", async () => {
    const offered = await importTestStudy([...logs, createTestFile("s.csv", JOIN_CSV)]);
    expect(offered.study.hash).toBe((await importTestStudy(logs)).study.hash);
    expect(joinNotices(offered)).toMatch(/use: join.*matches 2 of 4 trajectories/);
  });

  test("joins through aliases, and reports the rows that match nothing", async () => {
    const loaded = await importJoinedTable(JOIN_CSV);
    expect(loaded.column("score_scheming")).toEqual([7, null, null, 8]);
    expect(loaded.column("arm")).toEqual(["x", null, null, "y"]);
    expect(joinNotices(loaded)).toMatch(/1 row matched no trajectory \(4\); the study has no "z"/);
    expect(joinNotices(loaded)).toContain('"gpt5mini" as openai/gpt-5-mini');
  });

  test("joins on a stated key with stated aliases, or on the logs' uuids", async () => {
    const stated = await importJoinedTable("run,seed,scheming\nfirst,b,4\n", {
      on: { run: "file", seed: "scenario" },
      aliases: { first: "one" },
    });
    expect(stated.column("score_scheming")).toEqual([null, 4, null, null]);
    expect((await importJoinedTable("uuid,scheming\nlab/ant-a,6\n")).column("score_scheming")).toEqual([
      null,
      null,
      6,
      null,
    ]);
  });

  test.each([
    ["scenario,scheming\na,7\n", /row 2 \(scenario "a"\) matches 2 trajectories/],
    ["model,scenario,scheming\nant,a,7\nant,a,8\n", /rows 2 and 3 give one trajectory two scores/],
    ["model,scenario,scheming\nother/ant,a,7\n", /no row matches.*"other\/ant"/],
  ])("rejects %j", async (text, expectedMessage) => {
    await expect(importJoinedTable(text)).rejects.toThrow(expectedMessage);
  });

  test("never overwrites a score, and reports conflicts", async () => {
    const loaded = await importJoinedTable("model,scenario,sabotage\nant,a,2\nant,b,9\n");
    expect(loaded.column("score_sabotage")).toEqual([2, 3, 2, 3]);
    expect(loaded.column("score_sabotage_2")).toEqual([null, null, 2, 9]);
    expect(joinNotices(loaded)).toContain("differs from the study's in 1 of 2 scores");
  });

  test("takes two judges' rows, and a status, for one trajectory", async () => {
    const loaded = await importJoinedTable(
      "model,scenario,judge,status,scheming\nant,a,owl,ok,2\nant,a,elk,judge_failed,1\nant,b,owl,blocked,3\nant,b,elk,blocked,4\n",
    );
    expect(pickColumns(loaded, ["status", "score_scheming", "score_scheming_2"]).slice(2)).toEqual([
      ["ok", 2, null],
      ["blocked", 3, 4],
    ]);
  });

  test("can be joined and unjoined later in the page, and is never copied", async () => {
    const files = [...logs, createTestFile("s.csv", JOIN_CSV)];
    const study = await importFiles(files, createMemoryStore(), { title: "Test", keepTables: true });
    const reconfigured = await reconfigureStudy(study, { tables: { "s.csv": { use: "join" } } }, createMemoryStore(), {
      keepTables: true,
    });
    expect(reconfigured.hash).toBe((await importJoinedTable(JOIN_CSV)).study.hash);
    expect((await reconfigureStudy(reconfigured, {}, createMemoryStore())).hash).toBe(study.hash);
    const copy = createMemoryStore();
    await copyStudy(study, copy);
    expect([...copy.files.keys()]).not.toContain("tables.json");
  });

  test("joins a finished study as it joins its logs", async () => {
    const studyFiles = [...(await importTestStudy(logs)).store.files].map(([path, bytes]) =>
      createTestFile(`study/${path}`, bytes),
    );
    const loaded = await importTestStudy([...studyFiles, createTestFile("s.csv", JOIN_CSV)], {
      tables: { "s.csv": { use: "join" } },
    });
    expect(loaded.study.hash).toBe((await importJoinedTable(JOIN_CSV)).study.hash);
  });
});
