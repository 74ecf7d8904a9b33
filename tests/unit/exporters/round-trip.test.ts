import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listFiles } from "../../../src/cli/node/files";
import { exportRows } from "../../../src/exporters/export";
import { generateLogs } from "../../support/generate";
import { createEvalLog, createTestFile, importTestStudy, createSample } from "../../support/logs";

const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
let original;
beforeAll(async () => {
  await generateLogs(directory, { scenarios: 8, epochs: 2, turns: 5, kilobytes: 1 });
  const table = createTestFile("more.csv", "model,scenario,status,judge,sabotage\nlab/cod,disk,no_reply,lab/elk,1\n");
  original = await importTestStudy([...(await listFiles([directory])).files, table], {
    tables: { "more.csv": { use: "rows" } },
  });
});
afterAll(() => rmSync(directory, { recursive: true }));

async function exportToFile({ study, rows }, format, rowIndexes = [...rows.keys()]) {
  const chunks = [];
  const selection = { rows: rowIndexes, filter: "", manual: true, unsearched: [] };
  await exportRows(study, selection, format, new WritableStream({ write: (bytes) => void chunks.push(bytes) }));
  return createTestFile(`export.${format}`, new Uint8Array(Buffer.concat(chunks)));
}

const indexRowsById = ({ rows }) => Object.fromEntries(rows.map(({ log, meta_log, shard, ...row }) => [row.id, row]));
const listMetricScales = ({ manifest }) => manifest.metrics.map(({ name, type, threshold }) => [name, type, threshold]);

test.each(["csv", "jsonl", "eval"])(
  "an export as %s imports with the same ids, statuses and scores",
  async (format) => {
    const copy = await importTestStudy([await exportToFile(original, format)]);
    expect(new Set(original.column("status")).size).toBeGreaterThan(1);
    expect(indexRowsById(copy)).toEqual(indexRowsById(original));
    expect(listMetricScales(copy)).toEqual(listMetricScales(original));
    if (format === "csv") return;
    for (const { id } of original.rows) {
      const readTranscript = async ({ reader, column }) => {
        const row = column("id").indexOf(id);
        return (await reader.getMissingTranscriptReason(row)) ?? reader.readTranscript(row);
      };
      expect(await readTranscript(copy)).toEqual(await readTranscript(original));
    }
  },
);

test("only the selected rows are written, in the study's order", async () => {
  const { column } = await importTestStudy([await exportToFile(original, "jsonl", [7, 2])]);
  expect(column("id")).toEqual([original.rows[2].id, original.rows[7].id]);
});

test("a formula stays text in CSV", async () => {
  const loaded = await importTestStudy([createEvalLog("a.eval", [createSample("=HYPERLINK(1)")])]);
  const text = new TextDecoder().decode((await exportToFile(loaded, "csv")).bytes);
  expect(text).toContain(",'=HYPERLINK(1),");
  expect(text).not.toContain(",=");
});

test("an export from a newer version is rejected with an update hint", async () => {
  const text = new TextDecoder().decode((await exportToFile(original, "jsonl", [0])).bytes);
  await expect(
    importTestStudy([createTestFile("a.jsonl", text.replace('"version":1', '"version":2'))]),
  ).rejects.toThrow("update Gramscope");
});
