<script lang="ts">
  import { groups, max, sort } from "d3-array";
  import { scaleLinear } from "d3-scale";
  import type { SliceQuery } from "../../../query/qualifications";
  import { formatKeysLabel, formatMeasureLabel } from "../../../query/format-estimates";
  import { getGroupUnionTerms, getGroupTerms, getGroupId } from "../../../query/groups";
  import type { JointEstimate } from "../../../query/joint";
  import type { Measure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Axis from "../../components/charts/Axis.svelte";
  import { formatSourceCaption } from "../../components/charts/estimate-rows";
  import Chart from "../../components/charts/Chart.svelte";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import ChartMark from "../../components/charts/ChartMark.svelte";
  import ChartText from "../../components/charts/ChartText.svelte";
  import SmallMultiples from "../../components/charts/SmallMultiples.svelte";
  import RateAxis from "../../components/charts/RateAxis.svelte";
  import { getWrapHeight, measureMaxWidth, wrapAxisTitle, wrapLabel } from "../../components/charts/text-metrics";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildIncludedRunsLink, filterToGroups } from "../../services/session/list-links";
  import { toJointCsvRows } from "./joint-csv";
  import { getBothScoredTerms, describeJointRates } from "./joint-format";

  const [LEFT, TOP, BOTTOM] = [44, 24, 280];
  const MAX_LABELLED_POINTS = 3;
  /** A longer name would hide other points, so only its tooltip has it. */
  const [MAX_LABEL_WIDTH, MAX_LABEL_LINES] = [190, 2];

  let { view, x, y, query }: { view: ViewState; x: Measure; y: Measure; query: SliceQuery<JointEstimate[]> } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const cells = $derived(queryState.value?.filter(({ n }) => n > 0) ?? []);
  const getMaxRate = ({ reason, act }: JointEstimate): number => Math.max(reason.estimate!, act.estimate!);
  // Scenarios with equal coordinates share one mark, to avoid overplotting.
  const plots = $derived(
    groups(
      cells,
      ({ stratum }) => getGroupId(stratum),
      ({ reason, act }) => `${reason.estimate} ${act.estimate}`,
    ).map(([, points]) => ({
      stratum: points[0][1][0].stratum,
      points: sort(
        points.map(([, coincidentCells]) => coincidentCells),
        ([cell]) => -getMaxRate(cell),
      ),
    })),
  );
  const domain = $derived(
    scaleLinear([0, max(cells, getMaxRate) || 0.1], [0, 1])
      .nice(4)
      .domain(),
  );
  const yScale = $derived(scaleLinear(domain, [BOTTOM, TOP]));

  function formatTooltip(coincidentCells: JointEstimate[]): string[] {
    const names = coincidentCells
      .slice(0, 4)
      .map(({ by }) => formatKeysLabel(by))
      .join(", ");
    if (coincidentCells.length === 1) return [names, ...describeJointRates(coincidentCells[0])];
    return [
      `${formatCount(coincidentCells.length)} scenarios: ${names}${coincidentCells.length > 4 ? "…" : ""}`,
      `${formatKeysLabel(coincidentCells[0].by)} has`,
      ...describeJointRates(coincidentCells[0]),
    ];
  }
</script>

<ChartFigure
  title="Each scenario"
  query={queryState}
  table={() => toJointCsvRows(queryState.value)}
  caption="Below the diagonal, {formatMeasureLabel(
    x,
  )} is the more common. A larger mark holds several scenarios. {formatSourceCaption(view, y.metric, queryState.value)}"
>
  {#snippet children(totalWidth)}
    <SmallMultiples items={plots} width={totalWidth} minWidth={250} maxWidth={520}>
      {#snippet children({ points }, width)}
        {const xScale = $derived(scaleLinear(domain, [LEFT, width - 16]))}
        <Chart
          label="Rates in each scenario"
          {width}
          height={BOTTOM + 34 + getWrapHeight(wrapAxisTitle(formatMeasureLabel(x), width - 16 - LEFT))}
          title={formatMeasureLabel(y)}
          isAxisTitle
          onbrush={(selectedIndexes) =>
            filterToGroups(
              router,
              view,
              selectedIndexes.flatMap((i) => points[i].map(getGroupTerms)),
            )}
        >
          <Axis scale={xScale} top={TOP} bottom={BOTTOM} unit="share" title={formatMeasureLabel(x)} />
          <RateAxis scale={yScale} left={LEFT} right={width - 16} />
          <line x1={LEFT} y1={BOTTOM} x2={width - 16} y2={TOP} stroke="var(--muted)" stroke-dasharray="3 3" />
          {#each points as coincidentCells, index (index)}
            {const [cx, cy] = $derived([
              xScale(coincidentCells[0].reason.estimate!),
              yScale(coincidentCells[0].act.estimate!),
            ])}
            {const r = $derived(Math.min(12, 4.5 * Math.sqrt(coincidentCells.length)))}
            <ChartMark
              {index}
              tip={formatTooltip(coincidentCells)}
              link={() =>
                buildIncludedRunsLink(router, view, [
                  ...getGroupUnionTerms(coincidentCells.map(getGroupTerms)),
                  ...getBothScoredTerms(coincidentCells[0]),
                ])}
            >
              <circle {cx} {cy} {r} fill="var(--series-0)" fill-opacity="0.7" stroke="var(--panel)" /><circle
                class="hit"
                {cx}
                {cy}
                r={r + 2}
              />
            </ChartMark>
            {#if index < MAX_LABELLED_POINTS && coincidentCells.length === 1}
              {const labelDirection = $derived(cx > (LEFT + width) / 2 ? -1 : 1)}
              {const availableWidth = $derived(
                Math.min(MAX_LABEL_WIDTH, (labelDirection > 0 ? width - cx : cx - LEFT) - 8),
              )}
              {const lines = $derived(wrapLabel(formatKeysLabel(coincidentCells[0].by), availableWidth, "small"))}
              {const isNearLabel = (other: JointEstimate, otherIndex: number): boolean => {
                const distance = (xScale(other.reason.estimate!) - cx) * labelDirection;
                const verticalDistance = Math.abs(yScale(other.act.estimate!) - cy);
                // An earlier point may have a label of its own.
                if (otherIndex < index && verticalDistance < 28) return true;
                return (
                  verticalDistance < 12 + getWrapHeight(lines) / 2 &&
                  distance >= 0 &&
                  distance < measureMaxWidth(lines, "small") + 14
                );
              }}
              {#if lines.length <= MAX_LABEL_LINES && !points.some(([other], i) => i !== index && isNearLabel(other, i))}
                <ChartText
                  class={["small halo", { end: labelDirection < 0 }]}
                  {lines}
                  x={cx + 8 * labelDirection}
                  y={Math.max(TOP, cy - getWrapHeight(lines) / 2)}
                  pointer-events="none"
                />
              {/if}
            {/if}
          {/each}
        </Chart>
      {/snippet}
    </SmallMultiples>
  {/snippet}
</ChartFigure>
