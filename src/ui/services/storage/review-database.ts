// The database of version 0.1.0. Its version stays 1: saved HTML files and other sites on the origin still open it.
import type { DBSchema } from "idb";
import { createDatabaseOpener } from "./indexed-db";

interface ReviewDatabaseSchema extends DBSchema {
  /** Version 1 reviews, which are only read, to migrate them. */
  reviews: { key: string; value: unknown };
  /** By study id. */
  claims: { key: string; value: string };
  settings: { key: "reviewer"; value: string };
}

export const openReviewDatabase = createDatabaseOpener<ReviewDatabaseSchema>("gramscope-reviews", 1, (database) => {
  database.createObjectStore("reviews", { keyPath: "id" });
  database.createObjectStore("claims");
  database.createObjectStore("settings");
});
