<script lang="ts">
  import { extent, max } from "d3-array";
  import { type ScaleLinear, scaleLinear } from "d3-scale";
  import type { SliceQuery } from "../../../query/qualifications";
  import { describeEmptyGroups, isEmptyEstimate } from "../../../query/empty-groups";
  import {
    describeIntervals,
    describeExclusions,
    formatRange,
    formatMeasureLabel,
    formatPercentagePoints,
  } from "../../../query/format-estimates";
  import { getGroupTerms } from "../../../query/groups";
  import type { JointEstimate } from "../../../query/joint";
  import type { Measure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Axis from "../../components/charts/Axis.svelte";
  import {
    INTERVAL_LEGEND_TEXT,
    formatGroupLabel,
    selectIntervalColumn,
    getRowLabels,
    formatSourceCaption,
  } from "../../components/charts/estimate-rows";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import IntervalMark from "../../components/charts/IntervalMark.svelte";
  import RowChart from "../../components/charts/RowChart.svelte";
  import { listEstimateBounds } from "../../components/charts/row-layout";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildIncludedRunsLink, buildExcludedRunsLink, filterToGroups } from "../../services/session/list-links";
  import OmissionNote from "../overview/OmissionNote.svelte";
  import MetricLegend from "./MetricLegend.svelte";
  import MetricSymbol from "./MetricSymbol.svelte";
  import { toJointCsvRows } from "./joint-csv";
  import { getBothScoredTerms, describeJointRates } from "./joint-format";

  type Scale = ScaleLinear<number, number>;

  let { view, x, y, query }: { view: ViewState; x: Measure; y: Measure; query: SliceQuery<JointEstimate[]> } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const cells = $derived(queryState.value?.filter((cell) => !isEmptyEstimate(cell)) ?? []);
  const interval = $derived(selectIntervalColumn(cells.map(({ gap, scenarios }) => ({ ...gap, scenarios }))));
  const rows = $derived(
    cells.map((cell) => {
      const { gap, n, reason, act, exclusions, scenarios } = cell;
      const gapText = gap.estimate === null ? "—" : formatPercentagePoints(gap.estimate);
      return {
        ...getRowLabels(cell),
        cell,
        figures: [
          gapText,
          `${formatCount(reason.k)} − ${formatCount(act.k)} of ${formatCount(n)}`,
          formatRange(interval.getInterval(gap), formatPercentagePoints),
        ],
        tip: [
          formatGroupLabel(cell),
          ...describeJointRates(cell),
          `Gap: ${gapText} points`,
          ...describeIntervals({ ...gap, scenarios }, formatPercentagePoints),
        ],
        link: () => buildIncludedRunsLink(router, view, [...getGroupTerms(cell), ...getBothScoredTerms(cell)]),
        note:
          exclusions.total > 0
            ? {
                text: `Excluded: ${describeExclusions(exclusions)}`,
                link: () => buildExcludedRunsLink(router, view, getGroupTerms(cell), [x.metric, y.metric]),
              }
            : undefined,
      };
    }),
  );
  const maxRate = $derived(max(cells.flatMap(({ reason, act }) => [reason.estimate ?? 0, act.estimate ?? 0])) || 0.1);
  const gapDomain = $derived(extent([0, 0.01, ...listEstimateBounds(cells.map(({ gap }) => gap))]) as [number, number]);

  /** Returns the rate scale (left panel) and the gap scale (right panel). */
  function createScales({ left, right }: { left: number; right: number }): [Scale, Scale] {
    const middle = left + (right - left) * 0.55;
    return [scaleLinear([0, maxRate], [left, middle - 18]).nice(3), scaleLinear(gapDomain, [middle + 18, right - 6])];
  }
</script>

<ChartFigure
  title="The gap{view.by ? `, by ${[view.by, view.split].filter(Boolean).join(' and ')}` : ''}"
  query={queryState}
  table={() => toJointCsvRows(queryState.value)}
  caption="The gap is {formatMeasureLabel(x)} minus {formatMeasureLabel(
    y,
  )}, in percentage points. {INTERVAL_LEGEND_TEXT} {formatSourceCaption(view, y.metric, queryState.value)}"
>
  {#snippet children(width)}
    {#if cells.length > 0}
      <MetricLegend labels={[formatMeasureLabel(x), formatMeasureLabel(y)]} />
      <RowChart
        label="The gap"
        {rows}
        {width}
        columns={["Gap", "Counts", interval.title]}
        onbrush={(selectedIndexes) =>
          filterToGroups(
            router,
            view,
            selectedIndexes.map((i) => getGroupTerms(cells[i])),
          )}
      >
        {#snippet axes(area)}
          {const [rateScale, gapScale] = $derived(createScales(area))}
          <Axis scale={rateScale} top={area.top} bottom={area.bottom} unit="share" title="Rate" />
          <Axis scale={gapScale} top={area.top} bottom={area.bottom} unit="points" title="Gap, points" reference={0} />
        {/snippet}
        {#snippet marks({ cell }, middle, area)}
          {const [rateScale, gapScale] = $derived(createScales(area))}
          {const [reasoningX, actionX] = $derived([rateScale(cell.reason.estimate!), rateScale(cell.act.estimate!)])}
          <line x1={reasoningX} x2={actionX} y1={middle} y2={middle} stroke="var(--edge)" stroke-width="3" />
          <MetricSymbol x={reasoningX} y={middle} r={6} /><MetricSymbol isSecondMetric x={actionX} y={middle} />
          <IntervalMark value={cell.gap} x={gapScale} y={middle} colour="var(--muted)" />
        {/snippet}
      </RowChart>
    {/if}
    <OmissionNote text={describeEmptyGroups(queryState.value!.filter(isEmptyEstimate))} />
  {/snippet}
</ChartFigure>
