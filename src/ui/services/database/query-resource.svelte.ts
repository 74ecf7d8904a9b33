import { untrack } from "svelte";
import type { Attachment } from "svelte/attachments";
import type { Query } from "../../../query/database";
import { extractSearches } from "../../../query/filter/matching";
import { type AsyncResource, useAsyncResource } from "../session/async-resource.svelte";
import { useSession } from "../session/session";

export interface QueryResource<T> extends AsyncResource<T> {
  readonly sql: string | undefined;
  /** Attach to the element that shows the result. While it is off screen, queries wait `OFF_SCREEN_DELAY_MS`. */
  trackVisibility?: Attachment;
}

/** Lets visible charts render first, and skips off-screen charts during a drag. Shorter than a scroll. */
const OFF_SCREEN_DELAY_MS = 120;

/** Call during component initialisation. The query reruns only when its SQL changes. */
export function useQuery<T>(getQuery: () => Query<T> | undefined): QueryResource<T> {
  const { queryManager } = useSession();
  const sql = $derived(getQuery()?.sql);
  let isSlow = $state(false);
  let isOnScreen = true;
  const result = useAsyncResource<T | undefined>((signal) => {
    if (sql === undefined) return undefined;
    const { read } = untrack(getQuery)!;
    const cachedRows = queryManager.getCachedRows(sql);
    isSlow = !cachedRows && (!untrack(() => queryManager.isReady) || extractSearches(sql).length > 0);
    const requestedSql = sql;
    const executeQuery = (): Promise<T> => queryManager.query(requestedSql, signal).then(read);
    if (!isOnScreen && untrack(() => queryManager.isReady))
      return new Promise((resolve) => setTimeout(() => signal.aborted || resolve(executeQuery()), OFF_SCREEN_DELAY_MS));
    return cachedRows ? read(cachedRows) : executeQuery();
  });
  return {
    trackVisibility(element) {
      const observer = new IntersectionObserver((entries) => (isOnScreen = entries.at(-1)!.isIntersecting));
      observer.observe(element);
      return () => observer.disconnect();
    },
    // A stale result is shown during a fast query, but not while the engine loads or a search runs.
    get value() {
      return result.loading && (isSlow || !queryManager.isReady) ? undefined : result.value;
    },
    get loading() {
      return result.loading;
    },
    get error() {
      return result.error;
    },
    get sql() {
      return sql;
    },
    retry: result.retry,
  };
}
