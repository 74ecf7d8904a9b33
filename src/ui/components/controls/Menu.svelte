<script lang="ts">
  import type { Snippet } from "svelte";

  let { label, quiet = false, children }: { label: string; quiet?: boolean; children: Snippet } = $props();
  let isOpen = $state(false);
  let root: HTMLElement;
</script>

<svelte:window
  onpointerdown={({ target }) => (isOpen &&= root.contains(target as Node))}
  onkeydown={({ key }) => (isOpen &&= key !== "Escape")}
/>

<div class="anchor" bind:this={root}>
  <button class={{ quiet }} aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    {label} <span aria-hidden="true">▾</span>
  </button>
  {#if isOpen}<div class="menu">{@render children()}</div>{/if}
</div>

<style>
  .anchor {
    position: relative;
  }
  .menu {
    top: calc(100% + 4px);
    right: 0;
    display: grid;
    min-width: 150px;
    max-width: 80vw;
  }
  .menu > :global(:is(button, .button)) {
    justify-content: start;
  }
  .menu > :global(label) {
    padding-inline: 8px;
  }
</style>
