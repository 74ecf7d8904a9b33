<script lang="ts" generics="Row extends ChartRow">
  import type { Snippet } from "svelte";
  import Chart from "./Chart.svelte";
  import ChartMark from "./ChartMark.svelte";
  import ChartText from "./ChartText.svelte";
  import ShowMoreButton from "./ShowMoreButton.svelte";
  import { LABEL_X, type PlotArea, computeRowChartLayout } from "./row-chart-layout";
  import type { ChartRow } from "./row-layout";
  import { getWrapHeight, wrapAxisTitle } from "./text-metrics";

  interface Props {
    /** The chart's accessible name. The height below the plot allows for an axis title of this length. */
    label: string;
    rows: Row[];
    width: number;
    /** A heading for each value column. */
    columns: string[];
    axes: Snippet<[PlotArea]>;
    marks: Snippet<[Row, number, PlotArea]>;
    /** Marks with links of their own, drawn over the row's. */
    over?: Snippet<[Row, number, PlotArea]>;
    onbrush?: (indexes: number[]) => void;
  }
  let { label, rows, width, columns, axes, marks, over, onbrush }: Props = $props();

  let limit = $state(40);
  const { area, headings, sublabelX, isStacked, positionedRows } = $derived(
    computeRowChartLayout(rows.slice(0, limit), columns, width),
  );
  const axisHeight = $derived(36 + getWrapHeight(wrapAxisTitle(label, area.right - area.left)));
</script>

<Chart {label} {width} height={area.bottom + axisHeight} {onbrush}>
  {@render axes(area)}
  {#if isStacked}
    <!-- Hides the gridlines between the marks, where they would cross the text. -->
    {#each positionedRows as { markY }, i (i)}
      {const y = $derived(i === 0 ? area.top : positionedRows[i - 1].markY + 10)}
      <rect {y} {width} height={markY - 10 - y} fill="var(--panel)" />
    {/each}
  {/if}
  {#each headings as { lines, x }, i (i)}
    <ChartText class="small soft end" {lines} {x} y={area.top - 12 - getWrapHeight(lines)} />
  {/each}
  {#each positionedRows as { row, top, height, markY, valueY, section, labelLines, sublabelLines, valueLines, note }, index (index)}
    {#if section}
      <rect y={section.top} {width} height={section.height} rx="4" fill="var(--sunken)" />
      <ChartText class="strong" lines={section.lines} x={LABEL_X} y={section.top + 10} />
    {/if}
    <ChartMark hasText tip={row.tip} link={row.link} {index}>
      <rect class="hit" y={top} {width} {height} rx="4" />
      <ChartText lines={labelLines} x={LABEL_X} y={top + 12} />
      <ChartText class="soft" lines={sublabelLines} x={sublabelX} y={top + 12} />
      {#each valueLines as lines, i (i)}
        <ChartText class={["end", i === 0 ? "strong" : "soft"]} {lines} x={headings[i].x} y={valueY} />
      {/each}
      {@render marks(row, markY, area)}
    </ChartMark>
    {@render over?.(row, markY, area)}
    {#if note}
      <ChartMark hasText tip={[row.note!.text]} link={row.note!.link}>
        <rect class="hit" x={area.left} y={note.top} width={width - area.left} height={note.height} rx="4" />
        <ChartText class="small caution end linked halo" lines={note.lines} x={width - 2} y={note.top + 7} />
      </ChartMark>
    {/if}
  {/each}
</Chart>
<ShowMoreButton bind:limit total={rows.length} />
