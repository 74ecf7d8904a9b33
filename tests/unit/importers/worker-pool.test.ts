// The workers run in this thread, behind real message channels, so that every argument and result is cloned.
import { expose, wrap } from "comlink";
import { range } from "d3-array";
import { describe, expect, test } from "vitest";
import { extendStudy, importFiles } from "../../../src/importers/import";
import { ImportPool } from "../../../src/importers/parallel/pool";
import { readAhead } from "../../../src/importers/parallel/read-ahead";
import * as tasks from "../../../src/importers/parallel/tasks";
import { createMemoryStore } from "../../../src/util/files";
import { computeSha256 } from "../../../src/util/hash";
import { createWorkerHandle } from "../../../src/util/worker-handle";
import { toJsonLines } from "../../support/custom-logs";
import { createEvalLog, createJsonLog, createLogHeader, createSample, createTestFile } from "../../support/logs";

/** Each worker crashes at its task number `crashAt`. */
function createWorkers(coreCount, crashAt = Infinity) {
  const resultCounts = {};
  const stats = { resultCounts, spawnCount: 0, stoppedWorkers: new Set() };
  function spawn() {
    stats.spawnCount++;
    const { port1, port2 } = new MessageChannel();
    const handle = createWorkerHandle(wrap(port1), () => {
      stats.stoppedWorkers.add(handle);
      port1.close();
    });
    let taskCount = 0;
    const countResults =
      (name) =>
      async (...args) => {
        if (++taskCount === crashAt) handle.stop(new Error("out of memory"));
        const result = await tasks[name](...args);
        resultCounts[name] = (resultCounts[name] ?? 0) + (Array.isArray(result) ? result.filter(Boolean).length : 1);
        return result;
      };
    expose(Object.fromEntries(Object.keys(tasks).map((name) => [name, countResults(name)])), port2);
    return handle;
  }
  return { coreCount, spawn, stats };
}

/** Makes a file too large to go to a worker whole. Whitespace is the fastest content to import. */
const PADDING = " ".repeat(4.2 * 2 ** 20);
const createConversation = (index, overrides = {}) => ({
  id: `r${index}`,
  model: "lab/ant",
  scores: { sabotage: index % 10 },
  metadata: { arm: index % 2 ? "1" : 1 },
  messages: [
    { role: "user", content: `Do ${index} é \ud800 ${"x".repeat(50_000)}` },
    { role: "assistant", content: `<reasoning>Plan</reasoning>Did ${index}` },
  ],
  ...overrides,
});
const createSamples = (prefix, count) => range(count).map((index) => createSample(`${prefix}${index}`));
const padSample = (sample) => ({ ...sample, padding: PADDING.slice(0, 400_000) });

function createFiles() {
  const unknownPart = { role: "assistant", content: [{ type: "hologram", frames: "a b" }] };
  const call = {
    messages: [{ role: "user", content: "Hi" }],
    response: { choices: [{ message: { content: "Yes" } }] },
  };
  const lines = [
    toJsonLines(range(30).map((index) => createConversation(index))),
    `{"broken\n${PADDING}\n`,
    toJsonLines([createConversation(30, { messages: [unknownPart] }), { note: "no run" }, call, { messages: [] }]),
    toJsonLines(range(31, 50).map((index) => createConversation(index))),
  ];
  const samples = createSamples("e", 4).map(padSample);
  const jsonLog = createJsonLog("", createSamples("j", 14).map(padSample));
  return [
    createTestFile("a.jsonl", lines.join("")),
    createEvalLog("b.eval", [...samples, createSample("bad", { epoch: 2 ** 40 })], createLogHeader(), 0),
    createTestFile("cut.json", jsonLog.bytes.slice(0, -100)),
    // A second scoring and a longer copy, which edit shards that were already written.
    createTestFile("d.jsonl", toJsonLines([createConversation(1, { judge: "other", scores: { sabotage: 9 } })])),
    createEvalLog("e.eval", [{ ...samples[0], messages: [...samples[0].messages, ...samples[1].messages] }]),
    createEvalLog("failed.eval", createSamples("f", 2), createLogHeader({}, { status: "error" })),
    createTestFile("g.json", '{"cut": '),
    createTestFile("h/result.json", JSON.stringify(createConversation(60))),
    createTestFile("notes.json", '{"kind": "settings"}'),
  ];
}

