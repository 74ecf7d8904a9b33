<script lang="ts">
  import type { Metric } from "../../../study/manifest";
  import type { MetricScale } from "../../../study/metric-scale";

  let { metric, onchange }: { metric: Metric; onchange: (scale: MetricScale | undefined) => void } = $props();

  const COMMON_SCALES: MetricScale[] = [
    [0, 1],
    [0, 4],
    [0, 5],
    [1, 5],
    [1, 7],
    [0, 10],
    [0, 100],
  ];
  const formatScale = ([lowest, highest]: MetricScale): string => `${lowest} to ${highest}`;
  const scales = $derived(
    new Map(
      [...COMMON_SCALES, ...(metric.scale ? [metric.scale] : [])]
        .filter(([lowest, highest]) => lowest <= (metric.min ?? lowest) && (metric.max ?? highest) <= highest)
        .map((scale) => [formatScale(scale), scale]),
    ),
  );
</script>

{#if metric.type === "1-10" || metric.type === "number"}
  <select
    aria-label="The scale of {metric.name}"
    value={metric.scale ? formatScale(metric.scale) : ""}
    onchange={(event) => onchange(scales.get(event.currentTarget.value))}
  >
    <option value="">{metric.scale ? "as imported" : metric.type === "1-10" ? "1 to 10" : "—"}</option>
    {#each scales.keys() as label (label)}<option value={label}>{label}</option>{/each}
  </select>
{/if}

<style>
  select {
    width: 100%;
    min-width: 96px;
  }
</style>
