import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, describe, expect, test } from "vitest";
import { iterateParquetRows, openParquetFile } from "../../../src/importers/tables/parquet-file";
import { createTestFile, importTestStudy } from "../../support/logs";
import { createWorkbook } from "../../support/workbook";

const pickColumns = ({ rows }, ...names) => rows.map((row) => names.map((name) => row[name]));
const joinNotices = ({ notices }) => notices.map(({ text }) => text).join("\n");

describe("a workbook", () => {
  const HEADER = ["model", "scenario", "sabotage"];
  const ROWS = [
    ["ant", "a", 2],
    ["ant", "b", 7.5],
    ["bee", "a", 9],
  ];
  const importWorkbook = (sheets, mergedRanges = [], setup = undefined) =>
    importTestStudy([createWorkbook("r.xlsx", sheets, mergedRanges)], setup);
  const pickScores = (loaded) => pickColumns(loaded, "model", "scenario", "score_sabotage");

  test("gives the same rows and ids as its CSV, below a title and beside a sheet of notes", async () => {
    const indentedRows = [HEADER, ROWS[0], [], ...ROWS.slice(1), ["Total", null, 18.5]].map((row) => [null, ...row]);
    const loaded = await importWorkbook({
      Notes: [["Read me"]],
      Runs: [[], ["Results"], [], ...indentedRows],
      Empty: [],
    });
    const csv = await importTestStudy([createTestFile("r.csv", [HEADER, ...ROWS].join("\n"))]);
    expect(pickScores(loaded)).toEqual(ROWS);
    expect(loaded.column("id")).toEqual(csv.column("id"));
    expect(joinNotices(loaded)).toMatch(/excluded: "Notes"[^]*such as row 9/);
  });

  test("fills merged cells", async () => {
    const rows = [HEADER, ROWS[0], ROWS[1].with(0, null), ROWS[2]];
    expect(pickScores(await importWorkbook({ Runs: rows }, ["A2:A3"]))).toEqual(ROWS);
  });

  test("gives dates as ISO 8601 text", async () => {
    const dates = [new Date("2026-03-04"), new Date("2026-03-04T10:20:30Z")];
    const loaded = await importWorkbook({ Runs: [[...HEADER, "date"], ...dates.map((date, i) => [...ROWS[i], date])] });
    expect(loaded.column("date")).toEqual(["2026-03-04", "2026-03-04T10:20:30"]);
  });

  test("has a table for each sheet, which the set-up can name", async () => {
    const sheets = { Runs: [HEADER, ...ROWS], Judge: [HEADER.with(2, "scheming"), ["bee", "a", 4]] };
    expect((await importWorkbook(sheets)).manifest.provenance.tables).toEqual([
      { path: "r.xlsx#Runs", use: "rows" },
      { path: "r.xlsx#Judge", use: "offered" },
    ]);
    const joined = await importWorkbook(sheets, [], { tables: { "r.xlsx#Judge": { use: "join" } } });
    expect(joined.column("score_scheming")).toEqual([null, null, 4]);
  });

  test("makes the sheet a factor where equal sheets name no model", async () => {
    const rows = [HEADER.slice(1), ["a", 2]];
    expect(pickColumns(await importWorkbook({ ant: rows, bee: rows }), "sheet")).toEqual([["ant"], ["bee"]]);
  });

  test("is refused if one distant cell makes a sheet too large", async () => {
    const rows = Object.assign([HEADER], { 1_999_999: Array(26).fill(1) });
    await expect(importWorkbook({ Runs: rows })).rejects.toThrow(/over the limit of 50,000,000 cells/);
  });
});

describe("Parquet that DuckDB wrote", () => {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-parquet-"));
  afterAll(() => rmSync(directory, { recursive: true }));

  async function writeFiles(query, options = "format parquet") {
    const outputDirectory = mkdtempSync(join(directory, "case-"));
    const instance = await DuckDBInstance.create();
    await (await instance.connect()).run(`COPY (${query}) TO '${join(outputDirectory, "runs")}' (${options})`);
    instance.closeSync();
    return readdirSync(outputDirectory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => createTestFile(path.slice(outputDirectory.length + 1), new Uint8Array(readFileSync(path))));
  }

  test("keeps float32, 64-bit integers and intervals exact", async () => {
    const files = await writeFiles(
      `SELECT 'ant' AS model, risk::FLOAT AS risk, 9007199254740992 + i AS ticket, INTERVAL (i * 90) SECOND + INTERVAL 1 DAY AS duration
       FROM (VALUES (0.7, 0), (0.1, 1)) AS runs(risk, i)`,
    );
    expect(pickColumns(await importTestStudy(files), "score_risk", "ticket", "duration")).toEqual([
      [0.7, "9007199254740992", "P1DT0S"],
      [0.1, "9007199254740993", "P1DT90S"],
    ]);
  });

  test.each([
    ["a struct", "{sabotage: i, risk: 0.7::FLOAT}"],
    ["a struct of structs", "{sabotage: {value: i, explanation: 'why'}, risk: {value: 0.7::FLOAT}}"],
    ["a map", "MAP {'sabotage': i::FLOAT, 'risk': 0.7::FLOAT}"],
    ["a list", "[{name: 'sabotage', value: i::FLOAT}, {name: 'risk', value: 0.7::FLOAT}]"],
    ["JSON text", `'{"sabotage": {"value": ' || i || '}, "risk": 0.7}'`],
  ])("reads scores in %s", async (_, scores) => {
    const files = await writeFiles(
      `SELECT 'ant' AS model, {arm: 'x' || i} AS metadata, CASE WHEN i > 1 THEN ${scores} END AS scores FROM range(1, 3) AS runs(i)`,
    );
    expect(pickColumns(await importTestStudy(files), "arm", "score_sabotage", "score_risk")).toEqual([
      ["x1", null, null],
      ["x2", 2, 0.7],
    ]);
  });

  test.each(["parquet", "csv"])("reads the Hive partitions of %s files", async (format) => {
    const files = await writeFiles(
      `SELECT * FROM (VALUES ('lab/ant', 'a', 2), ('lab/ant', 'b', 9), ('bee 2', 'a', 2), ('bee 2', 'b', 9)) AS runs(model, scenario, sabotage)`,
      `format ${format}, partition_by (model)`,
    );
    expect(pickColumns(await importTestStudy(files), "model", "score_sabotage").sort()).toEqual([
      ["bee 2", 2],
      ["bee 2", 9],
      ["lab/ant", 2],
      ["lab/ant", 9],
    ]);
  });

  test("yields every row of several row groups as JSON values", async () => {
    const [file] = await writeFiles(
      "SELECT i, [{n: i}] AS items FROM range(5000) AS runs(i)",
      "format parquet, row_group_size 2048",
    );
    const rows = await Array.fromAsync(iterateParquetRows(await openParquetFile(file)));
    expect(rows).toEqual(Array.from({ length: 5000 }, (_, i) => ({ i, items: [{ n: i }] })));
  });
});
