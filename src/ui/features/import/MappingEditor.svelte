<script lang="ts">
  import { type DraftField, type FieldUse, assignFieldUse, isUsed } from "../../../importers/survey/mapping-draft";
  import type { GroupMapping } from "../../../importers/survey/survey";
  import { escapeInvisibleCharacters, formatPlural, toColumnName } from "../../../util/format";
  import Select from "../../components/controls/Select.svelte";
  import FieldList from "./FieldList.svelte";

  /** `mapping` is reactive state, and is edited in place. */
  let { mapping, onlayout }: { mapping: GroupMapping; onlayout: (layoutIndex: number) => void } = $props();
  const { sections } = $derived(mapping.layouts[mapping.layoutIndex]);

  function assignUse(field: DraftField, use: FieldUse, name = field.name): void {
    field.name = toColumnName(name);
    assignFieldUse(
      sections.flatMap(({ fields }) => fields),
      field,
      use,
    );
  }
</script>

{#if mapping.layouts.length > 1}
  <Select
    label="One trajectory is"
    value={String(mapping.layoutIndex)}
    options={mapping.layouts.map(({ label }, index) => [String(index), label] as const)}
    onchange={(value) => onlayout(Number(value))}
  />
{/if}
{#each sections as { title, fields } (fields)}
  <section class="stack" aria-label={title}>
    <h3>{escapeInvisibleCharacters(title)}</h3>
    <FieldList {fields} onassign={assignUse}>
      {#snippet events({ eventKinds = [] })}
        {#each eventKinds as kind (kind.condition)}
          <fieldset>
            <legend>
              <b>{escapeInvisibleCharacters(kind.label)}</b>
              <span class="muted">{formatPlural(kind.count, "event")} in the sample</span>
              {#if !kind.fields.some(isUsed)}<span class="tag">not in the transcript</span>{/if}
            </legend>
            <FieldList fields={kind.fields} onassign={assignUse} />
          </fieldset>
        {/each}
      {/snippet}
    </FieldList>
  </section>
{/each}

<style>
  section {
    gap: 4px;
    margin-top: 6px;
  }
  h3 {
    overflow-wrap: anywhere;
  }
  fieldset {
    flex: 1 0 100%;
    min-width: 0;
    margin: 6px 0 0;
    padding: 0 0 0 12px;
    border: 0;
  }
  legend {
    padding: 0 0 3px;
    overflow-wrap: anywhere;
  }
  legend span {
    margin-left: 6px;
  }
</style>
