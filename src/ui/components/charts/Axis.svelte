<svelte:options namespace="svg" />

<script lang="ts">
  import type { ScaleLinear } from "d3-scale";
  import ChartText from "./ChartText.svelte";
  import { type AxisUnit, formatTickLabel } from "./row-layout";
  import { wrapAxisTitle } from "./text-metrics";

  interface Props {
    scale: ScaleLinear<number, number>;
    /** Gridlines run from `top` to `bottom`; labels and the title are below. */
    top: number;
    bottom: number;
    unit: AxisUnit;
    title: string;
    /** A value that gets a darker line. */
    reference?: number;
  }
  let { scale, top, bottom, unit, title, reference }: Props = $props();
  const [left, right] = $derived(scale.range());
  const ticks = $derived.by(() => {
    const tickCount = Math.max(2, (right - left) / 80);
    // One tick does not show the scale.
    return scale.ticks(scale.ticks(tickCount).length > 1 ? tickCount : 2 * tickCount);
  });
</script>

<g aria-hidden="true">
  {#each ticks as tick (tick)}
    <line class="rule" x1={scale(tick)} x2={scale(tick)} y1={top} y2={bottom} />
    <text class="small soft middle" x={scale(tick)} y={bottom + 10}>{formatTickLabel(tick, unit)}</text>
  {/each}
  {#if reference !== undefined}
    <line x1={scale(reference)} x2={scale(reference)} y1={top} y2={bottom} stroke="var(--muted)" />
  {/if}
  <ChartText class="small soft end" lines={wrapAxisTitle(title, right - left)} x={right} y={bottom + 26} />
</g>
