<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Annotation } from "../../../analysis/annotations/annotations";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";

  let { annotation, children }: { annotation: Annotation; children?: Snippet } = $props();
  const { person, tagNames, note, supersededNotes } = $derived(annotation);
</script>

<div>
  <p class="row">
    {@render children?.()}
    {#each tagNames as name (name)}<span class="tag">{escapeInvisibleCharacters(name)}</span>{/each}
    <span class="muted">{escapeInvisibleCharacters(person.displayName)}</span>
  </p>
  {#if note?.text}<p><VerbatimText text={note.text} /></p>{/if}
  {#if supersededNotes.length > 0}
    <details class="muted">
      <summary>Earlier versions of the note</summary>
      {#each supersededNotes as { text }, index (index)}<p><VerbatimText {text} /></p>{/each}
    </details>
  {/if}
</div>

<style>
  .row {
    gap: 2px 6px;
    overflow-wrap: anywhere;
  }
</style>
