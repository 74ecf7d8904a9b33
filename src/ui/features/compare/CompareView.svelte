<script lang="ts">
  import type { ViewState } from "../../../view-state/view-state";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import PoolControl from "../../components/controls/PoolControl.svelte";
  import StatisticToggle from "../../components/controls/StatisticToggle.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import Select from "../../components/controls/Select.svelte";
  import ThresholdInput from "../../components/controls/ThresholdInput.svelte";
  import { useSession } from "../../services/session/session";
  import { useOtherStudy } from "./other-study.svelte";
  import JudgeComparison from "./JudgeComparison.svelte";
  import SetComparison from "./SetComparison.svelte";

  /** These parameters refer to side B's study, so they are cleared when `with` changes. */
  const CLEARED_SIDE_PARAMS = {
    a: undefined,
    b: undefined,
    bpick: undefined,
    bmetric: undefined,
    part: undefined,
    scenario: undefined,
    ta: undefined,
    tb: undefined,
  };

  let { view }: { view: ViewState } = $props();
  const { router, library } = useServices();
  const { studySummary } = useSession();
  const otherSession = useOtherStudy();
  const isJudgeComparison = $derived(router.params.judges === "1");
  const mode = $derived(isJudgeComparison ? "judges" : router.params.metrics === "all" ? "metrics" : "sets");
  const selectedMeasure = $derived(view.focus ?? view.measures[0]);
  const otherStudies = $derived(
    [...library.siteStudies, ...(library.storedStudies ?? [])].filter(
      ({ id, trajectories }) => id !== studySummary.id && trajectories > 0,
    ),
  );
</script>

<div class="page">
  <h1>Compare</h1>
  {#if !selectedMeasure}
    <p class="panel placeholder">This study has no numeric scores to compare.</p>
  {:else}
    <div class="controls">
      <SegmentedControl
        label="Compare"
        value={mode}
        options={[
          ["sets", "Two sets"],
          ["metrics", "All metrics"],
          ["judges", "Two judges"],
        ]}
        onchange={(next) =>
          router.set({
            judges: next === "judges" ? "1" : undefined,
            metrics: next === "metrics" ? "all" : undefined,
            bmetric: undefined,
          })}
      />
      {#if mode !== "metrics"}<MetricSelect
          manifest={view.slice.manifest}
          value={selectedMeasure.metric.name}
          onchange={(metric) => router.set({ metric, bmetric: undefined })}
        />{/if}
      {#if mode === "metrics" || (mode === "sets" && (view.mean || selectedMeasure.threshold !== null))}
        <StatisticToggle mean={view.mean} />
      {/if}
      {#if isJudgeComparison || (mode === "sets" && !view.mean)}<ThresholdInput measure={selectedMeasure} />{/if}
      {#if otherStudies.length > 0 || router.params.with}
        <Select
          label={isJudgeComparison ? "Second judge's study" : "Side B's study"}
          value={router.params.with ?? ""}
          options={[
            ["", "This study"],
            ...otherStudies.map(({ id, title }) => [id, escapeInvisibleCharacters(title)] as const),
          ]}
          onchange={(id) => router.set({ ...CLEARED_SIDE_PARAMS, with: id })}
        />
      {/if}
      {#if !isJudgeComparison}
        <PoolControl
          manifests={[view.slice.manifest, otherSession.value?.manifest ?? []].flat()}
          unpooled={view.slice.stratifyBy}
        />
      {/if}
    </div>
    {#if otherSession.error}
      <ErrorNotice error={otherSession.error} retry={otherSession.retry} />
    {:else if otherSession.loading || !otherSession.value}
      <p class="placeholder" role="status">Opening the other study…</p>
    {:else}
      {const { queryManager } = $derived(otherSession.value)}
      {#if queryManager.error && router.params.with}<ErrorNotice
          error={queryManager.error}
          retry={() => queryManager.start()}
        />{/if}
      {#key otherSession.value}
        {#if isJudgeComparison}
          <JudgeComparison {view} measure={selectedMeasure} otherSession={otherSession.value} />
        {:else}
          <SetComparison
            {view}
            measure={view.mean ? { ...selectedMeasure, threshold: null } : selectedMeasure}
            showsAllMetrics={mode === "metrics"}
            otherSession={otherSession.value}
          />
        {/if}
      {/key}
    {/if}
  {/if}
</div>
