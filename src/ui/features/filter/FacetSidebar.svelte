<script lang="ts">
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import { listFacetNames } from "../../../query/facets";
  import { listThresholdToggles } from "../../../view-state/filter-controls";
  import { buildLayoutQueries, listExpandedFacets } from "../../../view-state/view-queries";
  import type { ViewState } from "../../../view-state/view-state";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import { useFilterToggle } from "../../services/database/prefetch.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useSession } from "../../services/session/session";
  import FacetValueList from "./FacetValueList.svelte";

  let { view }: { view: ViewState } = $props();
  const { manifest, queryManager } = useSession();
  const createFilterToggle = useFilterToggle();
  const facetNames = listFacetNames(manifest);
  let expandedFacets = $state.raw(listExpandedFacets(manifest));
  const queries = $derived(buildLayoutQueries(view, expandedFacets));
  const counts = useQuery(() => queries.facets);
  const totals = useQuery(() => queries.totals);

  const thresholdToggles = $derived(listThresholdToggles(view));

  function toggleFacet(name: string): void {
    expandedFacets = facetNames.filter((other) => (other === name) !== expandedFacets.includes(other));
  }
</script>

<aside aria-label="Facets" aria-busy={counts.loading}>
  {#if thresholdToggles.length > 0}
    <fieldset class="field">
      <legend>Only with</legend>
      {#each thresholdToggles as toggle (toggle.measure.metric.name)}
        <label {@attach createFilterToggle(() => toggle.getToggledFilter())}>
          <input type="checkbox" checked={toggle.isChecked} />
          <WrappedLabel text={formatMeasureLabel(toggle.measure)} />
        </label>
      {/each}
    </fieldset>
  {/if}
  {#if queryManager.isReady}
    {#await import("../tags/TagFacet.svelte") then { default: TagFacet }}<TagFacet {view} />{/await}
  {/if}
  {#each facetNames as name (name)}
    <section>
      <button class="quiet" aria-expanded={expandedFacets.includes(name)} onclick={() => toggleFacet(name)}>
        <WrappedLabel text={name} /><span aria-hidden="true">{expandedFacets.includes(name) ? "−" : "+"}</span>
      </button>
      {#if expandedFacets.includes(name)}<FacetValueList
          {view}
          {name}
          totals={totals.value?.get(name)}
          counts={counts.value?.get(name)}
        />{/if}
    </section>
  {/each}
</aside>

<style>
  aside {
    flex: none;
    width: 244px;
    padding: 10px 10px 24px;
    overflow-y: auto;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }
  .field {
    gap: 0;
    padding: 0 6px 8px;
  }
  label {
    display: flex;
    gap: 7px;
    align-items: center;
    min-height: 24px;
  }
  input {
    flex: none;
    margin: 0;
  }
  section {
    padding: 2px 0 4px;
    border-top: 1px solid var(--line);
  }
  section > button.quiet {
    justify-content: space-between;
    width: 100%;
    min-height: 26px;
    padding: 2px 6px;
    color: var(--ink);
    font-size: 12px;
    font-weight: 620;
    text-align: left;
  }
  @media (max-width: 899px) {
    aside {
      position: absolute;
      z-index: 10;
      inset: 0 auto 0 0;
      width: 280px;
      box-shadow: var(--shadow);
    }
  }
</style>
