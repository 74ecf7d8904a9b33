<script lang="ts">
  import { sort } from "d3-array";
  import type { SliceQuery } from "../../../query/qualifications";
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import { isEmptyEstimate } from "../../../query/empty-groups";
  import type { GroupEstimate } from "../../../query/estimates";
  import { getGroupId } from "../../../query/groups";
  import type { Measure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import {
    INTERVAL_LEGEND_TEXT,
    buildIntervalRows,
    buildEstimateTable,
    formatSourceCaption,
  } from "../../components/charts/estimate-rows";
  import { getMetricColour } from "../../components/charts/colours";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";

  let { view, focus, query }: { view: ViewState; focus: Measure; query: SliceQuery<GroupEstimate[]> } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const cells = $derived(
    sort(queryState.value?.filter((cell) => cell.by[0].value !== null && !isEmptyEstimate(cell)) ?? [], ({ stratum }) =>
      getGroupId(stratum),
    ),
  );
  // Rates and means cannot share an axis.
  const plots = $derived(
    [cells.filter(({ k }) => k !== null), cells.filter(({ k }) => k === null)].filter(
      (plotCells) => plotCells.length > 0,
    ),
  );
</script>

<ChartFigure
  title="Other metrics, with and without {formatMeasureLabel(focus)}"
  query={queryState}
  table={() => buildEstimateTable(cells)}
  caption="{INTERVAL_LEGEND_TEXT} {formatSourceCaption(view, focus.metric)}"
>
  {#snippet children(width)}
    {#each plots as plotCells, plotIndex (plotIndex)}
      {const { rows, columns } = $derived(buildIntervalRows(router, view, plotCells))}
      <IntervalPlot
        label={plotCells[0].k === null ? "Mean" : "Share of the group"}
        unit={plotCells[0].k === null ? "number" : "share"}
        {width}
        {columns}
        rows={plotCells.map(({ measure, by: [flag] }, i) => ({
          ...rows[i],
          label: formatMeasureLabel(measure),
          sublabel: flag.term,
          colour: flag.value ? getMetricColour(focus.metric) : "var(--neither)",
          tip: rows[i].tip.with(0, [flag.term, rows[i].section].filter(Boolean).join(" · ")),
        }))}
      />
    {:else}
      <p class="muted">No trajectory has a score for both {focus.metric.label} and another metric.</p>
    {/each}
  {/snippet}
</ChartFigure>
