<script lang="ts">
  import { max } from "d3-array";
  import { formatValueLabel } from "../../../query/format-estimates";
  import {
    setSelectedValues,
    getSelectedValues,
    addTerms,
    formatValueTerm,
    removeTerms,
  } from "../../../query/filter/edit";
  import { findField } from "../../../query/filter/fields";
  import { hasRestrictedSearch } from "../../../query/filter/search-restriction";
  import { type Filter, getConjuncts } from "../../../query/filter/syntax";
  import type { ViewState } from "../../../view-state/view-state";
  import type { Value } from "../../../study/columns";
  import { formatCount } from "../../../util/format";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import { useFilterToggle } from "../../services/database/prefetch.svelte";

  const COLLAPSED_VALUE_COUNT = 8;
  const MAX_VISIBLE_VALUES = 100;

  interface Props {
    view: ViewState;
    name: string;
    totals?: Map<Value, number>;
    counts?: Map<Value, number>;
  }
  let { view, name, totals, counts }: Props = $props();
  const createFilterToggle = useFilterToggle();
  let isExpanded = $state(false);
  let searchText = $state("");

  const normalizeCase = $derived(
    findField(view.slice.manifest, name)?.matchCase ? String : (value: Value) => String(value).toLowerCase(),
  );
  const selectedValues = $derived(getSelectedValues(view.slice.filter, name));
  const isMissingTerm = ({ start, end }: Filter): boolean => view.q.slice(start, end) === formatValueTerm(name, null);
  const isSelected = (value: Value): boolean =>
    value === null
      ? getConjuncts(view.slice.filter).some(isMissingTerm)
      : selectedValues.some((text) => normalizeCase(text) === normalizeCase(value));
  const isCountUnknown = $derived(selectedValues.length > 0 && hasRestrictedSearch(view.slice.filter));
  const values = $derived([...(totals?.keys() ?? [])]);
  const matchingValues = $derived(
    searchText
      ? values.filter((value) => formatValueLabel(value).toLowerCase().includes(searchText.toLowerCase()))
      : values,
  );
  const visibleValues = $derived(
    matchingValues.filter(
      (value, i) =>
        i < (isExpanded ? MAX_VISIBLE_VALUES : COLLAPSED_VALUE_COUNT) ||
        (selectedValues.length > 0 && isSelected(value)),
    ),
  );
  const maxCount = $derived(max(totals?.values() ?? []) ?? 1);

  // A value list cannot express null, so selecting null replaces the other values.
  function buildToggledFilter(value: Value): string {
    const baseFilter = removeTerms(view.q, isMissingTerm);
    const otherValues = selectedValues.filter((text) => normalizeCase(text) !== normalizeCase(value));
    if (value !== null)
      return setSelectedValues(baseFilter, name, isSelected(value) ? otherValues : [...otherValues, String(value)]);
    return isSelected(null)
      ? baseFilter
      : addTerms(setSelectedValues(baseFilter, name, []), [formatValueTerm(name, null)]);
  }
</script>

<div role="group" aria-label={name}>
  {#if isExpanded && values.length > 20}<input
      type="search"
      aria-label="Find a value of {name}"
      placeholder="Find…"
      bind:value={searchText}
    />{/if}
  {#each visibleValues as value (value)}
    {const n = $derived(isCountUnknown && !isSelected(value) ? undefined : counts && (counts.get(value) ?? 0))}
    <label class={{ muted: n === 0 }} {@attach createFilterToggle(() => buildToggledFilter(value))}>
      <input type="checkbox" checked={isSelected(value)} />
      <WrappedLabel text={formatValueLabel(value)} />
      <span class="muted numeric stale">{n === undefined ? "" : formatCount(n)}</span>
    </label>
    <div class="bars">
      <div style:width="{(100 * totals!.get(value)!) / maxCount}%"></div>
      <div class="filtered-count" style:width="{(100 * (n ?? 0)) / maxCount}%"></div>
    </div>
  {/each}
  {#if !totals}
    <p class="muted">Loading…</p>
  {:else if isExpanded ? !searchText : values.length > COLLAPSED_VALUE_COUNT}
    <p>
      {#if isExpanded && matchingValues.length > MAX_VISIBLE_VALUES}<span class="muted">
          The first {MAX_VISIBLE_VALUES}.
        </span>{/if}
      <button class="link" onclick={() => (isExpanded = !isExpanded)}>
        {isExpanded ? "Fewer" : `All ${formatCount(values.length)}`}
      </button>
    </p>
  {/if}
</div>

<style>
  label {
    display: flex;
    gap: 7px;
    align-items: center;
    min-height: 24px;
    padding: 4px 6px;
    line-height: 16px;
    border-radius: 4px;
    font-size: 12px;
    cursor: pointer;
  }
  .bars {
    margin: 0 6px 0 26px;
    pointer-events: none;
  }
  .bars > div {
    height: 2px;
    margin-top: -2px;
    background: var(--line);
  }
  .bars > .filtered-count {
    background: color-mix(in srgb, var(--accent) 55%, var(--panel));
  }
  label:hover {
    background-color: var(--hover);
  }
  label input {
    flex: none;
    margin: 0;
  }
  .numeric {
    margin-left: auto;
  }
  [type="search"] {
    width: 100%;
    margin-bottom: 4px;
  }
  p {
    padding: 4px 6px 0 26px;
    font-size: 12px;
  }
</style>
