<svelte:options namespace="svg" />

<script lang="ts">
  /** A circle for the first metric and a diamond for the second, so that colour is not the only encoding. */
  let {
    isSecondMetric = false,
    x,
    y,
    r = 5,
  }: { isSecondMetric?: boolean; x: number; y: number; r?: number } = $props();
</script>

{#if isSecondMetric}
  <path
    d="M{x},{y - r * 1.2}l{r * 1.2},{r * 1.2}l{-r * 1.2},{r * 1.2}l{-r * 1.2},{-r * 1.2}z"
    fill="var(--act)"
    stroke="var(--panel)"
  />
{:else}
  <circle cx={x} cy={y} r={r + 0.5} fill="var(--reason)" stroke="var(--panel)" />
{/if}
