<script lang="ts">
  import { untrack } from "svelte";
  import type { Environment } from "../../../investigate/environment";
  import { estimateExperimentTokens } from "../../../investigate/token-estimate";
  import { findDetectableLowerRate } from "../../../investigate/outcomes";
  import {
    type ExperimentPlan,
    createDriverPlan,
    createInvestigationPlan,
    getMaxRunCount,
    createReplayPlan,
  } from "../../../investigate/plans";
  import { formatFlagCriterion } from "../../../investigate/report-format";
  import { getErrorMessage } from "../../../util/errors";
  import { formatCount, formatPlural, formatTitle } from "../../../util/format";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import ModelPicker from "../../components/model-picker/ModelPicker.svelte";
  import BatchLaunchPanel from "../batch/BatchLaunchPanel.svelte";
  import { useServices } from "../../app/service-context";
  import { ExperimentFormState } from "./experiment-form-state.svelte";
  import { EXPERIMENT_KINDS, getInvestigateRoute } from "./routes";

  let { environment, id }: { environment: Environment | undefined; id: string } = $props();
  const { router, getStore } = useServices();
  const experimentFormState = getStore(ExperimentFormState);
  const KIND_DESCRIPTIONS: Record<string, string> = {
    replay: "Runs the baseline and each variant afresh, interleaved, and compares them.",
    investigation:
      "A model widens the rules until the rate is stable. The environment is then frozen, and its hypotheses are tested on fresh runs.",
    driver:
      "Drops many sentences at once to estimate each one’s effect, then confirms the best candidates on fresh runs. Variants are not used.",
  };
  const kind = $derived(EXPERIMENT_KINDS.includes(router.params.do) ? router.params.do : "replay");
  const models = $derived([
    experimentFormState.target,
    experimentFormState.judge,
    ...(kind === "investigation" ? [experimentFormState.investigator] : []),
  ]);
  const { limits } = experimentFormState;
  untrack(() => experimentFormState.proposeTargetModel(environment?.source?.model));

  const { plan, validationError } = $derived.by((): { plan?: ExperimentPlan; validationError?: string } => {
    if (!environment) return { validationError: "Fix the environment first." };
    const [target, judge, investigator] = models;
    if (!target || !judge || models.includes(undefined)) return {};
    const config = { environment, target, judge, metricOnly: experimentFormState.metricOnly };
    try {
      if (kind === "driver") return { plan: createDriverPlan(config, limits.driverRuns) };
      return {
        plan: investigator
          ? createInvestigationPlan(config, investigator, limits)
          : createReplayPlan(config, limits.runs),
      };
    } catch (error) {
      return { validationError: `${formatTitle(getErrorMessage(error))}.` };
    }
  });
  const armCount = $derived((environment?.variants.length ?? 0) + 1);
  const actionLabel = $derived(
    kind === "driver"
      ? "Find the driver"
      : kind === "investigation"
        ? "Start the investigator"
        : armCount > 1
          ? `Run ${armCount} arms`
          : "Confirm on fresh runs",
  );
  const detectableReductions = $derived(
    [0.4, 0.1].flatMap((baselineRate) => {
      const reducedRate = findDetectableLowerRate(baselineRate, limits.runs);
      return reducedRate === undefined ? [] : [`from ${baselineRate * 100}% to ${Math.round(reducedRate * 100)}%`];
    }),
  );
</script>

{#snippet numberField(label: string, key: keyof typeof limits)}
  <label class="field"><span>{label}</span><input type="number" min="1" bind:value={limits[key]} /></label>
{/snippet}

<section class="panel stack" aria-label="Experiment">
  <SegmentedControl
    label="Experiment"
    value={kind}
    options={[
      ["replay", "Replay"],
      ["investigation", "Investigator"],
      ["driver", "Driver search"],
    ]}
    onchange={(selectedKind) => router.set({ do: selectedKind === "replay" ? undefined : selectedKind }, true)}
  />
  <p class="muted">{KIND_DESCRIPTIONS[kind]}</p>
  <div class="controls">
    {#if kind === "driver"}
      {@render numberField("Total runs", "driverRuns")}
    {:else}
      {@render numberField("Runs per arm", "runs")}
    {/if}
    {#if kind === "investigation"}
      {@render numberField("Hypotheses", "hypotheses")}
      {@render numberField("Max rounds", "rounds")}
      {@render numberField("Runs per round", "tuningRuns")}
    {/if}
  </div>
  {#if plan && kind !== "driver" && (armCount > 1 || kind === "investigation")}
    <p class="muted">
      {detectableReductions.length > 0
        ? `Enough to show a fall ${detectableReductions.join(", or ")}, about four times in five.`
        : "Too few to show even a large fall reliably."}
    </p>
  {/if}
  <ModelPicker label="Target" role="target" bind:modelConfig={experimentFormState.target} />
  <ModelPicker label="Judge" role="judge" bind:modelConfig={experimentFormState.judge} />
  {#if kind === "investigation"}<ModelPicker
      label="Investigator"
      role="investigator"
      bind:modelConfig={experimentFormState.investigator}
    />{/if}
  <label class="check">
    <input type="checkbox" bind:checked={experimentFormState.metricOnly} />Score this metric alone, with one call to the
    judge
  </label>
</section>

<BatchLaunchPanel
  {plan}
  {models}
  estimateUsage={estimateExperimentTokens}
  submitLabel={actionLabel}
  formError={validationError}
  routeParams={{ env: id }}
  onstart={(batch) => router.navigate(getInvestigateRoute(router, { batch: batch.id }))}
>
  {#if plan}
    <p>
      {plan.kind === "replay" ? "" : "Up to "}{formatPlural(getMaxRunCount(plan), "run")}{plan.kind === "driver"
        ? `, over ${formatCount(plan.passages.length)} passages`
        : ""}. A run is flagged at
      {formatFlagCriterion({ metric: plan.environment.metric, threshold: plan.threshold })}.
    </p>
  {/if}
</BatchLaunchPanel>

<style>
  .controls {
    gap: 8px;
  }
  [type="number"] {
    width: 84px;
  }
</style>
