<script lang="ts">
  let { filter }: { filter: string } = $props();
  let isOpen = $state(false);
</script>

<button onclick={() => (isOpen = true)}>Save as metric</button>
{#if isOpen}
  {#await import("./SaveMetricDialog.svelte") then { default: SaveMetricDialog }}
    <SaveMetricDialog {filter} onclose={() => (isOpen = false)} />
  {/await}
{/if}
