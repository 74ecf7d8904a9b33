// A paused batch can resume only on the version that it started on, so that version's files must outlast every tab.
import { type StoredStudy, parseStudyRecord, serializeStudyRecord } from "./study-record";
import { openWorkspaceDatabase } from "./workspace-database";

/**
 * Exempts the files of `study` from garbage collection until `unpinStudy(ownerId)`. Call it while they are retained.
 */
export async function pinStudy(ownerId: string, study: StoredStudy): Promise<void> {
  await (await openWorkspaceDatabase()).put("pins", serializeStudyRecord(study), ownerId);
}

export async function unpinStudy(ownerId: string): Promise<void> {
  await (await openWorkspaceDatabase()).delete("pins", ownerId);
}

/** The pinned version, even if it has since been replaced or removed. */
export async function readPinnedStudy(ownerId: string): Promise<StoredStudy | undefined> {
  const record = await (await openWorkspaceDatabase()).get("pins", ownerId);
  return record === undefined ? undefined : parseStudyRecord(record);
}

export async function isPinned(storageId: string): Promise<boolean> {
  const records = await (await openWorkspaceDatabase()).getAll("pins");
  return records.some((record) => parseStudyRecord(record).storageId === storageId);
}
