<script lang="ts">
  import { Virtualizer, type VirtualizerHandle } from "virtua/svelte";
  import { getAbortSignal, untrack } from "svelte";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import { listDeferredColumns } from "../../../study/chart-table";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useFileResource } from "../../services/session/file-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { useFilteredRows } from "../../services/session/filtered-rows.svelte";
  import { type TrajectoryListColumn, computeColumnLayout, listTrajectoryColumns } from "./columns";
  import TrajectoryRow from "./TrajectoryRow.svelte";
  import TrajectoryToolbar from "./TrajectoryToolbar.svelte";

  const INITIAL_ROW_COUNT = 16;

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const session = useSession();
  const filteredRows = useFilteredRows(() => view);
  const columns = $derived(listTrajectoryColumns(view, router.params.cols));
  const requiredColumnsKey = $derived(["status", "organism", "shard", ...columns.map(({ column }) => column)].join());
  const table = useFileResource(() => session.reader.readTable(requiredColumnsKey.split(",")));
  // A large study's ids are only needed for the rows' links, so they are downloaded after the engine.
  const areIdsDeferred = listDeferredColumns(session.manifest).length > 0;
  const ids = useAsyncResource(() => (areIdsDeferred && filteredRows.loading ? undefined : session.readIds()));
  const error = $derived(filteredRows.error ?? table.error ?? ids.error);
  const columnLayout = $derived(computeColumnLayout(session.manifest, columns));
  let headerHeight = $state(40);
  let scroller = $state<HTMLElement>();
  let virtualizer = $state<VirtualizerHandle>();

  const getSortDirection = ({ name }: TrajectoryListColumn): "ascending" | "descending" | undefined =>
    view.order?.field.name !== name ? undefined : view.order.descending ? "descending" : "ascending";

  function sortByColumn(column: TrajectoryListColumn): void {
    const descending = getSortDirection(column) ? !view.order!.descending : column.measure !== undefined;
    router.set({ sort: (descending ? "-" : "") + column.name });
  }

  // Prefetch the first rows' summaries while the table loads. TrajectoryRow reports any error.
  $effect.pre(() => {
    if (!table.value)
      void Promise.allSettled(
        filteredRows.rows?.slice(0, INITIAL_ROW_COUNT).map((row) => session.reader.readSummary(row)) ?? [],
      );
  });
  // Prefetch all summaries, since another filter or order can show rows from any shard.
  $effect(() => {
    if (session.queryManager.isReady && filteredRows.isComplete)
      session.reader.prefetchSummaries(getAbortSignal()).catch(() => {});
  });

  // Restore the scroll position on return from a transcript. Reset it when the filter or order changes.
  const listKey = $derived(JSON.stringify([view.slice.where, view.order]));
  $effect(() => {
    void listKey;
    if (!virtualizer) return;
    untrack(() => {
      const lastReadIndex = filteredRows.rows?.indexOf(session.lastOpenedRow ?? -1) ?? -1;
      session.lastOpenedRow = undefined;
      if (lastReadIndex > 0) virtualizer!.scrollToIndex(lastReadIndex, { align: "center" });
      // Reading `scrollTop` would force a layout.
      else if (virtualizer!.getScrollOffset() > 0) scroller!.scrollTop = 0;
    });
  });
</script>

<h1 class="visually-hidden">Trajectories</h1>
<TrajectoryToolbar {view} {columns} />
<!-- The scroll padding keeps a focused row clear of the sticky header. -->
<div class="scroller" style:scroll-padding-top="{headerHeight}px" bind:this={scroller} aria-busy={filteredRows.loading}>
  {#if error}
    <div class="page"><ErrorNotice {error} retry={table.error ? table.retry : ids.retry} /></div>
  {:else if !filteredRows.rows}
    <QueryLoadingIndicator />
  {:else if filteredRows.rows.length === 0}
    <p class="placeholder">No trajectory matches. Widen the filter.</p>
  {:else if table.value && scroller && (ids.value || areIdsDeferred)}
    <div
      role="table"
      class="stale"
      aria-label="Trajectories"
      aria-rowcount={filteredRows.rows.length + 1}
      style:--columns={columnLayout.template}
      style:--table-min-width="{columnLayout.minWidth}px"
    >
      <div role="row" class="head list-row" bind:offsetHeight={headerHeight}>
        <span role="columnheader"><span class="visually-hidden">Select</span></span>
        {#each columns as column (column.name)}
          <span role="columnheader" aria-sort={getSortDirection(column)}>
            <button
              class={{ score: column.measure }}
              title="Sort by {column.name}"
              onclick={() => sortByColumn(column)}
            >
              <WrappedLabel text={column.label} />{{ ascending: " ↑", descending: " ↓", none: "" }[
                getSortDirection(column) ?? "none"
              ]}
            </button>
          </span>
        {/each}
        <span role="columnheader" class="summary">Summary</span>
      </div>
      <Virtualizer
        bind:this={virtualizer}
        data={filteredRows.rows}
        scrollRef={scroller}
        startMargin={headerHeight}
        itemSize={50}
        getKey={(_, index) => index}
      >
        {#snippet children(row, index)}<TrajectoryRow
            filter={view.slice.filter}
            {row}
            {index}
            {columns}
            table={table.value!}
            id={ids.value?.[row]}
          />{/snippet}
      </Virtualizer>
    </div>
    {#if !filteredRows.isComplete}<p class="placeholder">
        These are the first {formatCount(filteredRows.rows.length)}. The rest follow when the query engine has loaded.
      </p>{/if}
  {/if}
</div>

<style>
  .scroller {
    flex: 1;
    min-height: 200px;
    overflow: auto;
    overflow-anchor: none;
    background: var(--panel);
  }
  [role="table"] {
    min-width: var(--table-min-width);
  }
  .scroller :global(.list-row) {
    display: grid;
    grid-template-columns: var(--columns);
    gap: 0 8px;
    align-items: center;
    padding-right: 12px;
    border-bottom: 1px solid var(--line);
  }
  .head {
    position: sticky;
    z-index: 2;
    top: 0;
    min-height: 40px;
    padding-block: 3px;
    background: var(--panel);
    color: var(--muted);
    font-size: 11.5px;
    font-weight: 500;
  }
  .head > span {
    min-width: 0;
  }
  button {
    display: block;
    width: 100%;
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    line-height: 1.15;
    text-align: left;
    white-space: normal;
  }
  .score {
    text-align: center;
  }
  [aria-sort] {
    color: var(--ink);
  }
  @media (max-width: 720px) {
    [role="table"] {
      min-width: 0;
    }
    .scroller :global(.list-row) {
      display: flex;
      flex-wrap: wrap;
      gap: 2px 10px;
      padding: 8px 10px;
    }
    /* Long names could fill the screen, and each row names its own scores. */
    .head {
      position: static;
    }
    .head .summary {
      display: none;
    }
    button {
      min-height: 24px;
    }
  }
</style>
