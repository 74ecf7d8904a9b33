<script lang="ts">
  import type { Evidence, Snapshot } from "../../../analysis/report/report";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import SnapshotTable from "./SnapshotTable.svelte";

  let { snapshot, image }: { snapshot: Snapshot; image?: Evidence["image"] } = $props();
  const { title, summary, quote, table, notes, qualifications } = $derived(snapshot);
</script>

{#each summary as line, i (i)}<p class={{ lead: i === 0 }}>{escapeInvisibleCharacters(line)}</p>{/each}
{#if quote !== undefined}<blockquote><VerbatimText text={quote} /></blockquote>{/if}
{#if image}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be reachable by keyboard) -->
  <div class="scroll-x" tabindex="0">
    <img src={image.uri} alt="Chart: {escapeInvisibleCharacters(title)}" width={Math.round(image.width)} />
  </div>
  {#if table}
    <details>
      <summary class="muted">The chart's numbers</summary>
      <SnapshotTable {table} />
    </details>
  {/if}
{:else if table}
  <SnapshotTable {table} />
{/if}
<p class="notes muted">
  <b>{escapeInvisibleCharacters(qualifications.join(" "))}</b>
  {escapeInvisibleCharacters(notes.join(" "))}
</p>

<style>
  .lead {
    font-size: 14px;
  }
  blockquote {
    margin: 0;
    padding: 6px 12px;
    border-left: 3px solid var(--edge);
    background: var(--sunken);
    font-size: 14px;
  }
  img {
    display: block;
    min-width: 560px;
    max-width: 100%;
    border-radius: var(--radius);
  }
  summary {
    width: fit-content;
  }
  summary,
  .notes {
    font-size: 12px;
  }
  b {
    color: var(--warn);
    font-weight: 560;
  }
  @media print {
    img {
      min-width: 0;
      max-height: 80vh;
      object-fit: contain;
      object-position: left;
    }
    details:not([open]) {
      display: none;
    }
  }
</style>
