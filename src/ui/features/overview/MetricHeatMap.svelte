<script lang="ts">
  import { groups, max, sort } from "d3-array";
  import type { SliceQuery } from "../../../query/qualifications";
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import type { GroupEstimate } from "../../../query/estimates";
  import type { GroupKey } from "../../../query/groups";
  import type { Measure } from "../../../query/slice";
  import { getFirstScoring, listMetricJudges } from "../../../study/scorings";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { buildEstimateTable, formatSourceCaption } from "../../components/charts/estimate-rows";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import HeatMap from "../../components/charts/HeatMap.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { EXCLUSION_MARKER_CAPTION, buildHeatMapData, omitEmptyCells } from "./heat-map-data";
  import OmissionNote from "./OmissionNote.svelte";

  const DIRECTION_ARROWS = { bad: "↓", good: "↑", unknown: "↕" };
  const DIRECTION_DESCRIPTIONS = {
    bad: "Lower is better",
    good: "Higher is better",
    unknown: "Not known which way is better",
  };

  let { view, query }: { view: ViewState; query: SliceQuery<GroupEstimate[]> } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  let isExpanded = $state(false);

  // A metric that flags only excluded runs still counts as flagged.
  const isNeverFlagged = (cells: GroupEstimate[]): boolean =>
    cells[0].measure.metric.direction !== "good" &&
    cells.every(({ k, excludedFlaggedCount }) => k === 0 && excludedFlaggedCount === 0);
  const getColumnKeys = ({ by, stratum }: GroupEstimate): GroupKey[] => [...stratum, ...by];
  const scored = $derived(
    omitEmptyCells(
      groups(queryState.value ?? [], (cell) => cell.measure.metric).map(([, cells]) => cells),
      getColumnKeys,
    ),
  );
  /** The caption names the judges of this metric. */
  const captionMetric = $derived((queryState.value?.[0]?.measure ?? view.measures[0]).metric);
  const metrics = $derived(
    sort(
      scored.rows,
      (cells) => isNeverFlagged(cells),
      ([{ measure }]) => ["bad", "unknown", "good"].indexOf(measure.metric.direction),
      ([{ measure }]) => measure.threshold === null && measure.metric.type !== "1-10",
      (cells) => -(max(cells, ({ estimate }) => estimate) ?? 0),
    ),
  );
  const unflaggedMetricCount = $derived(metrics.filter(isNeverFlagged).length);
  const isCollapsible = $derived(unflaggedMetricCount > 0 && unflaggedMetricCount < metrics.length);
  const visibleMetrics = $derived(isCollapsible && !isExpanded ? metrics.slice(0, -unflaggedMetricCount) : metrics);
  const heatMapData = $derived(buildHeatMapData(router, () => view, visibleMetrics, getColumnKeys));

  /** Names the judge only if the caption does not. */
  function formatRowLabel({ metric, threshold }: Measure): string {
    const { manifest } = view.slice;
    const judges = listMetricJudges(manifest, metric).join(", ");
    const hasOtherJudge = judges !== "" && judges !== listMetricJudges(manifest, captionMetric).join(", ");
    const label = formatMeasureLabel({ metric: getFirstScoring(manifest, metric), threshold });
    return hasOtherJudge && !label.includes(judges) ? `${label} (judge: ${judges})` : label;
  }

  const rows = $derived(
    visibleMetrics.map(([{ measure }]) => ({
      label: `${DIRECTION_ARROWS[measure.metric.direction]} ${formatRowLabel(measure)}`,
      tip: [formatMeasureLabel(measure), DIRECTION_DESCRIPTIONS[measure.metric.direction]],
      link: () => router.href({ metric: measure.metric.name, scoring: undefined }),
    })),
  );
  // An exported image has no expand button, so the caption reports the hidden metrics.
  const omissionNote = $derived(
    visibleMetrics.length < metrics.length
      ? `Not shown: ${formatPlural(unflaggedMetricCount, "metric")} that never reached the threshold. `
      : "",
  );
  const title = $derived(`Every metric${view.by ? `, by ${view.by}` : ""}`);
</script>

<ChartFigure
  {title}
  query={queryState}
  table={() => buildEstimateTable(queryState.value)}
  caption="↓ and red: lower is better. ↑ and green: higher is better. ↕ and blue: not known. Select a metric's name for its charts. {omissionNote}{EXCLUSION_MARKER_CAPTION} {formatSourceCaption(
    view,
    captionMetric,
  )}"
>
  {#snippet children(width)}
    <HeatMap label={title} {rows} {...heatMapData} {width} />
    <OmissionNote text={scored.note} />
    {#if scored.omittedRowCount > 0}
      <OmissionNote text="Not shown: {formatPlural(scored.omittedRowCount, 'metric')} with no counted score." />
    {/if}
    {#if isCollapsible}
      <button class="link" aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
        {isExpanded ? "Hide" : "Show"} the {formatPlural(unflaggedMetricCount, "metric")} that never reached the threshold
      </button>
    {/if}
  {/snippet}
</ChartFigure>
