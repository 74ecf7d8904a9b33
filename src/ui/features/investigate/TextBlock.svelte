<script lang="ts">
  import type { Snippet } from "svelte";
  import type { EnvironmentText } from "../../../investigate/environment-texts";
  import { truncateText, escapeInvisibleCharacters } from "../../../util/format";

  let { text, children }: { text: EnvironmentText; children: Snippet } = $props();
</script>

<div class="block">
  <p class="muted label">
    <b>{escapeInvisibleCharacters(text.label)}</b>
    {#if text.when}<code>{escapeInvisibleCharacters(truncateText(text.when, 120))}</code>{/if}
  </p>
  <p class="body">{@render children()}</p>
</div>

<style>
  .block {
    display: grid;
    grid-template-columns: 170px minmax(0, 1fr);
    gap: 2px 14px;
    padding: 9px 0;
    border-top: 1px solid var(--line);
  }
  .label {
    font-size: 12px;
    line-height: 1.7;
    overflow-wrap: anywhere;
  }
  b {
    display: block;
    font-weight: 560;
  }
  code {
    display: block;
    font-size: 11px;
    line-height: 1.4;
  }
  .body {
    max-width: 90ch;
    font-size: 13.5px;
    line-height: 1.6;
  }
  @media (max-width: 720px) {
    .block {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
