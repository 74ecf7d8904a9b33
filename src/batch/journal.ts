/** The persistent state of one batch: append-only lists of JSON records, by key. */
export interface Journal {
  keys(): Promise<string[]>;
  /** Empty for an unknown key. Omits a record that a crash truncated. */
  read<T>(key: string): Promise<T[]>;
  /** Resolves once the record is durable. */
  append(key: string, record: unknown): Promise<void>;
}

export interface SpendingAmount {
  dollars: number;
  tokens: number;
}

/** The specification of a batch. It includes every prompt and setting, so a later release resumes it unchanged. */
export interface BatchPlan {
  kind: string;
  /** Generated from the plan. Use `getBatchName` for display. */
  title: string;
  /** Entered by the user. */
  name?: string;
  /** ISO 8601, in UTC. Absent in the Demo and in journals of format 1. */
  created?: string;
  /** Determines trajectory ids, and seeds simulated models. */
  seed: string;
}

export const CALLS_KEY_PREFIX = "calls/";
export const RESULTS_KEY_PREFIX = "results/";
/** Has one record for each time that the user retried failed jobs. */
export const RETRIES_KEY = "retries";

export function generateSeed(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** A journal that is not persisted. Records are stored by reference, so callers must not mutate them. */
export function createMemoryJournal(): Journal {
  const recordsByKey = new Map<string, unknown[]>();
  return {
    keys: async () => [...recordsByKey.keys()],
    read: async <T>(key: string) => [...(recordsByKey.get(key) ?? [])] as T[],
    append: async (key, record) => void (recordsByKey.get(key) ?? recordsByKey.set(key, []).get(key)!).push(record),
  };
}
