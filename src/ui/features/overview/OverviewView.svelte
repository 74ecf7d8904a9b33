<script lang="ts">
  import { buildOverviewQueries } from "../../../view-state/view-queries";
  import type { ViewState } from "../../../view-state/view-state";
  import FocusMetricChart from "./FocusMetricChart.svelte";
  import MetricHeatMap from "./MetricHeatMap.svelte";
  import MetricsByFlagChart from "./MetricsByFlagChart.svelte";
  import NoticeSummary from "./NoticeSummary.svelte";
  import OverviewControls from "./OverviewControls.svelte";
  import ScenarioHeatMap from "./ScenarioHeatMap.svelte";
  import ScoreHistograms from "./ScoreHistograms.svelte";
  import StudyHeading from "./StudyHeading.svelte";

  let { view }: { view: ViewState } = $props();
  const queries = $derived(buildOverviewQueries(view));
</script>

<div class="page">
  <StudyHeading />
  <NoticeSummary {view} judgeCountQuery={queries.judges} />
  {#if view.slice.manifest.trajectories === 0}
    {#await import("./ReportedFigures.svelte") then { default: ReportedFigures }}<ReportedFigures />{/await}
  {:else if queries.runs}
    {#await import("./UnscoredOverview.svelte") then { default: UnscoredOverview }}
      <UnscoredOverview {view} query={queries.runs} />
    {/await}
  {:else}
    <OverviewControls {view} />
    {#if queries.table}<MetricHeatMap {view} query={queries.table} />{/if}
    {#if view.focus}
      {#if queries.main}
        <FocusMetricChart {view} focus={view.focus} query={queries.main} perLogQuery={queries.byLog} />
      {/if}
      {#if queries.byScenario}<ScenarioHeatMap {view} focus={view.focus} query={queries.byScenario} />{/if}
      {#if queries.histograms}<ScoreHistograms {view} focus={view.focus} query={queries.histograms} />{/if}
      {#if queries.others}<MetricsByFlagChart {view} focus={view.focus} query={queries.others} />{/if}
    {/if}
  {/if}
</div>
