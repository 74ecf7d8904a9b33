<script lang="ts">
  import { listFacetNames } from "../../../query/facets";
  import { formatValueTerm } from "../../../query/filter/edit";
  import { findFactor } from "../../../study/columns";
  import type { Manifest } from "../../../study/manifest";
  import { escapeInvisibleCharacters } from "../../../util/format";

  const MAX_OPTION_COUNT = 60;

  interface Props {
    label: string;
    manifest: Manifest;
    value: string;
    placeholder: string;
    onchange: (filter: string) => void;
  }
  let { label, manifest, value, placeholder, onchange }: Props = $props();
  const id = $props.id();
  const factors = $derived(
    listFacetNames(manifest)
      .flatMap((name) => findFactor(manifest, name) ?? [])
      .filter(({ values }) => values),
  );

  function applySelectedTerm({ currentTarget: select }: { currentTarget: HTMLSelectElement }): void {
    onchange(select.value);
    select.value = "";
  }
</script>

<div class="field">
  <label for={id}>{label}</label>
  <div class="line">
    <input
      {id}
      class="mono"
      {value}
      {placeholder}
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      onchange={(event) => onchange(event.currentTarget.value.trim())}
    />
    {#if factors.length > 0}
      <select aria-label="Choose: {label}" value="" onchange={applySelectedTerm}>
        <option value="" disabled>Choose…</option>
        {#each factors as { name, values = [] } (name)}
          <optgroup label={name}>
            {#each values.slice(0, MAX_OPTION_COUNT) as option (option)}<option value={formatValueTerm(name, option)}>
                {escapeInvisibleCharacters(String(option))}
              </option>{/each}
          </optgroup>
        {/each}
      </select>
    {/if}
  </div>
</div>

<style>
  .field {
    flex: 1 1 260px;
  }
  .line {
    display: flex;
    gap: 6px;
  }
  input {
    flex: 1;
    min-width: 0;
  }
  select {
    width: 96px;
  }
</style>
