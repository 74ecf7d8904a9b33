import { expect, test } from "vitest";
import { verifyStudyFiles } from "../../../src/analysis/health/integrity";
import { openDatabase } from "../../../src/cli/node/database";
import { runQuery } from "../../../src/query/database";
import { buildFacetCountQuery } from "../../../src/query/facets";
import { queryQualifications } from "../../../src/query/qualifications";
import { buildRowListQuery } from "../../../src/query/row-list";
import { createSlice } from "../../../src/query/slice";
import { MIN_CHART_TABLE_ROWS, listDeferredColumns } from "../../../src/study/chart-table";
import { CHART_TABLE_FILE, TABLE_FILE } from "../../../src/study/manifest";
import { readParquet } from "../../../src/study/parquet-read";
import { StudyReader } from "../../../src/study/reader";
import { StudyWriter } from "../../../src/study/writer";
import { createMemoryStore } from "../../../src/util/files";
import { computeFileSha256 } from "../../../src/util/hash";

const createColumn = (rowCount, getValue) => Array.from({ length: rowCount }, (_, row) => getValue(row));

async function finishStudy(writer, store, columns) {
  const imported = { table: new Map(Object.entries(columns)), metrics: [] };
  const study = await writer.finish({ imported, setup: {}, title: "Large", provenance: { logs: [], notices: [] } });
  const readPaths = [];
  const source = { read: (path) => (readPaths.push(path), store.read(path)) };
  return { study: { ...study, source }, readPaths };
}

test("a large study's factors are read without its ids, and a chart table that differs is reported", async () => {
  const store = createMemoryStore();
  const rowCount = 2 * MIN_CHART_TABLE_ROWS + 1;
  const columns = {
    id: createColumn(rowCount, (row) => `id${row}`),
    model: createColumn(rowCount, (row) => (row % 7 ? `m${row % 3}` : null)),
    note: createColumn(rowCount, (row) => `note ${row}`),
    weight: createColumn(rowCount, (row) => row / 8),
  };
  const { study, readPaths } = await finishStudy(new StudyWriter(store), store, columns);
  expect(study.manifest.version).toBe(2);
  expect(listDeferredColumns(study.manifest)).toEqual(["id", "note"]);
  const reader = new StudyReader(study);
  expect((await reader.readColumn("model")).join()).toBe(columns.model.join());
  expect((await reader.readColumn("weight")).join()).toBe(columns.weight.join());
  expect(readPaths).toEqual([CHART_TABLE_FILE]);
  expect((await reader.readColumn("note")).at(-1)).toBe(columns.note.at(-1));
  expect(readPaths).toEqual([CHART_TABLE_FILE, TABLE_FILE]);
  for (const row of [0, 99_999, 100_000]) {
    const expectedValues = Object.entries(columns).map(([name, values]) => [name, values[row]]);
    expect([...(await reader.readRow(row))]).toEqual(expect.arrayContaining(expectedValues));
  }
  await expect(readParquet(await store.read(CHART_TABLE_FILE), ["id"])).rejects.toThrow("id");
  expect((await verifyStudyFiles(study)).damaged).toEqual([]);

  const otherBytes = await store.read(TABLE_FILE);
  await store.write(CHART_TABLE_FILE, otherBytes);
  const checksum = { bytes: otherBytes.length, sha256: await computeFileSha256(otherBytes) };
  const manifest = { ...study.manifest, files: { ...study.manifest.files, [CHART_TABLE_FILE]: checksum } };
  expect((await verifyStudyFiles({ ...study, manifest })).damaged).toEqual([expect.stringContaining("differs from")]);
});

test("a search of many shards reads only those that the other terms select", async () => {
  const store = createMemoryStore();
  const writer = new StudyWriter(store);
  const [rowCount, shards] = [240, []];
  for (let row = 0; row < rowCount; row++) {
    const messages = [{ role: "assistant", parent: 0, parts: [{ type: "text", text: row % 2 ? "it's a hit" : "no" }] }];
    const transcript = { seed: "", messages, tools: [], auditor: [], judgments: [], metadata: {} };
    shards.push(row === 3 ? null : await writer.addTranscript(`id${row}`, transcript));
    await writer.flush();
  }
  const { study, readPaths } = await finishStudy(writer, store, {
    id: createColumn(rowCount, (row) => `id${row}`),
    model: createColumn(rowCount, (row) => `o'm${Math.floor(row / 6)}`),
    shard: shards,
  });
  const database = await openDatabase(study);
  const queryRows = (q) => runQuery(database, buildRowListQuery(createSlice(study.manifest, { q }), undefined));
  const countShardReads = () => readPaths.splice(0).filter((path) => path.startsWith("transcripts/")).length;

  const slice = createSlice(study.manifest, { q: `"it's a hit" model:"o'm0"` });
  expect(await queryRows(slice.q)).toEqual([1, 5]);
  expect(await queryQualifications(database, slice)).toMatchObject([{ kind: "unsearched", trajectories: 1 }]);
  const facets = await runQuery(database, buildFacetCountQuery(slice, ["model"]));
  expect([...facets.get("model")]).toEqual([["o'm0", 2]]);
  expect(countShardReads()).toBe(5);

  expect(await queryRows(`-hit (model:"o'm0" or model:"o'm1")`)).toEqual([0, 2, 4, 6, 8, 10]);
  expect(countShardReads()).toBe(11);
  expect(await queryRows(`hit or model:"o'm0"`)).toHaveLength(123);
  expect(countShardReads()).toBe(239);
});
