<svelte:options namespace="svg" />

<script lang="ts">
  import type { ScaleLinear } from "d3-scale";
  import { formatTickLabel } from "./row-layout";

  /** A vertical axis of proportions, with gridlines from `left` to `right`. */
  let { scale, left, right }: { scale: ScaleLinear<number, number>; left: number; right: number } = $props();
</script>

<g aria-hidden="true">
  {#each scale.ticks(4) as tick (tick)}
    <line class="rule" x1={left} x2={right} y1={scale(tick)} y2={scale(tick)} />
    <text class="small soft end" x={left - 8} y={scale(tick)}>{formatTickLabel(tick, "share")}</text>
  {/each}
</g>
