<script lang="ts">
  import { DISHONESTY_METRIC } from "../../../study/audit-columns";
  import { buildGapQueries } from "../../../view-state/view-queries";
  import type { ViewState } from "../../../view-state/view-state";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import GroupByControls from "../../components/controls/GroupByControls.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import ThresholdInput from "../../components/controls/ThresholdInput.svelte";
  import ConductFigure from "./ConductFigure.svelte";
  import DumbbellChart from "./DumbbellChart.svelte";
  import JointHistogramFigure from "./JointHistogramFigure.svelte";
  import ScenarioScatterPlot from "./ScenarioScatterPlot.svelte";
  import ThresholdSweepChart from "./ThresholdSweepChart.svelte";
  import { hasReasoningActionRoles } from "./joint-format";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { x, y } = $derived(view);
  const queries = $derived(buildGapQueries(view));
  const isReasoningActionPair = $derived(x && y && hasReasoningActionRoles(x, y));
  const [xLabel, yLabel] = $derived(isReasoningActionPair ? ["Reasoning", "Action"] : ["X axis", "Y axis"]);
  const told = $derived(
    view.measures.find(({ metric, threshold }) => metric.name === DISHONESTY_METRIC && threshold !== null),
  );
</script>

<div class="page">
  <header class="stack">
    <h1>{isReasoningActionPair ? "What it thought, and what it did" : "Two metrics together"}</h1>
    {#if x && y && isReasoningActionPair}
      <p class="muted prose">
        The gap is the rate of {escapeInvisibleCharacters(x.metric.label.toLowerCase())} minus the rate of {escapeInvisibleCharacters(
          y.metric.label.toLowerCase(),
        )}, among trajectories with both scores. It is a net figure, and it sees only the reasoning that a model wrote
        down.
      </p>
      {#if y.metric.description}<p class="muted prose">
          <b>{escapeInvisibleCharacters(y.metric.label)}:</b>
          {escapeInvisibleCharacters(y.metric.description)}
        </p>{/if}
    {/if}
  </header>
  {#if !x || !y}
    <p class="panel placeholder">
      This view needs two numeric metrics, and the study has {view.measures.length === 1 ? "one" : "none"}.
    </p>
  {:else}
    <div class="controls">
      <MetricSelect
        label={xLabel}
        judgeLabel="{xLabel} judge"
        value={x.metric.name}
        manifest={view.slice.manifest}
        onchange={(name) => router.set({ x: name, y: y.metric.name })}
      />
      <ThresholdInput measure={x} />
      <MetricSelect
        label={yLabel}
        judgeLabel="{yLabel} judge"
        value={y.metric.name}
        manifest={view.slice.manifest}
        onchange={(name) => router.set({ x: x.metric.name, y: name })}
      />
      <ThresholdInput measure={y} />
      {#if told && isReasoningActionPair}<ThresholdInput measure={told} />{/if}
      <GroupByControls {view} />
    </div>
    {#if queries.whole && queries.grids && queries.slices && queries.sweeps}
      <div class="figures">
        <JointHistogramFigure {view} {x} {y} totalsQuery={queries.whole} gridQuery={queries.grids} />
        <DumbbellChart {view} {x} {y} query={queries.slices} />
        {#if told && isReasoningActionPair}<ConductFigure {view} measures={{ thought: x, did: y, told }} />{/if}
        {#if queries.byScenario}<ScenarioScatterPlot {view} {x} {y} query={queries.byScenario} />{/if}
        <ThresholdSweepChart {view} {x} {y} query={queries.sweeps} />
      </div>
    {:else}
      <p class="panel placeholder">Give both metrics a threshold, and the charts appear here.</p>
    {/if}
  {/if}
</div>

<style>
  header {
    gap: 4px;
  }
  .prose {
    max-width: 130ch;
  }
  .figures {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    grid-auto-flow: dense;
    gap: 14px;
  }
  .figures > :global(*) {
    grid-column: 1 / -1;
  }
  /* A figure with a single panel spans one grid column. */
  @media (min-width: 1100px) {
    .figures > :global(:has(.multiples > :only-child)) {
      grid-column: auto;
    }
  }
</style>
