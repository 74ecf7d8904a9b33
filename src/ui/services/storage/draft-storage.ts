import { greatest, rollups } from "d3-array";
import * as z from "zod/mini";
import { validateSchema } from "../../../util/validate";
import { getPrefixRange } from "./indexed-db";
import { openWorkspaceDatabase } from "./workspace-database";

export const draftSchema = z.object({
  name: z.string(),
  /** Null once the draft is cleared, so that an older copy cannot restore it. */
  json: z.nullable(z.string()),
  /** Milliseconds since the Unix epoch. The latest record of a name is the current one. */
  updatedAt: z.number(),
  /** It came with a saved HTML file and has not been edited since. */
  isImported: z.optional(z.boolean()),
});

export type DraftRecord = z.infer<typeof draftSchema>;

/** Whether any study has a record of this name. */
export async function hasDraftNamed(name: string): Promise<boolean> {
  return (await (await openWorkspaceDatabase()).getAllKeys("drafts")).some((key) => key[1] === name);
}

/** The current record of each draft that is stored under any of `studyKeys`. */
export async function readDrafts(studyKeys: string[]): Promise<DraftRecord[]> {
  const { store } = (await openWorkspaceDatabase()).transaction("drafts");
  const stored = await Promise.all(studyKeys.map((studyKey) => store.getAll(getPrefixRange(studyKey))));
  return rollups(
    validateSchema(z.array(draftSchema), stored.flat(), "The stored drafts"),
    (records) => greatest(records, ({ updatedAt }) => updatedAt)!,
    ({ name }) => name,
  ).map(([, record]) => record);
}

export async function writeDraft(studyKey: string, record: DraftRecord): Promise<void> {
  const transaction = (await openWorkspaceDatabase()).transaction("drafts", "readwrite");
  const request = transaction.store.put(z.parse(draftSchema, record), [studyKey, record.name]);
  // Without an explicit commit, a reload right after a keystroke aborts the transaction.
  transaction.commit();
  await Promise.all([request, transaction.done]);
}
