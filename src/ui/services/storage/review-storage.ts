// Reviews in IndexedDB. A review is the union of its records, so no tab overwrites another.
import type { DBSchema, IDBPTransaction } from "idb";
import { type Review, type Reviewer, joinReview, mergeReviewsById } from "../../../analysis/review/review";
import {
  type ReviewRecord,
  fromReviewRecord,
  reviewerSchema,
  toReviewRecord,
} from "../../../analysis/review/review-file";
import { migrateReviewV1 } from "../../../analysis/review/review-v1";
import { computeSha256 } from "../../../util/hash";
import { validateSchema } from "../../../util/validate";
import { openReviewDatabase } from "./review-database";
import { createDatabaseOpener, getPrefixRange } from "./indexed-db";
import { createRandomId } from "../../../util/random-id";

interface LabelDatabaseSchema extends DBSchema {
  /**
   * The key is [review id, ""] for a review, and [review id, part id] for additions that are not yet merged into it.
   */
  reviews: { key: [string, string]; value: ReviewRecord };
  /** The hashes of the sources that were imported automatically, so that a deleted review is not imported again. */
  imports: { key: string; value: true };
  settings: { key: "reviewer"; value: unknown };
}

type WriteTransaction = IDBPTransaction<LabelDatabaseSchema, ("reviews" | "imports" | "settings")[], "readwrite">;

export interface StoredReviews {
  reviews: Review[];
  /** One for each record that could not be read. Such a record stays in storage. */
  errors: unknown[];
}

const DATABASE_NAME = "gramscope-labels";

const openDatabase = createDatabaseOpener<LabelDatabaseSchema>(DATABASE_NAME, 1, (database) => {
  for (const name of ["reviews", "imports", "settings"] as const) database.createObjectStore(name);
});

function parseRecord(record: ReviewRecord): Review {
  return fromReviewRecord(record, `The stored review "${record.id}"`);
}

function parseRecords(records: ReviewRecord[]): StoredReviews {
  const { reviews, errors }: StoredReviews = { reviews: [], errors: [] };
  for (const record of records) {
    try {
      reviews.push(parseRecord(record));
    } catch (error) {
      errors.push(error);
    }
  }
  return { reviews: mergeReviewsById(reviews), errors };
}

async function putReview(transaction: WriteTransaction, review: Review): Promise<Review> {
  const store = transaction.objectStore("reviews");
  const keyRange = getPrefixRange(review.id);
  const [merged] = mergeReviewsById([...(await store.getAll(keyRange)).map(parseRecord), review]);
  const record = toReviewRecord(merged);
  await Promise.all([store.delete(keyRange), store.put(record, [review.id, ""])]);
  return merged;
}

async function getReviews(transaction: WriteTransaction): Promise<Review[]> {
  return parseRecords(await transaction.objectStore("reviews").getAll()).reviews;
}

function parseReviewer(record: unknown): Reviewer {
  return validateSchema(reviewerSchema, record, "The stored reviewer");
}

function toReviewerRecord({ id, name, sequence }: Reviewer): unknown {
  return { id, name, sequence };
}

/** Get it with `getStore`. */
export class ReviewStorage {
  /** Receives a message after another tab has written. */
  readonly channel = new BroadcastChannel(DATABASE_NAME);

  async readReviews(): Promise<StoredReviews> {
    return parseRecords(await (await openDatabase()).getAll("reviews"));
  }

  /** Stores the review that `select` derives from the stored ones, in one transaction with reading them. */
  writeSelectedReview(select: (stored: Review[]) => Review): Promise<Review> {
    return this.runTransaction(async (transaction) => putReview(transaction, select(await getReviews(transaction))));
  }

  /**
   * Stores `part`, a review that holds only new entries, and replaces any part with the same `partId`. It commits
   * without reading first, so that the last input is stored even if the tab closes right after it.
   */
  appendReviewPart(part: Review, partId = createRandomId()): Promise<unknown> {
    const record = toReviewRecord(part);
    return this.runTransaction((transaction) => {
      const request = transaction.objectStore("reviews").put(record, [part.id, partId]);
      transaction.commit();
      return request;
    });
  }

  /** Merges the parts of a review into one record. */
  compactReview(reviewId: string): Promise<void> {
    return this.runTransaction(async (transaction) => {
      const record = await transaction.objectStore("reviews").get(getPrefixRange(reviewId));
      if (record) await putReview(transaction, parseRecord(record));
    });
  }

  deleteReview({ id }: Review): Promise<void> {
    return this.runTransaction((transaction) => transaction.objectStore("reviews").delete(getPrefixRange(id)));
  }

  /** Joins `review` to the stored ones, unless a review with the same `sourceText` was imported before. */
  async importOnce(sourceText: string, review: Review, studyIds: ReadonlySet<string>): Promise<void> {
    const hash = computeSha256(sourceText);
    if (await (await openDatabase()).get("imports", hash)) return;
    await this.runTransaction(async (transaction) => {
      await putReview(transaction, joinReview(await getReviews(transaction), review, studyIds));
      await transaction.objectStore("imports").put(true, hash);
    });
  }

  /** The local reviewer, who is created at the first call. */
  async readReviewer(): Promise<Reviewer> {
    const record = await (await openDatabase()).get("settings", "reviewer");
    if (record) return parseReviewer(record);
    const name =
      (await (await openReviewDatabase()).get("settings", "reviewer")) ??
      `Reviewer ${crypto.getRandomValues(new Uint16Array(1))[0]}`;
    return this.runTransaction(async (transaction) => {
      const store = transaction.objectStore("settings");
      const concurrentRecord = await store.get("reviewer");
      if (concurrentRecord) return parseReviewer(concurrentRecord);
      // Sequence 0 lets a name that the person chose in another browser take precedence over this one.
      const reviewer = { id: createRandomId(), name, sequence: 0 };
      await store.put(toReviewerRecord(reviewer), "reviewer");
      return reviewer;
    });
  }

  writeReviewer(reviewer: Reviewer): Promise<unknown> {
    return this.runTransaction((transaction) => {
      const request = transaction.objectStore("settings").put(toReviewerRecord(reviewer), "reviewer");
      transaction.commit();
      return request;
    });
  }

  /**
   * Copies the reviews of the version 1 database, which is left unchanged. Returns an error for each unreadable one.
   */
  async migrateDatabaseV1(): Promise<unknown[]> {
    const [database, { id }] = await Promise.all([openReviewDatabase(), this.readReviewer()]);
    const [records, name] = await Promise.all([database.getAll("reviews"), database.get("settings", "reviewer")]);
    const errors: unknown[] = [];
    for (const record of records) {
      try {
        const review = migrateReviewV1(record, "A stored version 1 review", name ? { id, name } : undefined);
        await this.importOnce(JSON.stringify(record), review, new Set());
      } catch (error) {
        errors.push(error);
      }
    }
    return errors;
  }

  private async runTransaction<T>(write: (transaction: WriteTransaction) => Promise<T>): Promise<T> {
    const transaction = (await openDatabase()).transaction(["reviews", "imports", "settings"], "readwrite");
    const [result] = await Promise.all([write(transaction), transaction.done]);
    this.channel.postMessage(null);
    return result;
  }
}
