import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, onTestFinished, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { copyStudy } from "../../../src/study/copy";
import { encodeJson } from "../../../src/util/files";
import { STUDY_FORMAT_VERSION, parseManifest } from "../../../src/study/manifest";
import { StudyReader } from "../../../src/study/reader";
import { createStudyZip } from "../../../src/study/study-zip";
import {
  createEvalLog,
  serializeStudyContent,
  createTestFile,
  importTestStudy,
  createSample,
  createScores,
} from "../../support/logs";

const SHARD_PATH = "transcripts/00000.parquet";
const createReplyFields = (content) => ({ messages: [{ role: "assistant", content }] });
const logs = [
  createEvalLog("a.eval", [
    createSample("a", createReplyFields("naïve 🙂 \0 <b>")),
    createSample("b", createScores(9)),
  ]),
];
const listStoreFiles = (store) => [...store.files].map(([path, bytes]) => createTestFile(path, bytes));

test("a study round-trips through its zip", async () => {
  const original = await importTestStudy(logs);
  await original.store.write("saved.json", encodeJson({ study: original.study.hash }));
  const zipped = new Uint8Array(await (await createStudyZip(original.study)).arrayBuffer());
  const copy = await importTestStudy([createTestFile("study.zip", zipped)]);
  expect(copy.study.hash).toBe(original.study.hash);
  // The import state holds unpublished header settings, and is omitted from the zip.
  expect(original.store.files.delete("import-state.json")).toBe(true);
  expect([...copy.store.files.keys()].sort()).toEqual([...original.store.files.keys()].sort());
  expect(await serializeStudyContent(copy)).toBe(await serializeStudyContent(original));
  expect((await copy.reader.readTranscript(0)).messages[0].parts[0].text).toBe("naïve 🙂 \0 <b>");
});

test("each row finds its own transcript and summary among many files", async () => {
  const samples = Array.from({ length: 300 }, (_, i) =>
    createSample(`s${i}`, { ...createReplyFields("x".repeat(9000)), ...createScores(i) }),
  );
  const { rows, reader, column } = await importTestStudy([createEvalLog("a.eval", samples)]);
  expect(new Set(column("shard")).size).toBeGreaterThan(2);
  for (const [i, row] of rows.entries()) {
    expect((await reader.readTranscript(i)).seed).toBe(`Do ${row.sample}`);
    expect(await reader.readSummary(i)).toBe(`Gave ${row.score_sabotage}`);
  }
});

test("a changed or missing shard is rejected with its path", async () => {
  const { study, store } = await importTestStudy(logs);
  store.files.get(SHARD_PATH)[40] ^= 1;
  await expect(new StudyReader(study).readTranscript(0)).rejects.toThrow(`${SHARD_PATH} is damaged or was changed`);
  await expect(importTestStudy(listStoreFiles(store))).rejects.toThrow(`${SHARD_PATH} is damaged or was changed`);
  store.files.delete(SHARD_PATH);
  await expect(new StudyReader(study).readTranscript(0)).rejects.toThrow(`${SHARD_PATH} is missing`);
});

test("an invalid manifest is rejected with its cause", async () => {
  const { manifest } = await importTestStudy(logs);
  const createManifestParser = (changes) => () => parseManifest(encodeJson({ ...manifest, ...changes }));
  expect(createManifestParser({ version: STUDY_FORMAT_VERSION + 1, factors: "new" })).toThrow(
    /format version 3 .* update Gramscope/,
  );
  expect(createManifestParser({ format: "other" })).toThrow("does not describe a Gramscope study");
  expect(createManifestParser({ files: { "../x.parquet": { bytes: 1, sha256: "" } } })).toThrow("at files");
  expect(() => parseManifest(encodeJson(manifest).slice(0, 99))).toThrow("not valid JSON");
});

test("DuckDB reads every file without Gramscope's code", async () => {
  const directory = await mkdtemp(join(tmpdir(), "gramscope-"));
  onTestFinished(() => rm(directory, { recursive: true }));
  await copyStudy((await importTestStudy(logs)).study, createDirectoryStore(directory));
  const connection = await (await DuckDBInstance.create()).connect();
  const result = await connection.runAndReadAll(`
    select seed, summary, epoch from '${directory}/trajectories.parquet'
    join '${directory}/transcripts/*.parquet' using (id) join '${directory}/summaries/*.parquet' using (id)
    where score_sabotage >= 5`);
  expect(result.getRowObjects()).toEqual([{ seed: "Do b", summary: "Gave 9", epoch: 1 }]);
});
