<script lang="ts">
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Icon from "../../components/controls/Icon.svelte";
  import { isShortcut } from "../../components/controls/shortcut";
  import { useFileResource } from "../../services/session/file-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { useFilteredRows } from "../../services/session/filtered-rows.svelte";
  import { useRowSelection } from "../../services/session/row-selection";

  let { view, row, hasTranscript }: { view: ViewState; row?: number; hasTranscript: boolean } = $props();
  const { router } = useServices();
  const session = useSession();
  const rowSelection = useRowSelection();
  const filteredRows = useFilteredRows(() => view);
  const ids = useFileResource(() => session.readIds());
  const id = $derived(router.route.id);
  // Derived from the route, so that repeated navigation does not wait for each transcript to load.
  const currentIndex = $derived(filteredRows.rows?.findIndex((memberRow) => ids.value?.[memberRow] === id) ?? -1);

  // A tag can take the open trajectory out of the set. Navigation then continues from its last index.
  let lastPosition: { id?: string; where: string; index: number } | undefined;
  const position = $derived.by(() => {
    const { where } = view.slice;
    if (currentIndex >= 0) lastPosition = { id, where, index: currentIndex };
    return lastPosition?.id === id && lastPosition?.where === where ? { index: lastPosition.index } : undefined;
  });

  function getAdjacentLink(offset: number): string | undefined {
    const adjacentRow =
      position && filteredRows.rows?.[position.index + (currentIndex < 0 ? Math.min(offset, 0) : offset)];
    return adjacentRow === undefined ? undefined : router.href({}, "trajectory", ids.value![adjacentRow]);
  }

  function handleKeyDown(event: KeyboardEvent): void {
    if (!isShortcut(event, ["j", "k"])) return;
    const link = event.key === "j" ? getAdjacentLink(1) : event.key === "k" ? getAdjacentLink(-1) : undefined;
    if (link) location.hash = link;
    else if (event.key === "x" && row !== undefined) rowSelection.toggle(row);
  }
</script>

<svelte:window onkeydown={handleKeyDown} />

{#snippet stepButton(offset: number, label: string, icon: "left" | "right")}
  {const href = $derived(getAdjacentLink(offset))}
  <button
    data-repeatable
    aria-label={label}
    title="{label} ({offset > 0 ? 'j' : 'k'})"
    aria-disabled={!href}
    onclick={() => href && (location.hash = href)}
  >
    <Icon name={icon} />
  </button>
{/snippet}

<nav class="row" aria-label="The set">
  <a class="button quiet" href={router.href({}, "trajectories")}>← List</a>
  {@render stepButton(-1, "Previous trajectory", "left")}
  {@render stepButton(1, "Next trajectory", "right")}
  <span class="muted numeric position">
    {#if currentIndex >= 0}{formatCount(currentIndex + 1)}{filteredRows.isComplete
        ? ` of ${formatCount(filteredRows.rows!.length)}`
        : ""} in the set{:else if filteredRows.isComplete && row !== undefined}Not in the current set{/if}
  </span>
  {#if row !== undefined}
    <label class="check muted" title="Add to the selection (x)">
      <input type="checkbox" checked={rowSelection.rows.has(row)} onchange={() => rowSelection.toggle(row)} />Select
    </label>
  {/if}
  {#if hasTranscript}
    <a class="button" href={router.href({ ta: id }, "compare")}>Side by side</a>
    <a class="button" href={router.href({ from: id }, "run")}>Rerun this</a>
    <a class="button" href={router.href({ from: id }, "investigate")}>Reproduce</a>
  {/if}
</nav>

<style>
  nav {
    flex: none;
    padding: 6px 12px 6px 8px;
    border-bottom: 1px solid var(--line);
  }
  .position {
    flex: 1;
    white-space: nowrap;
  }
</style>
