<script lang="ts">
  import { extent } from "d3-array";
  import { type ScaleLinear, scaleLinear } from "d3-scale";
  import Axis from "./Axis.svelte";
  import IntervalMark from "./IntervalMark.svelte";
  import ChartMark from "./ChartMark.svelte";
  import RowChart from "./RowChart.svelte";
  import { type IntervalRow, type AxisUnit, listEstimateBounds } from "./row-layout";

  interface Props {
    /** The title of the axis. */
    label: string;
    rows: IntervalRow[];
    width: number;
    columns: string[];
    unit: AxisUnit;
    /** The minimum and maximum of the scale. Intervals are clamped to them. */
    limits?: [number, number];
    /** Plots that have the same `scaleRows` share a scale. */
    scaleRows?: IntervalRow[];
    onbrush?: (indexes: number[]) => void;
  }
  let {
    label,
    rows,
    width,
    columns,
    unit,
    limits = [-Infinity, Infinity],
    scaleRows = rows,
    onbrush,
  }: Props = $props();

  const domain = $derived.by(() => {
    const ticks = scaleRows.flatMap((row) => row.ticks?.map(({ value }) => value) ?? []);
    const baseline = unit !== "number" ? [0] : Number.isFinite(limits[0]) ? [limits[0]] : [];
    const [low = 0, high = 1] = extent([
      ...baseline,
      ...ticks,
      ...listEstimateBounds(scaleRows.map((row) => row.value)),
    ]);
    const [domainMin, domainMax] = scaleLinear([low, high > low ? high : low + 1], [0, 1])
      .nice(6)
      .domain();
    return [Math.max(domainMin, limits[0]), Math.min(domainMax, limits[1])];
  });
  const createScale = ({ left, right }: { left: number; right: number }): ScaleLinear<number, number> =>
    scaleLinear(domain, [left, right]).clamp(true);
</script>

<RowChart {label} {rows} {width} {columns} {onbrush}>
  {#snippet axes(area)}
    <Axis
      scale={createScale(area)}
      top={area.top}
      bottom={area.bottom}
      {unit}
      title={label}
      reference={unit === "points" || unit === "difference" ? 0 : undefined}
    />
  {/snippet}
  {#snippet marks(row, y, area)}
    {#each row.ticks ?? [] as { value }, i (i)}
      <rect x={createScale(area)(value) - 0.75} y={y - 9} width="1.5" height="18" />
    {/each}
    <IntervalMark value={row.value} x={createScale(area)} {y} colour={row.colour} isOpen={row.isOpen} />
  {/snippet}
  {#snippet over(row, y, area)}
    {#each row.ticks ?? [] as tick, i (i)}
      {const x = $derived(createScale(area)(tick.value))}
      <ChartMark tip={tick.tip} link={tick.link}>
        <rect class="hit" x={x - 4} y={y - 10} width="8" height="20" />
      </ChartMark>
    {/each}
  {/snippet}
</RowChart>
