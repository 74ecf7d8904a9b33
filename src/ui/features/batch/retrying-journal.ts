import type { Journal } from "../../../batch/journal";

export interface RetryingJournal extends Journal {
  /** The error of an append that is waiting for its next attempt. */
  getError(): unknown;
  /** Stops retrying: an append that fails from now on rejects. */
  abort(): void;
}

/**
 * Retries a failed append until it succeeds, so that a storage error does not discard a reply that was paid for.
 * A job awaits each append, so it makes no further call meanwhile.
 */
export function createRetryingJournal(journal: Journal, retryDelayMs = 1000): RetryingJournal {
  const errors = new Map<symbol, unknown>();
  let isAborted = false;
  return {
    keys: () => journal.keys(),
    read: (key) => journal.read(key),
    async append(key, record) {
      const appendId = Symbol(key);
      try {
        for (;;) {
          try {
            return await journal.append(key, record);
          } catch (error) {
            if (isAborted) throw error;
            errors.set(appendId, error);
          }
          await new Promise((resolve) => setTimeout(resolve, retryDelayMs));
        }
      } finally {
        errors.delete(appendId);
      }
    },
    getError: () => errors.values().next().value,
    abort: () => void (isAborted = true),
  };
}
