import type { DBSchema } from "idb";
import type { Bytes } from "../../../util/files";
import { createDatabaseOpener } from "./indexed-db";
import type { StudyRecord } from "./study-record";

/** Files that no study record refers to. */
export interface UnreferencedFiles {
  /** Their storage id. */
  shelf: string;
  /** When they were last known to be in use, in milliseconds since the Unix epoch. */
  started: number;
  /** True for a replaced or removed version. Absent for one that is still being written. */
  retired?: true;
}

interface StudyDatabaseSchema extends DBSchema {
  studies: { key: string; value: StudyRecord };
  files: { key: [storageId: string, path: string]; value: Bytes };
  unfinished: { key: string; value: UnreferencedFiles };
}

export const openStudyDatabase = createDatabaseOpener<StudyDatabaseSchema>("gramscope", 1, (database) => {
  database.createObjectStore("studies", { keyPath: "id" });
  database.createObjectStore("files");
  database.createObjectStore("unfinished", { keyPath: "shelf" });
});
