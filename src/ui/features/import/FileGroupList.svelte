<script lang="ts">
  import type { FileGroup } from "../../../importers/survey/file-groups";
  import { GROUP_LABELS, formatGroupSize, formatIgnoredCount } from "../../../importers/survey/survey-text";
  import { escapeInvisibleCharacters, formatPlural } from "../../../util/format";
  import type { ImportEditor } from "./import-editor.svelte";

  const MAX_INITIAL_GROUPS = 8;

  let { editor }: { editor: ImportEditor } = $props();
  const { groups, ignoredCount } = $derived(editor.survey);
  let isExpanded = $state(false);

  function getLabel(group: FileGroup, index: number): string {
    const state = editor.getGroupState(index);
    return state === "mapped" ? "Mapped" : GROUP_LABELS[state ?? group.kind];
  }
</script>

<ul>
  {#each groups.slice(0, isExpanded ? undefined : MAX_INITIAL_GROUPS) as group, index (group)}
    {const mapping = $derived(editor.choices.mappings.find(({ groupIndex }) => groupIndex === index))}
    {const state = $derived(editor.getGroupState(index))}
    {const glob = $derived(escapeInvisibleCharacters(group.glob))}
    <li>
      <div>
        <span class={["tag", { warn: !state && group.isLikelyData, danger: !state && group.kind === "damaged" }]}>
          {getLabel(group, index)}
        </span>
        <code>{glob}</code>
        <p class="muted">{formatGroupSize(group)}. {escapeInvisibleCharacters(group.description)}</p>
      </div>
      {#if mapping && !editor.isManual && (!state || state === "mapped")}
        <label class="check">
          <input
            type="checkbox"
            aria-label="Map {glob}"
            checked={mapping.isEnabled}
            onchange={(event) => editor.setMappingEnabled(mapping, event.currentTarget.checked)}
          />
          Map
        </label>
      {/if}
    </li>
  {/each}
</ul>
{#if !isExpanded && groups.length > MAX_INITIAL_GROUPS}
  <div>
    <button class="link" onclick={() => (isExpanded = true)}>
      Show {formatPlural(groups.length - MAX_INITIAL_GROUPS, "more group")}
    </button>
  </div>
{/if}
{#if ignoredCount > 0}<p class="muted">{formatIgnoredCount(ignoredCount)}</p>{/if}

<style>
  ul {
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    gap: 10px;
    align-items: start;
    padding: 7px 0;
    border-top: 1px solid var(--line);
  }
  li > div {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }
</style>
