<script lang="ts" module>
  export type SelectOption = readonly [value: string, label: string];

  export interface SelectOptionGroup {
    title: string;
    options: SelectOption[];
  }
</script>

<script lang="ts">
  import { escapeInvisibleCharacters } from "../../../util/format";

  interface Props {
    label: string;
    value: string;
    options: SelectOption[];
    /** Listed after `options`. */
    groups?: SelectOptionGroup[];
    onchange: (value: string) => void;
  }
  let { label, value, options, groups = [], onchange }: Props = $props();
  const id = $props.id();
</script>

{#snippet optionList(listedOptions: SelectOption[])}
  {#each listedOptions as [option, text] (option)}
    <option value={option}>{escapeInvisibleCharacters(text)}</option>
  {/each}
{/snippet}

<div class="field">
  <label for={id}>{label}</label>
  <select {id} {value} onchange={(event) => onchange(event.currentTarget.value)}>
    {@render optionList(options)}
    {#each groups as group (group.title)}
      <optgroup label={group.title}>{@render optionList(group.options)}</optgroup>
    {/each}
  </select>
</div>

<style>
  select {
    max-width: min(240px, 100%);
  }
</style>
