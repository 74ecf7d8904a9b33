import { afterEach, expect, test, vi } from "vitest";
import { printRowBatches } from "../../../src/cli/commands/output/row-output";
import { openDatabase } from "../../../src/cli/node/database";
import { createRuns, createTestStudy } from "../../support/studies";

const database = await openDatabase((await createTestStudy(createRuns([1, 0], 2))).study, "128MB");
afterEach(() => vi.restoreAllMocks());

async function printQuery(sql, json) {
  const texts = [];
  vi.spyOn(process.stdout, "write").mockImplementation((text, callback) => {
    texts.push(text);
    callback();
    return true;
  });
  await printRowBatches({ json }, [], await database.selectBatches(sql));
  return texts;
}

test.each([
  "FROM trajectories",
  "FROM messages WHERE false",
  "SELECT 1 AS a, 2 AS a, NULL AS b, [1.5] AS c, {x: DATE '2026-01-01'} AS d, 2::HUGEINT ** 70 AS e",
  "FROM range(10000) ORDER BY 1 DESC",
])("JSON that is printed in batches equals the whole result of %s", async (sql) => {
  const expected = `${JSON.stringify(await database.select(sql), null, 2)}\n`;
  expect((await printQuery(sql, true)).join("")).toBe(expected);
});

test("a large table is printed in several writes, with one header", async () => {
  const texts = await printQuery("SELECT range AS n, 'x' AS text FROM range(10000) ORDER BY 1 DESC", false);
  expect(texts.length).toBeGreaterThan(2);
  const rows = Array.from({ length: 10_000 }, (_, index) => `${String(9999 - index).padEnd(4)}  x\n`);
  expect(texts.join("")).toBe(`n     text\n${rows.join("")}`);
});

test("an error in a late row is thrown before any row is printed", async () => {
  const sql = "SELECT if(range < 300000, range, error('late row')) FROM range(400000)";
  await expect(database.selectBatches(sql)).rejects.toThrow("late row");
});
