<script lang="ts">
  import { escapeInvisibleCharacters } from "../../../util/format";
  import MetricSymbol from "./MetricSymbol.svelte";

  let { labels }: { labels: [string, string] } = $props();
</script>

<div role="img" aria-label="Circles: {labels[0]}. Diamonds: {labels[1]}.">
  {#each labels as label, i (i)}
    <p>
      <svg width="14" height="17"><MetricSymbol isSecondMetric={i === 1} x={7} y={8.5} /></svg>
      {escapeInvisibleCharacters(label)}
    </p>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 18px;
    margin-bottom: 6px;
    font-size: 12px;
  }
  p {
    display: flex;
    gap: 4px;
    overflow-wrap: anywhere;
  }
  svg {
    flex: none;
  }
</style>
