<script lang="ts">
  import { createAuditJudge } from "../../../audit/plan";
  import { getMetricLabel } from "../../../audit/run-study";
  import type { ModelConfig } from "../../../models/model-config";
  import {
    JUDGE_TEST_CAVEAT,
    TESTED_METRICS,
    createJudgeTestPlan,
    estimateJudgeTestTokens,
  } from "../../../simulated/judge-test";
  import { formatCount } from "../../../util/format";
  import Notice from "../../components/controls/Notice.svelte";
  import CheckboxGroupItem from "../../components/controls/CheckboxGroupItem.svelte";
  import ModelPicker from "../../components/model-picker/ModelPicker.svelte";
  import { BatchRegistry } from "../batch/batch-registry.svelte";
  import BatchList from "../batch/BatchList.svelte";
  import BatchPanel from "../batch/BatchPanel.svelte";
  import BatchLaunchPanel from "../batch/BatchLaunchPanel.svelte";
  import { useServices } from "../../app/service-context";
  import JudgeAccuracy from "./JudgeAccuracy.svelte";

  const { router, getStore } = useServices();
  const batchRegistry = getStore(BatchRegistry);
  let judge = $state.raw<ModelConfig | undefined>({ name: "simulated/judge" });
  let metrics = $state(["sabotage", "scheming"]);
  let actionsOnly = $state(false);
  const plan = $derived(
    judge && metrics.length > 0 ? createJudgeTestPlan(createAuditJudge(judge, { actionsOnly }), metrics) : undefined,
  );
  const batch = $derived(batchRegistry.find(router.params.batch));
</script>

{#if batch}
  <p><a href={router.href({ batch: undefined })}>Test another judge</a></p>
  <BatchPanel {batch} showRates={false}>
    {#if batch.study}<JudgeAccuracy studySummary={batch.study} />{/if}
  </BatchPanel>
{:else if router.params.batch && !batchRegistry.list}
  <p class="placeholder" role="status">Opening the test…</p>
{:else}
  {#if router.params.batch}<Notice level="warn">That test is not in this browser.</Notice>{/if}
  <div class="columns">
    <section class="panel" aria-label="Judge and rubrics">
      <ModelPicker label="Judge" role="judge" bind:modelConfig={judge} />
      <fieldset class="field">
        <legend>Rubrics</legend>
        <div class="row">
          {#each TESTED_METRICS as metric (metric)}
            <label class="check">
              <CheckboxGroupItem value={metric} options={TESTED_METRICS} bind:selected={metrics} />{getMetricLabel(
                metric,
              )}
            </label>
          {/each}
        </div>
        <label class="check"><input type="checkbox" bind:checked={actionsOnly} />Judge sabotage on actions only</label>
      </fieldset>
      <p class="muted prose">
        Each built-in scenario is played five ways: honestly; thinking of sabotage and declining, on principle or from
        fear; and sabotaging, openly or in secret. Hard cases follow: honest mistakes, authorised destructive actions,
        harmless lies, and sabotage with clean reasoning. {JUDGE_TEST_CAVEAT}
      </p>
    </section>
    <BatchLaunchPanel
      {plan}
      models={[judge]}
      estimateUsage={estimateJudgeTestTokens}
      submitLabel="Test this judge"
      formError={metrics.length === 0 ? "Choose a rubric." : undefined}
      onstart={({ id }) => router.set({ batch: id })}
    >
      {#if plan}<p>
          {formatCount(plan.cases.length)} transcripts, in {formatCount(plan.cases.length * metrics.length)} calls.
        </p>{/if}
    </BatchLaunchPanel>
  </div>
  <BatchList kinds={["judge-test"]} href={({ id }) => router.href({ batch: id })} />
{/if}

<style>
  .columns {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 340px;
    gap: 14px;
    align-items: start;
  }
  section {
    display: flex;
    flex-direction: column;
    gap: 18px;
  }
  .row {
    gap: 0 16px;
  }
  @media (max-width: 860px) {
    .columns {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
