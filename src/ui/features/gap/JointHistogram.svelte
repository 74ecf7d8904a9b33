<script lang="ts">
  import { extent, max } from "d3-array";
  import { getBinPosition, getBinTerms, getBinEdges } from "../../../query/bins";
  import { formatPercent } from "../../../query/format-estimates";
  import { setRangeTerms, addTerms } from "../../../query/filter/edit";
  import { getGroupTerms } from "../../../query/groups";
  import type { JointEstimate, JointGrid } from "../../../query/joint";
  import type { Measure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { formatGroupLabel } from "../../components/charts/estimate-rows";
  import Chart from "../../components/charts/Chart.svelte";
  import ChartMark from "../../components/charts/ChartMark.svelte";
  import ChartText from "../../components/charts/ChartText.svelte";
  import { formatTickLabel } from "../../components/charts/row-layout";
  import { getWrapHeight, wrapAxisTitle, wrapLabel } from "../../components/charts/text-metrics";
  import { buildIncludedRunsLink } from "../../services/session/list-links";
  import ThresholdLine from "./ThresholdLine.svelte";
  import { QUADRANTS, describeRateWithCounts, getQuadrantName, getQuadrantTerms } from "./joint-format";

  const [LEFT, MIN_TILE_HEIGHT] = [36, 40];

  interface Props {
    view: ViewState;
    x: Measure;
    y: Measure;
    cell: JointEstimate;
    bins: JointGrid["cells"];
    width: number;
  }
  let { view, x, y, cell, bins, width }: Props = $props();
  const { router } = useServices();
  const [xEdges, yEdges] = $derived([getBinEdges(x.metric), getBinEdges(y.metric)]);
  const size = $derived({ x: width - LEFT - 8, y: Math.min(260, (width - LEFT) * 0.85) });
  const step = $derived({ x: size.x / xEdges.length, y: size.y / yEdges.length });
  const tiles = $derived(
    QUADRANTS.map((quadrant) => {
      const name = getQuadrantName(quadrant.key, x, y);
      // The tiles that name a metric are wider than "Both" and "Neither".
      const tileWidth = width * (quadrant.x === quadrant.y ? 0.4 : 0.6) - 2;
      return { quadrant, name, tileWidth, lines: wrapLabel(name, tileWidth - 14, "small") };
    }),
  );
  const getTileHeight = (isTopRow: boolean): number =>
    MIN_TILE_HEIGHT + max(tiles, ({ quadrant, lines }) => (quadrant.y === isTopRow ? getWrapHeight(lines) : 0))!;
  const xTitleLines = $derived(wrapAxisTitle(x.metric.label, size.x));
  const yTitleLines = $derived(wrapLabel(`↑ ${y.metric.label}`, width, "small"));
  const plotTop = $derived(getTileHeight(true) + 32 + getWrapHeight(yTitleLines));
  const plotBottom = $derived(plotTop + size.y);
  const bottomTilesY = $derived(plotBottom + 36 + getWrapHeight(xTitleLines));
  const maxBinCount = $derived(max(bins, ({ n }) => n) ?? 1);
  const terms = $derived(getGroupTerms(cell));
  // Ticks are centred on the bin for integer scores, and at its lower edge for continuous ones.
  const getTickOffset = ({ metric }: Measure): number => (metric.type === "number" ? 0 : 0.5);

  function getBinColour(bin: { x: number; y: number }): string {
    return QUADRANTS.find(
      (quadrant) => quadrant.x === xEdges[bin.x] >= x.threshold! && quadrant.y === yEdges[bin.y] >= y.threshold!,
    )!.colour;
  }

  function handleBrush(selectedIndexes: number[]): void {
    const getBinExtent = (axis: "x" | "y"): [number, number] =>
      extent(selectedIndexes, (i) => bins[i][axis]) as [number, number];
    const q = setRangeTerms(view.q, x.metric.name, getBinTerms(x.metric, ...getBinExtent("x")));
    router.set({ q: addTerms(setRangeTerms(q, y.metric.name, getBinTerms(y.metric, ...getBinExtent("y"))), terms) });
  }
</script>

<Chart
  label="{x.metric.label} against {y.metric.label} {formatGroupLabel(cell)}"
  {width}
  height={bottomTilesY + getTileHeight(false)}
  onbrush={handleBrush}
>
  {#each tiles as { quadrant, name, tileWidth, lines } (quadrant.key)}
    {const quadrantRate = $derived(cell.quadrants[quadrant.key])}
    {const box = $derived({
      x: quadrant.x ? width - tileWidth : 0,
      y: quadrant.y ? 0 : bottomTilesY,
      width: tileWidth,
      height: getTileHeight(quadrant.y),
      rx: 5,
    })}
    <ChartMark
      hasText
      tip={describeRateWithCounts(name, quadrantRate)}
      link={() => buildIncludedRunsLink(router, view, [...terms, ...getQuadrantTerms(quadrant, cell.x, cell.y)])}
    >
      <rect {...box} fill={quadrant.colour} fill-opacity="0.14" />
      <rect x={box.x} y={box.y + 7} width="3" height={box.height - 14} rx="1.5" fill={quadrant.colour} />
      <rect class="hit" {...box} />
      <ChartText class="small linked" {lines} x={box.x + 10} y={box.y + 12} />
      <text x={box.x + 10} y={box.y + box.height - 12}>
        <tspan class="strong">{formatCount(quadrantRate.k)}</tspan><tspan class="soft" dx="6">
          {quadrantRate.estimate === null ? "" : formatPercent(quadrantRate.estimate)}
        </tspan>
      </text>
    </ChartMark>
  {/each}
  <g aria-hidden="true">
    <rect x={LEFT} y={plotTop} width={size.x} height={size.y} rx="3" fill="var(--sunken)" />
    {#each xEdges as edge, i (i)}
      {#if getTickOffset(x) || i % 2 === 0}<text
          class="small soft middle"
          x={LEFT + (i + getTickOffset(x)) * step.x}
          y={plotBottom + 9}
        >
          {formatTickLabel(edge, "number")}
        </text>{/if}
    {/each}
    {#each yEdges as edge, i (i)}
      <text class="small soft end" x={LEFT - 5} y={plotBottom - (i + getTickOffset(y)) * step.y}>
        {formatTickLabel(edge, "number")}
      </text>
    {/each}
    <ChartText class="small soft end" lines={xTitleLines} x={LEFT + size.x} y={plotBottom + 24} />
    <ChartText class="small soft" lines={yTitleLines} y={getTileHeight(true) + 13} />
  </g>
  {#each bins as bin, index (`${bin.x} ${bin.y}`)}
    {const [left, top] = $derived([LEFT + bin.x * step.x, plotBottom - (bin.y + 1) * step.y])}
    {const binFilterTerms = $derived([...getBinTerms(x.metric, bin.x), ...getBinTerms(y.metric, bin.y)])}
    <ChartMark
      hasText
      {index}
      tip={[`${formatCount(bin.n)} of ${formatCount(cell.n)}`, binFilterTerms.join(" ")]}
      link={() => buildIncludedRunsLink(router, view, [...terms, ...binFilterTerms])}
    >
      <rect
        class="filled"
        x={left + 0.5}
        y={top + 0.5}
        width={step.x - 1}
        height={step.y - 1}
        rx="2"
        fill={getBinColour(bin)}
        fill-opacity={0.2 + (0.45 * Math.log(bin.n)) / Math.log(maxBinCount + 1)}
      />
      <text class="middle" font-size={step.x < 30 ? 9.5 : 11} x={left + step.x / 2} y={top + step.y / 2}>
        {bin.n < 1000 ? bin.n : `${Math.round(bin.n / 1000)}k`}
      </text>
    </ChartMark>
  {/each}
  <ThresholdLine
    measure={x}
    isVertical
    offset={LEFT + getBinPosition(x.metric, x.threshold!) * step.x}
    step={step.x}
    from={plotTop - 5}
    to={plotBottom}
  />
  <ThresholdLine
    measure={y}
    offset={plotBottom - getBinPosition(y.metric, y.threshold!) * step.y}
    step={-step.y}
    from={LEFT + size.x + 3}
    to={LEFT}
  />
</Chart>
