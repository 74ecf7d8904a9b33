<script lang="ts">
  import { getSelectedValues, setSelectedValues } from "../../../query/filter/edit";
  import { getTagFieldName, normalizeTagName } from "../../../query/filter/tag-terms";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useFilterToggle } from "../../services/database/prefetch.svelte";
  import { useTagIndex } from "./tag-index.svelte";

  let { view }: { view: ViewState } = $props();
  const createFilterToggle = useFilterToggle();
  const tagIndex = useTagIndex();
  const fieldName = $derived(getTagFieldName(view.slice.manifest));
  const selectedNames = $derived(getSelectedValues(view.slice.filter, fieldName).map(normalizeTagName));

  function getToggledFilter(name: string): string {
    const names = new Set(selectedNames).symmetricDifference(new Set([name]));
    return setSelectedValues(view.q, fieldName, [...names]);
  }
</script>

{#if tagIndex.value?.size}
  <fieldset class="field">
    <legend>Tags</legend>
    {#each tagIndex.value.keys() as name (name)}
      <label class="check" {@attach createFilterToggle(() => getToggledFilter(name))}>
        <input type="checkbox" checked={selectedNames.includes(name)} />{escapeInvisibleCharacters(name)}
      </label>
    {/each}
  </fieldset>
{/if}

<style>
  fieldset {
    gap: 0;
    padding: 0 6px 8px;
  }
  label {
    gap: 7px;
    min-height: 24px;
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>
