<script lang="ts">
  import { findMetric } from "../../../study/columns";
  import {
    findScoring,
    formatScoringJudges,
    getFirstScoring,
    getScoringNumber,
    listScorings,
  } from "../../../study/scorings";
  import { type ViewState, getDefaultMetric } from "../../../view-state/view-state";
  import type { ParamChanges } from "../../app/router.svelte";
  import { useServices } from "../../app/service-context";
  import GroupByControls from "../../components/controls/GroupByControls.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import Select from "../../components/controls/Select.svelte";
  import StatisticToggle from "../../components/controls/StatisticToggle.svelte";
  import ThresholdInput from "../../components/controls/ThresholdInput.svelte";
  import { cancelThresholdPreview } from "../../services/session/thresholds";

  const ALL_METRICS = "none";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { manifest } = $derived(view.slice);
  const scaleMeasure = $derived(view.measures.find(({ metric }) => metric.type === "1-10"));
  /** One option for each scoring number, labelled with the judges of the metrics that have several scorings. */
  const scoringOptions = $derived.by(() => {
    const metrics = view.measures.map(({ metric }) => metric).filter((each) => listScorings(manifest, each).length > 1);
    return [...Map.groupBy(metrics, (metric) => getScoringNumber(manifest, metric))].map(
      ([scoringNumber, scorings]) => {
        const judges = new Set(scorings.map((metric) => formatScoringJudges(manifest, metric)));
        return [String(scoringNumber), [...judges].join("; ")] as const;
      },
    );
  });
  /** On a narrow screen, the controls after the metric are collapsed so that the chart is in view. */
  let isExpanded = $state(false);

  const toScoringParam = (scoringNumber: number): string | undefined =>
    scoringNumber > 1 ? String(scoringNumber) : undefined;

  function setFocusMetric(name: string): void {
    const { focus, scoringNumber } = view;
    const selected = findMetric(manifest, name);
    const metric = selected && !focus ? (findScoring(manifest, selected, scoringNumber) ?? selected) : selected;
    const changes: ParamChanges = {
      metric: metric === getDefaultMetric(manifest) ? undefined : (metric?.name ?? ALL_METRICS),
      scoring: metric ? undefined : toScoringParam(scoringNumber),
    };
    // The judges of one metric are compared at one threshold.
    if (metric && focus && getFirstScoring(manifest, metric) === getFirstScoring(manifest, focus.metric)) {
      const { threshold } = view.measures.find((measure) => measure.metric === metric)!;
      if (focus.threshold !== null && focus.threshold !== threshold) changes[`t.${name}`] = String(focus.threshold);
    }
    router.set(changes);
  }
</script>

<div class={["controls", { collapsed: !isExpanded }]}>
  <MetricSelect
    {manifest}
    value={view.focus?.metric.name ?? ALL_METRICS}
    extraOptions={[[ALL_METRICS, "All metrics"]]}
    onchange={setFocusMetric}
  />
  {#if !view.focus && scoringOptions.length > 1}
    <Select
      label="Judge"
      value={String(view.scoringNumber)}
      options={scoringOptions}
      onchange={(value) => router.set({ scoring: toScoringParam(Number(value)) })}
    />
  {/if}
  <button class="toggle quiet" aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
    Options<Icon name={isExpanded ? "up" : "down"} />
  </button>
  <div class="options">
    {#if view.mean || view.focus?.threshold !== null}<StatisticToggle mean={view.mean} />{/if}
    {#if view.focus && !view.mean}
      <ThresholdInput measure={view.focus} />
    {:else if scaleMeasure && !view.mean}
      {const threshold = $derived(router.params.t ?? scaleMeasure.metric.threshold ?? 5)}
      <label class="field">
        <span>Threshold of 1–10 metrics</span>
        <span class="check">
          <input
            type="range"
            min="1"
            max="10"
            value={threshold}
            oninput={(event) => router.preview({ t: event.currentTarget.value })}
            onchange={(event) => router.set({ t: event.currentTarget.value })}
            ontouchcancel={() => cancelThresholdPreview(router)}
          />
          <b class="numeric">{router.params.t ? `≥ ${threshold}` : "default"}</b>
        </span>
      </label>
    {/if}
    <GroupByControls {view} />
  </div>
</div>

<style>
  .options {
    display: contents;
  }
  .options :global(select) {
    max-width: 130px;
    text-overflow: ellipsis;
  }
  input {
    width: 100px;
  }
  .toggle {
    display: none;
    margin-left: auto;
  }
  @media (max-width: 720px) {
    .toggle {
      display: inline-flex;
    }
    .options {
      display: flex;
      flex: 1 0 100%;
      flex-wrap: wrap;
      gap: inherit;
    }
    .collapsed .options {
      display: none;
    }
  }
</style>
