<script lang="ts">
  import { extent, max } from "d3-array";
  import { scaleLinear } from "d3-scale";
  import { area, line } from "d3-shape";
  import type { SliceQuery } from "../../../query/qualifications";
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import type { ThresholdSweep } from "../../../query/joint";
  import { type Measure, formatFlagTerm } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import Axis from "../../components/charts/Axis.svelte";
  import { getGroupColumns, getIntervalColumns, formatSourceCaption } from "../../components/charts/estimate-rows";
  import Chart from "../../components/charts/Chart.svelte";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import ChartMark from "../../components/charts/ChartMark.svelte";
  import SmallMultiples from "../../components/charts/SmallMultiples.svelte";
  import RateAxis from "../../components/charts/RateAxis.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildIncludedRunsLink } from "../../services/session/list-links";
  import MetricLegend from "./MetricLegend.svelte";
  import MetricSymbol from "./MetricSymbol.svelte";
  import { getBothScoredTerms, describeRateWithCounts } from "./joint-format";

  type Point = ThresholdSweep["lines"][number][number];
  const [LEFT, TOP, BOTTOM] = [44, 24, 180];
  const SERIES_COLOURS = ["var(--reason)", "var(--act)"];

  let { view, x, y, query }: { view: ViewState; x: Measure; y: Measure; query: SliceQuery<ThresholdSweep[]> } =
    $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const sweeps = $derived(queryState.value?.filter(({ lines }) => lines.flat()[0]?.n > 0) ?? []);
  const allPoints = $derived(sweeps.flatMap(({ lines }) => lines.flat()));
  const yScale = $derived(scaleLinear([0, max(allPoints, (point) => point.these!.hi) ?? 1], [BOTTOM, TOP]).nice(4));

  const buildCsvRows = (): Record<string, unknown>[] =>
    sweeps.flatMap(({ stratum, lines }) =>
      lines.flat().map((point) => ({
        ...getGroupColumns({ by: [], stratum }),
        metric: point.metric.name,
        threshold: point.threshold,
        k: point.k,
        n: point.n,
        estimate: point.estimate,
        ...getIntervalColumns(point),
      })),
    );
</script>

<ChartFigure
  title="Threshold sensitivity"
  query={queryState}
  table={buildCsvRows}
  caption="The share at or above each threshold; the larger marks are the current ones. Bands: 95% CI (fixed scenarios). {formatSourceCaption(
    view,
    y.metric,
  )}"
>
  {#snippet children(totalWidth)}
    <MetricLegend labels={[x.metric.label, y.metric.label]} />
    <SmallMultiples items={sweeps} width={totalWidth} minWidth={250} maxWidth={560}>
      {#snippet children({ stratum, lines }, width)}
        {const xScale = $derived(
          scaleLinear(extent(allPoints, ({ threshold }) => threshold!) as [number, number], [LEFT, width - 16]),
        )}
        {const getPointX = $derived(({ threshold }: Point) => xScale(threshold!))}
        <Chart label="Rates at each threshold" title="Rate" isAxisTitle {width} height={BOTTOM + 34}>
          <Axis scale={xScale} top={TOP} bottom={BOTTOM} unit="number" title="Threshold" />
          <RateAxis scale={yScale} left={LEFT} right={width - 16} />
          {#each lines as points, i (i)}
            <path
              d={area<Point>(
                getPointX,
                (point) => yScale(point.these!.lo),
                (point) => yScale(point.these!.hi),
              )(points)}
              fill={SERIES_COLOURS[i]}
              fill-opacity="0.14"
            />
            <path
              d={line<Point>(getPointX, ({ estimate }) => yScale(estimate!))(points)}
              fill="none"
              stroke={SERIES_COLOURS[i]}
              stroke-width="1.5"
              stroke-dasharray={i === 1 ? "5 3" : undefined}
            />
          {/each}
          {#each lines as points, i (i)}
            {#each points as point (point.threshold)}
              <ChartMark
                tip={describeRateWithCounts(formatMeasureLabel(point), point)}
                link={() =>
                  buildIncludedRunsLink(router, view, [
                    ...stratum.map(({ term }) => term),
                    ...getBothScoredTerms({ x, y }),
                    formatFlagTerm(point),
                  ])}
              >
                <MetricSymbol
                  isSecondMetric={i === 1}
                  x={getPointX(point)}
                  y={yScale(point.estimate!)}
                  r={point.threshold === [x, y][i].threshold ? 6 : 3}
                />
                <circle class="hit" cx={getPointX(point)} cy={yScale(point.estimate!)} r="7" />
              </ChartMark>
            {/each}
          {/each}
        </Chart>
      {/snippet}
    </SmallMultiples>
  {/snippet}
</ChartFigure>
