import { expect, test } from "vitest";
import { createMemoryJournal } from "../../../src/batch/journal";
import { decodeBatch, encodeBatch } from "../../../src/ui/services/storage/batch-record";
import { createRetryingJournal } from "../../../src/ui/features/batch/retrying-journal";
import { readFixtureJson } from "../../support/release-fixtures";

const { databases } = readFixtureJson("browser-storage.json");
const getRecords = (databaseName, storeName) =>
  databases
    .find(({ name }) => name === databaseName)
    .stores.find(({ name }) => name === storeName)
    .records.map(([, value]) => value);
const [releasedRecord] = getRecords("gramscope-batches", "batches");

test("a released record keeps every field, and gains the id of its study", () => {
  const { studyId, ...fields } = encodeBatch(decodeBatch(releasedRecord));
  expect(fields).toEqual(releasedRecord);
  expect(getRecords("gramscope", "studies").map(({ id }) => id)).toContain(studyId);
});

test("only listed fields are stored, under their stored keys", () => {
  const model = { name: "local/m", price: { input: 1, output: 2 }, idleTimeoutSeconds: 5 };
  const batch = { ...decodeBatch(releasedRecord), source: { id: "demo", hash: "abc" } };
  const record = encodeBatch({ ...batch, models: [{ ...model, key: "secret" }], unlisted: true });
  expect(record).toEqual({
    ...releasedRecord,
    studyId: batch.studyId,
    models: [model],
    source: { study: "demo", h: "abc" },
  });
});

test("a malformed record is an error that names the field", () => {
  expect(() => decodeBatch({ ...releasedRecord, limits: { cap: { dollars: "5" } } })).toThrow("limits.cap.dollars");
});

test("a failed append is retried until it is stored, or until abort", async () => {
  const stored = createMemoryJournal();
  let isFull = true;
  const append = (key, record) => (isFull ? Promise.reject(new Error("full")) : stored.append(key, record));
  const journal = createRetryingJournal({ ...stored, append }, 1);
  const appending = journal.append("calls/a", "reply");
  await expect.poll(() => journal.getError()?.message).toBe("full");
  isFull = false;
  await appending;
  expect([await stored.read("calls/a"), journal.getError()]).toEqual([["reply"], undefined]);

  isFull = true;
  const aborted = journal.append("calls/a", "next reply");
  journal.abort();
  await expect(aborted).rejects.toThrow("full");
});
