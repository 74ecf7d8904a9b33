import { buildRowListQuery } from "../../../query/row-list";
import { decodeIdPrefixSet, findRowsByIdPrefix } from "../../../query/id-prefix-set";
import { buildFirstPageQuery } from "../../../view-state/view-queries";
import type { ViewState } from "../../../view-state/view-state";
import { useQuery } from "../database/query-resource.svelte";
import type { AsyncResource } from "./async-resource.svelte";
import { useFileResource } from "./file-resource.svelte";
import { useServices } from "../../app/service-context";
import { useSession } from "./session";

/** The row indices of the URL's `members` or `pick`. It needs no engine. */
export function useLinkedRows(): AsyncResource<{ rows: number[]; missingCount: number } | undefined> {
  const session = useSession();
  const { router } = useServices();
  const encodedPrefixes = $derived(router.params.members ?? (router.params.q ? undefined : router.params.pick));
  return useFileResource(() => {
    const prefixSet = encodedPrefixes && decodeIdPrefixSet(encodedPrefixes);
    return prefixSet ? session.readIds().then((ids) => findRowsByIdPrefix(prefixSet, ids)) : undefined;
  });
}

export interface FilteredRows {
  readonly rows: number[] | undefined;
  /** False while `rows` is only the first page. */
  readonly isComplete: boolean;
  readonly loading: boolean;
  readonly error: unknown;
}

/**
 * The filtered row indices, sorted. Until the engine responds, they come from the URL or the precomputed first page.
 */
export function useFilteredRows(getViewState: () => ViewState): FilteredRows {
  const { queryManager, manifest } = useSession();
  const allRowsQuery = useQuery(() => buildRowListQuery(getViewState().slice, getViewState().order));
  const firstPageQuery = useQuery(() => (queryManager.isReady ? undefined : buildFirstPageQuery(getViewState())));
  const linkedRows = useLinkedRows();
  const provisionalRows = $derived(linkedRows.loading ? undefined : (linkedRows.value?.rows ?? firstPageQuery.value));
  // Used while the engine is ready but has not yet returned the rows.
  let previousRows: number[] | undefined;
  const rows = $derived.by(
    () => (previousRows = allRowsQuery.value ?? provisionalRows ?? (queryManager.isReady ? previousRows : undefined)),
  );
  return {
    get rows() {
      return rows;
    },
    get isComplete() {
      return Boolean(allRowsQuery.value ?? linkedRows.value) || rows?.length === manifest.trajectories;
    },
    get loading() {
      return allRowsQuery.loading && (queryManager.isReady || !provisionalRows);
    },
    get error() {
      return allRowsQuery.error;
    },
  };
}
