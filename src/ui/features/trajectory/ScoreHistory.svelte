<script lang="ts">
  import type { ScoreVersion } from "../../../study/transcript";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { isRecord } from "../../../util/json";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";

  let { history }: { history: ScoreVersion[] } = $props();

  /** A score with many dimensions lists only those that some edit changed. */
  function formatScoreValue(value: unknown): string {
    if (!isRecord(value)) return typeof value === "string" ? value : JSON.stringify(value ?? null);
    const isChanged = (key: string): boolean =>
      history.length === 1 || history.some((version) => !isRecord(version.value) || version.value[key] !== value[key]);
    const changedKeys = Object.keys(value).filter(isChanged);
    return changedKeys.map((key) => `${key} ${formatScoreValue(value[key])}`).join(", ") || "same values";
  }
</script>

<ol aria-label="Score history">
  {#each history as { value, explanation, author, reason }, i (i)}
    {const isOriginal = $derived(i === 0 && history.length > 1 && !author)}
    <li>
      <b>{isOriginal ? "Original" : "Edit"}: {escapeInvisibleCharacters(formatScoreValue(value))}</b>
      <span class="muted">
        {escapeInvisibleCharacters([author && `by ${author}`, reason && `(${reason})`].filter(Boolean).join(" "))}
      </span>
      <!-- The current explanation follows the list. -->
      {#if history.slice(i + 1).some((later) => later.explanation)}<p><VerbatimText text={explanation} /></p>{/if}
    </li>
  {/each}
</ol>

<style>
  ol {
    display: grid;
    gap: 6px;
    margin: 0;
    padding: 8px 10px;
    border-radius: 6px;
    background: var(--sunken);
    list-style: none;
  }
</style>
