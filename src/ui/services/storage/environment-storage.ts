import type { DBSchema } from "idb";
import * as z from "zod/mini";
import { validateSchema } from "../../../util/validate";
import { createDatabaseOpener } from "./indexed-db";

export interface StoredEnvironment {
  id: string;
  /** As it was when the text was last valid. */
  name: string;
  /** The file's text, which carries its format's version. It is stored even while it is invalid. */
  yaml: string;
  /** Milliseconds since the Unix epoch, or 0 for an unedited example. It identifies this version. */
  updatedAt: number;
  /** The warnings from drafting it. */
  notes?: string[];
  /** The route of the transcript that it was drafted from. */
  sourceRoute?: string;
}

const recordSchema = z.object({
  id: z.string(),
  name: z.string(),
  yaml: z.string(),
  changed: z.number(),
  notes: z.optional(z.array(z.string())),
  source: z.optional(z.string()),
});

type EnvironmentRecord = z.infer<typeof recordSchema>;

interface EnvironmentDatabaseSchema extends DBSchema {
  environments: { key: string; value: EnvironmentRecord };
}

const openDatabase = createDatabaseOpener<EnvironmentDatabaseSchema>("gramscope-environments", 1, (database) => {
  database.createObjectStore("environments", { keyPath: "id" });
});

function parseRecord(record: EnvironmentRecord): StoredEnvironment {
  const { id, name, yaml, changed, notes, source } = validateSchema(
    recordSchema,
    record,
    `The environment "${record.id}"`,
  );
  return { id, name, yaml, updatedAt: changed, notes, sourceRoute: source };
}

function toRecord({ id, name, yaml, updatedAt, notes, sourceRoute }: StoredEnvironment): EnvironmentRecord {
  return { id, name, yaml, changed: updatedAt, notes, source: sourceRoute };
}

export async function readEnvironments(): Promise<StoredEnvironment[]> {
  return (await (await openDatabase()).getAll("environments")).map(parseRecord);
}

/**
 * Returns the version that it replaced. It commits without waiting for that read, so that the last keystroke is
 * stored even if the tab closes right after it.
 */
export async function writeEnvironmentRecord(environment: StoredEnvironment): Promise<StoredEnvironment | undefined> {
  const transaction = (await openDatabase()).transaction("environments", "readwrite");
  const requests = [transaction.store.get(environment.id), transaction.store.put(toRecord(environment))] as const;
  transaction.commit();
  const [replaced] = await Promise.all([...requests, transaction.done]);
  return replaced && parseRecord(replaced);
}

export async function deleteEnvironmentRecord(id: string): Promise<void> {
  await (await openDatabase()).delete("environments", id);
}
