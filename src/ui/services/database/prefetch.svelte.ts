import { getAbortSignal } from "svelte";
import type { Attachment } from "svelte/attachments";
import { extractSearches } from "../../../query/filter/matching";
import { buildRowListQuery } from "../../../query/row-list";
import { listInitialQueries } from "../../../view-state/view-queries";
import { readViewState } from "../../../view-state/view-state";
import { FACETED_VIEWS } from "../session/faceted-views";
import { useServices } from "../../app/service-context";
import { useSession } from "../session/session";

/**
 * Call during component initialisation. Runs the view's queries for `getFilter()`, so that applying it hits the
 * cache.
 */
export function usePrefetch(getFilter: () => string | undefined): void {
  const { queryManager, manifest } = useSession();
  const { router } = useServices();

  async function prefetchQueries(q: string, signal: AbortSignal): Promise<void> {
    const { view, params } = router.buildRoute({ q });
    const viewName = view || "overview";
    if (!FACETED_VIEWS.includes(viewName)) return;
    const state = readViewState(manifest, params);
    // A search reads every transcript, so it starts only when the filter is applied.
    if (extractSearches(state.slice.where).length > 0) return;
    // One at a time, so that at most one is wasted when the text changes.
    for (const { sql } of listInitialQueries(viewName, state, buildRowListQuery(state.slice, state.order)))
      await queryManager.query(sql, signal);
  }

  $effect(() => {
    const q = getFilter();
    // Incomplete text is often an invalid filter. The error is reported when the filter is applied.
    if (q !== undefined && queryManager.isReady) prefetchQueries(q, getAbortSignal()).catch(() => {});
  });
}

/**
 * Call during component initialisation. Creates attachments for a checkbox label that sets the filter to
 * `getNextFilter()`. Its queries are prefetched on hover or focus.
 */
export function useFilterToggle(): (getNextFilter: () => string) => Attachment<HTMLElement> {
  const { router } = useServices();
  let prefetchFilter = $state<string>();
  usePrefetch(() => prefetchFilter);
  return (getNextFilter) => (label) => {
    const options = { signal: getAbortSignal() };
    for (const type of ["pointerenter", "focusin"])
      label.addEventListener(type, () => (prefetchFilter = getNextFilter()), options);
    for (const type of ["pointerleave", "change"])
      label.addEventListener(type, () => (prefetchFilter = undefined), options);
    label.addEventListener("change", () => router.set({ q: getNextFilter() }), options);
  };
}
