import { untrack } from "svelte";
import type { Database } from "../../../query/database";
import { hasTagCall } from "../../../query/filter/tag-terms";
import { type AsyncResource, useAsyncResource } from "../../services/session/async-resource.svelte";
import { type Session, useSession } from "../../services/session/session";

/** Keyed by a task's signal, since a task may create databases of its own, as a comparison's sides do. */
const tagQueryListeners = new WeakMap<AbortSignal, () => unknown>();

/** The session's database, with queued queries dropped once `signal` aborts. */
export function createAbortableDatabase({ queryManager }: Session, signal: AbortSignal): Database {
  return {
    query(sql) {
      if (!signal.aborted && hasTagCall(sql)) tagQueryListeners.get(signal)?.();
      return queryManager.query(sql, signal);
    },
  };
}

/** Like `useQuery`, for a `task` of several queries. It reruns only when the JSON of `getInputs()`, or a tag that it read, changes. */
export function useDatabaseTask<T>(
  getInputs: () => unknown,
  task: (database: Database, signal: AbortSignal) => Promise<T> | undefined,
): AsyncResource<T | undefined> {
  const session = useSession();
  const inputKey = $derived(JSON.stringify(getInputs()));
  /** Set by the current run's first query that reads tags. */
  let queriedTagRevision = $state<string>();
  const resource = useAsyncResource<T | undefined>((signal) => {
    void inputKey;
    queriedTagRevision = undefined;
    tagQueryListeners.set(signal, () => (queriedTagRevision ??= session.annotations.tagRevision));
    return untrack(() => task(createAbortableDatabase(session, signal), signal));
  });
  $effect(() => {
    if (queriedTagRevision !== undefined && queriedTagRevision !== session.annotations.tagRevision)
      untrack(resource.retry);
  });
  return resource;
}
