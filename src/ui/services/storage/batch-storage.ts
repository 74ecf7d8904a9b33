import type { DBSchema } from "idb";
import type { Journal } from "../../../batch/journal";
import { IS_PERSISTENT, createDatabaseOpener, getPrefixRange } from "./indexed-db";
import { type StoredBatch, decodeBatch, encodeBatch } from "./batch-record";

interface BatchDatabaseSchema extends DBSchema {
  /** Encoded by `encodeBatch`. */
  batches: { key: string; value: unknown };
  /** Every journal's records, in the order of appending. The core encodes `record`. */
  records: { key: number; value: { batch: string; key: string; record: unknown }; indexes: { list: [string, string] } };
}

const openDatabase = createDatabaseOpener<BatchDatabaseSchema>("gramscope-batches", 1, (database) => {
  database.createObjectStore("batches", { keyPath: "id" });
  database.createObjectStore("records", { autoIncrement: true }).createIndex("list", ["batch", "key"]);
});

async function putRecord<Name extends "batches" | "records">(
  store: Name,
  value: BatchDatabaseSchema[Name]["value"],
): Promise<void> {
  try {
    await (await openDatabase()).put(store, value);
  } catch (cause) {
    if ((cause as Error).name !== "QuotaExceededError") throw cause;
    throw new Error("the browser's storage is full; remove a study or a batch", { cause });
  }
}

export function openStoredJournal(batchId: string): Journal {
  return {
    async keys() {
      const keys: string[] = [];
      const index = (await openDatabase()).transaction("records").store.index("list");
      let cursor = await index.openKeyCursor(getPrefixRange(batchId), "nextunique");
      for (; cursor; cursor = await cursor.continue()) keys.push(cursor.key[1]);
      return keys;
    },
    async read<T>(key: string) {
      const rows = await (await openDatabase()).getAllFromIndex("records", "list", [batchId, key]);
      return rows.map(({ record }) => record as T);
    },
    append: (key, record) => putRecord("records", { batch: batchId, key, record }),
  };
}

/** A record that cannot be decoded is reported in `errors`, and does not hide the others. */
export async function readBatches(): Promise<{ batches: StoredBatch[]; errors: unknown[] }> {
  const [batches, errors]: [StoredBatch[], unknown[]] = [[], []];
  for (const record of IS_PERSISTENT ? await (await openDatabase()).getAll("batches") : []) {
    try {
      batches.push(decodeBatch(record));
    } catch (error) {
      errors.push(error);
    }
  }
  return { batches, errors };
}

export async function readBatch(id: string): Promise<StoredBatch> {
  const record = await (await openDatabase()).get("batches", id);
  if (!record) throw new Error(`batch "${id}" was removed in another tab`);
  return decodeBatch(record);
}

export async function storeBatch(batch: StoredBatch): Promise<void> {
  if (IS_PERSISTENT) await putRecord("batches", encodeBatch(batch));
}

export async function removeBatch(id: string): Promise<void> {
  if (!IS_PERSISTENT) return;
  const transaction = (await openDatabase()).transaction(["batches", "records"], "readwrite");
  const records = transaction.objectStore("records");
  const keys = await records.index("list").getAllKeys(getPrefixRange(id));
  await Promise.all([
    ...keys.map((key) => records.delete(key)),
    transaction.objectStore("batches").delete(id),
    transaction.done,
  ]);
}
