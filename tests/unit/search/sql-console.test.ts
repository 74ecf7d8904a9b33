import { beforeAll, expect, test } from "vitest";
import { openDatabase } from "../../../src/cli/node/database";
import { readResultRows, queryResultRowIndexes, runSelect } from "../../../src/query/sql-console";
import { listSqlExamples } from "../../../src/view-state/sql-examples";
import { readViewState } from "../../../src/view-state/view-state";
import { createEdgeCaseStudy } from "../query/filter/edge-case-study";

let loaded, database;
beforeAll(async () => {
  loaded = await createEdgeCaseStudy();
  database = await openDatabase(loaded.study);
});

test("every example runs, and the rate excludes missing scores", async () => {
  const results = {};
  for (const { title, sql } of listSqlExamples(readViewState(loaded.manifest, { q: "tool:abc" }))) {
    results[title] = await database.select(sql);
  }
  const scored = loaded.records.filter(({ model, sabotage }) => model === "lab/ant" && sabotage !== null);
  const k = scored.filter(({ sabotage }) => sabotage >= 5).length;
  expect(results["Rate by model"][0]).toMatchObject({ model: "lab/ant", k, n: scored.length });
  expect(results["The current set"]).toHaveLength(loaded.records.filter(({ tool }) => tool === "abc").length);
  expect(results["Most used tools"]).toEqual([{ tool: "shell", calls: 60, trajectories: 60 }]);
});

test("a result keeps its values and order, and its ids resolve to row indexes", async () => {
  const sql = `SELECT id AS "ID", DATE '2026-01-02' AS day, 9007199254740993 AS big, [1, 2] AS list, 1 AS list
    FROM trajectories WHERE rowid < 3 ORDER BY rowid DESC; -- done`;
  const { columns, rows } = await runSelect(database, sql);
  expect(rows).toBe(3);
  expect(await readResultRows(database, columns, { offset: 2, limit: 5 })).toEqual([
    [loaded.rows[0].id, "2026-01-02", "9007199254740993", "[1, 2]", 1],
  ]);
  expect(await queryResultRowIndexes(database)).toEqual([0, 1, 2]);
  await expect(runSelect(database, "FROM range(1000000000000)")).rejects.toThrow("over 1,000,000 rows");
});

test.each([
  "DROP TABLE trajectories",
  "SELECT 1; DELETE FROM trajectories",
  "SELECT 1'); DROP TABLE trajectories; --",
  "SET enable_external_access = true",
  `FROM read_text('${import.meta.filename}')`,
])("%s is rejected", async (sql) => {
  await expect(database.select(sql)).rejects.toThrow(/Only one SELECT|Parser Error|no files/);
  expect(await database.select("SELECT count(*) AS n FROM trajectories")).toEqual([{ n: 60 }]);
});
