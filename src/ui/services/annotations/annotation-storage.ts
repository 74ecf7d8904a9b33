// Tags and notes in IndexedDB. The log is the union of the records, so no tab overwrites another.
import type { DBSchema } from "idb";
import { fromAnnotationRecord, toAnnotationRecord } from "../../../analysis/annotations/annotation-file";
import { type AnnotationLog, mergeLogs } from "../../../analysis/annotations/annotations";
import { computeSha256 } from "../../../util/hash";
import { createDatabaseOpener } from "../storage/indexed-db";

interface AnnotationDatabaseSchema extends DBSchema {
  parts: { key: string; value: unknown };
}

const DATABASE_NAME = "gramscope-tags";

const openDatabase = createDatabaseOpener<AnnotationDatabaseSchema>(DATABASE_NAME, 1, (database) => {
  database.createObjectStore("parts");
});

function parseRecord(record: unknown): AnnotationLog {
  return fromAnnotationRecord(record, "A stored record of tags and notes");
}

/** Get it with `getStore`. */
export class AnnotationStorage {
  private readonly channel = new BroadcastChannel(DATABASE_NAME);

  /** The entries of every study. There is an error for each unreadable record, which stays in storage. */
  async readLog(): Promise<{ log: AnnotationLog; errors: unknown[] }> {
    const errors: unknown[] = [];
    const parts = (await (await openDatabase()).getAll("parts")).flatMap((record) => {
      try {
        return parseRecord(record);
      } catch (error) {
        errors.push(error);
        return [];
      }
    });
    return { log: mergeLogs(parts), errors };
  }

  /**
   * Replaces any part with the same `partId`, which is by default the hash of the content. It commits without reading
   * first, so that the last input is stored even if the tab closes right after it.
   */
  async writePart(part: AnnotationLog, partId?: string): Promise<void> {
    const record = toAnnotationRecord(part);
    const transaction = (await openDatabase()).transaction("parts", "readwrite");
    const request = transaction.store.put(record, partId ?? computeSha256(JSON.stringify(record)));
    transaction.commit();
    await Promise.all([request, transaction.done]);
    this.channel.postMessage(record);
  }

  /** Calls `onPart` with each part that another tab writes, until `signal` aborts. */
  subscribe(onPart: (part: AnnotationLog) => void, signal: AbortSignal): void {
    this.channel.addEventListener("message", ({ data }) => onPart(parseRecord(data)), { signal });
  }
}
