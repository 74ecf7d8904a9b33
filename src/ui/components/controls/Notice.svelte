<script lang="ts">
  import type { Snippet } from "svelte";

  let { level = "note", children }: { level?: "note" | "warn" | "danger"; children: Snippet } = $props();
</script>

<div class={level} role={level === "danger" ? "alert" : "note"}>{@render children()}</div>

<style>
  div {
    padding: 8px 12px;
    border-left: 3px solid var(--accent);
    border-radius: 0 var(--radius) var(--radius) 0;
    background: var(--accent-wash);
    overflow-wrap: anywhere;
  }
  .warn {
    border-color: var(--reason);
    background: var(--warn-wash);
  }
  .danger {
    border-color: var(--danger);
    background: var(--danger-wash);
  }
</style>
