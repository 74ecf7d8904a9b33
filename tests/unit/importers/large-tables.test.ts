import * as fc from "fast-check";
import Papa from "papaparse";
import { DuckDBInstance } from "@duckdb/node-api";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { range } from "d3-array";
import { expect, onTestFinished, test } from "vitest";
import * as nativeDigests from "../../../src/cli/node/digests";
import { DelimitedScanner } from "../../../src/importers/tables/delimited-scanner";
import { MIN_CHART_TABLE_ROWS } from "../../../src/study/chart-table";
import type { Table } from "../../../src/study/columns";
import { getDictionary, mapDistinct, selectRows } from "../../../src/study/dictionary";
import { readParquet } from "../../../src/study/parquet-read";
import { writeParquet } from "../../../src/study/parquet-write";
import * as portableDigests from "../../../src/util/digests";
import { computeShortId, computeShortIdOfColumns } from "../../../src/util/hash";
import { generateFactorialCsv } from "../../support/generate-factorial";
import { createTestFile, importTestStudy } from "../../support/logs";

test("the scanner splits rows as Papa Parse does", () => {
  // "Aa" and "BB" have one hash.
  const unit = fc.constantFrom('"', '"', ",", "\n", " ", "\t", "Aa", "BB", "é");
  const property = fc.property(
    fc.string({ unit, maxLength: 16, size: "max" }),
    fc.constantFrom(",", "\t"),
    (body, delimiter) => {
      const text = `${body}\n`;
      const [expected, actual]: unknown[][] = [[], []];
      const addRow = (rows: unknown[], cells: string[], hasError: boolean) => rows.push(hasError ? "error" : cells);
      Papa.parse<string[]>(text, {
        delimiter,
        newline: "\n",
        step: ({ data, errors }) => void addRow(expected, data, errors.length > 0),
      });
      // Papa Parse gives an empty row after the last line break.
      if (expected.at(-1) !== "error") expected.pop();
      for (const scanner = new DelimitedScanner(text, delimiter); scanner.readRow();)
        addRow(
          actual,
          scanner.textIndexes.map((index) => scanner.texts[index]),
          scanner.hasQuoteError,
        );
      expect(actual).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ["a,b", ["a", "b"]],
  ["a,", ["a", ""]],
  ['a,"b"""', ["a", 'b"']],
])("the scanner reads the last row %s without a line break", (text, expected) => {
  const scanner = new DelimitedScanner(text, ",");
  scanner.readRow();
  expect(scanner.textIndexes.map((index) => scanner.texts[index])).toEqual(expected);
  expect([scanner.hasQuoteError, scanner.readRow()]).toEqual([false, false]);
});

test("a converted or selected column's dictionary equals that of its values", () => {
  const property = fc.property(fc.array(fc.nat(20), { minLength: 1 }), fc.array(fc.nat()), (values, numbers) => {
    const rows = numbers.map((number) => number % values.length);
    const converted = mapDistinct(values, (value) => value % 7);
    const selected = selectRows(converted, new Int32Array(rows));
    expect(selected).toEqual(rows.map((row) => values[row] % 7));
    for (const column of [converted, selected]) expect(getDictionary(column)).toEqual(getDictionary([...column]));
  });
  fc.assert(property, { seed: 1 });
});

test("the command line's digests equal the page's", () => {
  for (const text of ["", "abc", "é😀", "a\ud800b"]) {
    const computeDigests = (digests: typeof portableDigests) => [
      digests.computeSha256(text),
      digests.computeChunkedSha256(["[", text]),
      digests.computeCrc32(text, 4_000_000_000),
      digests.computeCrc32(new TextEncoder().encode(text)),
    ];
    expect(computeDigests(nativeDigests)).toEqual(computeDigests(portableDigests));
  }
});

test("hashing columns in chunks gives the id of their whole JSON", () => {
  const parts = ["salt", [["model", range(10_000).map((row) => (row % 3 ? `m"${row}` : null))]], [], [[[]], 1]];
  const digest = nativeDigests.computeSha256(JSON.stringify(parts));
  const expected = BigInt(`0x${digest.slice(0, 15)}`)
    .toString(32)
    .padStart(12, "0");
  expect([computeShortId(...parts), computeShortIdOfColumns(...parts)]).toEqual([expected, expected]);
});

test("a large table reads back unchanged, in DuckDB and in the page's reader", async () => {
  const rows = range(MIN_CHART_TABLE_ROWS * 2 + 11);
  const table: Table = new Map([
    ["id", rows.map((row) => (row % 1000 ? `é${row}` : null))],
    ["model", rows.map((row) => [null, "", "b😀", `late-${row >> 12}`][row % 4])],
    ["kind", rows.map(() => "audit")],
    ["judge", rows.map(() => null)],
    ["epoch", rows.map((row) => (row > 100_000 ? null : row % 5000))],
    ["cost", rows.map((row) => row / 7)],
    ["organism", rows.map((row) => (row % 5 ? row % 3 === 0 : null))],
    ["simulated", rows.map(() => null)],
  ] as [string, never][]);
  const types = new Map([
    ["epoch", "number"],
    ["cost", "number"],
    ["organism", "boolean"],
    ["simulated", "boolean"],
  ] as const);
  const bytes = await writeParquet(table, "ZSTD", types);
  const expected = JSON.stringify([...table.values()]);
  expect(JSON.stringify([...(await readParquet(bytes, [...table.keys()])).values()]) === expected).toBe(true);

  const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, "table.parquet"), bytes);
  const connection = await (await DuckDBInstance.create()).connect();
  const result = await connection.runAndReadAll("FROM read_parquet(?)", [join(directory, "table.parquet")]);
  expect(JSON.stringify(result.getColumns()) === expected).toBe(true);
});

test("a score for one row of an earlier table is merged by the type of the scores that exist", async () => {
  const [first, second] = ["7", "8"].map((digit) => digit.repeat(32));
  const { manifest } = await importTestStudy([
    createTestFile("a.csv", `uuid,model,sabotage\n${first},ant,\n${second},ant,1`),
    createTestFile("b.csv", `uuid,model,sabotage\n${first},ant,0`),
  ]);
  expect(manifest.metrics.map(({ name, type }) => [name, type])).toEqual([["sabotage", "binary"]]);
});

test("a generated table has the ids that the first release gave it", async () => {
  const ids = (await importTestStudy([createTestFile("rows.csv", generateFactorialCsv(5000))])).column("id");
  expect([ids[0], ids.at(-1), new Set(ids).size]).toEqual(["g7l30qcsju44", "uq9eoo6ha3n3", 5000]);
});