async function importWith(workers, files, setup = undefined) {
  const store = createMemoryStore();
  const study = await importFiles(files, store, { title: "Test", workers, setup });
  return { study, store, checksums: getChecksums(store) };
}
const getChecksums = ({ files }) => Object.fromEntries([...files].map(([path, bytes]) => [path, computeSha256(bytes)]));

describe("an import with workers", async () => {
  const files = createFiles();
  const expected = await importWith(undefined, files);

  test.each([2, 16])("writes the same bytes and notices on %i cores", async (coreCount) => {
    const workers = createWorkers(coreCount);
    const { study, checksums } = await importWith(workers, files);
    expect(study.manifest).toEqual(expected.study.manifest);
    expect(checksums).toEqual(expected.checksums);

    const notices = study.manifest.provenance.notices.map(({ file, text }) => `${file}: ${text}`).join("\n");
    for (const text of [
      "a.jsonl: line 31 cannot",
      "hologram",
      "not a whole number",
      "cut.json: the file ends",
      "the run failed",
    ])
      expect(notices).toContain(text);
    expect(workers.stats.resultCounts).toMatchObject({ convertLines: 49, convertSamples: 17, convertFiles: 4 });
    expect(workers.stats.resultCounts.encodeShard).toBeGreaterThan(1);
    expect([workers.stats.spawnCount, workers.stats.stoppedWorkers.size]).toEqual(
      Array(2).fill(Math.min(coreCount, 4)),
    );
  });

  test("writes the same bytes if the workers crash", async () => {
    expect((await importWith(createWorkers(2, 2), files)).checksums).toEqual(expected.checksums);
  });

  test("writes the same bytes when logs are added to a study", async () => {
    const { study } = await importWith(undefined, files.slice(3));
    const stores = [createMemoryStore(), createMemoryStore()];
    await extendStudy(study, files, stores[0], {});
    await extendStudy(study, files, stores[1], { workers: createWorkers(2) });
    expect(getChecksums(stores[1])).toEqual(getChecksums(stores[0]));
  });

  test("writes the same bytes when a mapping adds columns to a built-in format", async () => {
    const setup = { sources: [{ files: "*.eval", columns: { arm: "'x'", score_extra: "`1`" } }] };
    const { checksums } = await importWith(createWorkers(2), files, setup);
    expect(checksums).toEqual((await importWith(undefined, files, setup)).checksums);
  });

  test("fails with the store's error, and stops its workers", async () => {
    const workers = createWorkers(2);
    const store = { read: async () => undefined, write: () => Promise.reject(new Error("the disk is full")) };
    await expect(importFiles(files, store, { title: "Test", workers })).rejects.toThrow("the disk is full");
    expect(workers.stats.stoppedWorkers.size).toBe(2);
  });

  test("starts no worker for a small import, or on one core", async () => {
    const [smallImportWorkers, singleCoreWorkers] = [createWorkers(8), createWorkers(1)];
    await importWith(smallImportWorkers, files.slice(3));
    await importWith(singleCoreWorkers, files);
    expect([smallImportWorkers.stats.spawnCount, singleCoreWorkers.stats.spawnCount]).toEqual([0, 0]);
  });
});

test.each([
  [2 ** 20, 7],
  [30 * 2 ** 20, 3],
])("readAhead holds few items of %i bytes at once", async (size, maxPendingCount) => {
  const pool = new ImportPool(2, () => ({ call: (operation) => operation(), stop() {} }));
  const converter = { getSize: () => size, canConvert: () => true, convert: async () => [{ trajectories: [] }] };
  let readCount = 0;
  const items = range(40)
    .values()
    .map(() => readCount++);
  const pendingCounts = [];
  for await (const { item } of readAhead(items, pool, converter)) pendingCounts.push(readCount - item);
  expect([pendingCounts.length, Math.max(...pendingCounts)]).toEqual([40, maxPendingCount]);
});
