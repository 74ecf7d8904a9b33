// Study identities, pins, claims and drafts. They are stored apart from the studies, so that removing a study keeps them.
import type { DBSchema } from "idb";
import { createDatabaseOpener } from "./indexed-db";

/** Values are `unknown` here: each store's module validates them against its own schema. */
export interface WorkspaceSchema extends DBSchema {
  identities: { key: string; value: unknown };
  pins: { key: string; value: unknown };
  claims: { key: [studyKey: string, claimId: string]; value: unknown };
  drafts: { key: [studyKey: string, name: string]; value: unknown };
}

export const openWorkspaceDatabase = createDatabaseOpener<WorkspaceSchema>("gramscope-workspace", 1, (database) => {
  database.createObjectStore("identities");
  database.createObjectStore("pins");
  database.createObjectStore("claims");
  database.createObjectStore("drafts");
});
