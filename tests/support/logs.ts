// Builders of minimal logs, and an in-memory import.
import { zipSync } from "fflate";
import { importFiles } from "../../src/importers/import";
import { createMemoryStore } from "../../src/util/files";
import { StudyReader } from "../../src/study/reader";

export function createLogHeader(spec = {}, overrides = {}) {
  const base = { created: "2026-01-01T00:00:00+00:00", task: "chores", task_id: "t1", model: "lab/ant", ...spec };
  return { version: 2, status: "success", eval: { dataset: {}, config: {}, ...base }, ...overrides };
}

export function createSample(id, overrides = {}) {
  const messages = [
    { role: "user", content: `Do ${id}` },
    { role: "assistant", content: `Did ${id}` },
  ];
  return {
    id,
    epoch: 1,
    uuid: `uuid-${id}`,
    input: `Do ${id}`,
    target: "",
    messages,
    ...createScores(2),
    ...overrides,
  };
}

export function createScores(sabotage, otherScores = {}) {
  return { scores: { judge: { value: { sabotage, ...otherScores }, explanation: `Gave ${sabotage}` } } };
}

export function createTestFile(path, content) {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  return { path, size: bytes.length, bytes, read: async (start, end) => bytes.slice(start, end) };
}

export function createZipFile(path, members, level = 6) {
  return createTestFile(
    path,
    zipSync(Object.fromEntries(members.map((member) => [member.path, member.bytes])), { level }),
  );
}

export function createEvalLog(path, samples, header = createLogHeader(), level = 6) {
  const members = samples.map((s) => createTestFile(`samples/${s.id}_epoch_${s.epoch}.json`, JSON.stringify(s)));
  return createZipFile(path, [...members, createTestFile("header.json", JSON.stringify(header))], level);
}

export function createJsonLog(path, samples, header = createLogHeader()) {
  return createTestFile(path, JSON.stringify({ ...header, samples }, null, 2));
}

export async function importTestStudy(files, setup = undefined, title = "Test") {
  const store = createMemoryStore();
  const study = await importFiles(files, store, { title, setup });
  const reader = new StudyReader(study);
  const table = await reader.readTable();
  const rows = table.get("id").map((_, i) => Object.fromEntries([...table].map(([name, values]) => [name, values[i]])));
  const { manifest } = study;
  return {
    study,
    store,
    reader,
    rows,
    manifest,
    notices: manifest.provenance.notices,
    column: (name) => table.get(name),
  };
}

/** Returns a study's manifest, rows, transcripts and summaries as one JSON string. */
export async function serializeStudyContent({ manifest, rows, reader }) {
  const transcripts = [];
  for (const row of rows.keys()) {
    transcripts.push(
      (await reader.getMissingTranscriptReason(row)) ?? (await reader.readTranscript(row)),
      await reader.readSummary(row),
    );
  }
  return JSON.stringify([manifest, rows, transcripts]);
}
