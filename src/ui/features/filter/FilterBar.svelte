<script lang="ts">
  import { listFilterTags } from "../../../query/filter/tag-terms";
  import { getIncludedTerms, createSlice } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Icon from "../../components/controls/Icon.svelte";
  import SearchStatus from "../search/SearchStatus.svelte";
  import { useSession } from "../../services/session/session";
  import FilterCombobox from "./FilterCombobox.svelte";
  import FilteredRowCount from "./FilteredRowCount.svelte";
  import SaveMetricButton from "./SaveMetricButton.svelte";

  let { view, showFacets = $bindable() }: { view?: ViewState; showFacets: boolean } = $props();
  const { router } = useServices();
  const { manifest, queryManager } = useSession();
  const hasExclusions = getIncludedTerms(createSlice(manifest)).length > 0;
  const tagNames = $derived(view ? listFilterTags(manifest, view.slice.filter) : []);
</script>

<search>
  <div class="bar">
    <button class="facets" aria-expanded={showFacets} aria-label="Facets" onclick={() => (showFacets = !showFacets)}>
      <Icon name="filter" /><span>Facets</span>
    </button>
    {#if router.params.pick}
      <button class="picked" aria-label="Clear the manual selection" onclick={() => router.set({ pick: undefined })}>
        Manual selection<Icon name="close" />
      </button>
    {/if}
    <FilterCombobox />
    {#if view}<FilteredRowCount {view} />{/if}
    {#if view?.q && tagNames.length === 0}<SaveMetricButton filter={view.q} />{/if}
    {#if hasExclusions}
      <label class="check muted" title="Include the scores of failed and empty runs, as some authors do">
        <input
          type="checkbox"
          checked={router.params.all === "1"}
          onchange={(event) => router.set({ all: event.currentTarget.checked ? "1" : undefined })}
        />Include failed runs
      </label>
    {/if}
  </div>
  {#each view?.slice.warnings ?? [] as warning, i (i)}<p class="warning" role="status">
      {escapeInvisibleCharacters(warning)}
    </p>{/each}
  {#if tagNames.length > 0 || router.params.tagged}
    {#await import("../tags/TagFilterStatus.svelte") then { default: TagFilterStatus }}<TagFilterStatus
        names={tagNames}
      />{/await}
  {/if}
  {#if view}<SearchStatus {view} />{/if}
  {#if !queryManager.isReady && !queryManager.error}
    <progress value={queryManager.progress} aria-label="Loading the query engine"></progress>
  {/if}
</search>

<style>
  search {
    position: relative;
    flex: none;
    padding: 7px 12px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  .bar {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
    align-items: start;
  }
  .facets[aria-expanded="true"],
  .picked {
    background: var(--accent-wash);
    color: var(--accent);
  }
  .warning {
    padding-top: 4px;
    color: var(--warn);
    overflow-wrap: anywhere;
  }
  progress {
    position: absolute;
    bottom: -1px;
    left: 0;
    height: 2px;
    border: 0;
    background: none;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: none;
  }
  progress::-webkit-progress-value {
    background: var(--accent);
  }
  @media (max-width: 720px) {
    .facets span {
      display: none;
    }
  }
</style>
