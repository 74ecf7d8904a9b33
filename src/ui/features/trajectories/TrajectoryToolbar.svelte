<script lang="ts">
  import { listFacetNames } from "../../../query/facets";
  import { encodeIdPrefixSet } from "../../../query/id-prefix-set";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Menu from "../../components/controls/Menu.svelte";
  import AddToReportButton from "../../components/report/AddToReportButton.svelte";
  import ExportMenu from "../export/ExportMenu.svelte";
  import { useSession } from "../../services/session/session";
  import { useRowSelection } from "../../services/session/row-selection";
  import type { TrajectoryListColumn } from "./columns";

  let { view, columns }: { view: ViewState; columns: TrajectoryListColumn[] } = $props();
  const { router } = useServices();
  const session = useSession();
  const rowSelection = useRowSelection();
  const visibleColumnNames = $derived(columns.map(({ name }) => name));
  const availableColumnNames = $derived([
    ...new Set([
      ...listFacetNames(session.manifest),
      "messages",
      "id",
      ...view.measures.map(({ metric }) => metric.name),
      ...visibleColumnNames,
    ]),
  ]);

  async function createSetFromSelection(): Promise<void> {
    router.set({ pick: encodeIdPrefixSet([...rowSelection.rows], await session.readIds()), q: undefined });
    rowSelection.rows.clear();
  }

  function toggleColumn(name: string): void {
    router.set({
      cols: availableColumnNames.filter((other) => (other === name) !== visibleColumnNames.includes(other)).join(),
    });
  }
</script>

<div class="row">
  <div class="row selection-actions">
    {#if rowSelection.rows.size > 0}
      <button class="primary" onclick={createSetFromSelection}>
        Make a set of {formatCount(rowSelection.rows.size)}
      </button>
      <button class="quiet" onclick={() => rowSelection.rows.clear()}>Clear selection</button>
    {:else}
      <span class="muted">Select rows to make a set.</span>
    {/if}
  </div>
  <a class="button" href={router.href({ rerun: "1" }, "run")}>Rerun this set</a>
  <a class="button" href={router.href({ judge: "1" }, "run")}>
    {session.manifest.metrics.length > 0 ? "Judge it again" : "Judge this set"}
  </a>
  <AddToReportButton variant="button" getItem={() => ({ kind: "set", tickedRows: [...rowSelection.rows] })} />
  <ExportMenu />
  <Menu label="Columns">
    {#each availableColumnNames as name (name)}
      <label class="check">
        <input
          type="checkbox"
          checked={visibleColumnNames.includes(name)}
          disabled={name === view.order?.field.name}
          onchange={() => toggleColumn(name)}
        />{name}
      </label>
    {/each}
  </Menu>
</div>

<style>
  div:not(.selection-actions) {
    flex: none;
    padding: 6px 12px;
    border-bottom: 1px solid var(--line);
  }
  .selection-actions {
    flex: 1 1 240px;
  }
</style>
