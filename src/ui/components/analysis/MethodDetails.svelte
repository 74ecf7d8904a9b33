<script lang="ts">
  import type { Snippet } from "svelte";

  let { label = "Method", children }: { label?: string; children: Snippet } = $props();
</script>

<details class="muted prose">
  <summary>{label}</summary>
  <div class="stack">{@render children()}</div>
</details>

<style>
  summary {
    width: fit-content;
    font-size: 12px;
  }
  div {
    gap: 6px;
    padding: 6px 0 0 14px;
  }
</style>
