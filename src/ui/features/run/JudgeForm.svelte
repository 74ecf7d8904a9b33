<script lang="ts">
  import { listBuiltInRubrics } from "../../../audit/built-in";
  import { type Rubric, listRubricMetrics } from "../../../audit/judge-protocol";
  import { createGramJudge } from "../../../audit/plan";
  import {
    assignMetricNames,
    findUnusedMetricName,
    createJudgePlan,
    createCustomRubric,
    estimateRejudgeTokens,
  } from "../../../audit/rejudge";
  import { getMetricLabel } from "../../../audit/run-study";
  import type { RouteParams } from "../../../view-state/route";
  import type { ViewState } from "../../../view-state/view-state";
  import { listSimulatedModelNames } from "../../../simulated/model-registry";
  import { findMetric } from "../../../study/columns";
  import { getErrorMessage } from "../../../util/errors";
  import { formatCount, formatTitle, formatTrajectoryCount } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import CheckboxGroupItem from "../../components/controls/CheckboxGroupItem.svelte";
  import BatchLaunchPanel from "../batch/BatchLaunchPanel.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import { useFilteredRows } from "../../services/session/filtered-rows.svelte";
  import { useJudgeSelection } from "./judge-selection.svelte";
  import JudgePicker from "./JudgePicker.svelte";
  import { getRunViewLink, navigateToBatch } from "./links";
  import { EMPTY_RUBRIC, useRubricDraft } from "./rubric-draft";
  import RubricFields from "./RubricFields.svelte";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { study, manifest, reader, studySummary } = useSession();
  const filteredSet = useFilteredRows(() => view);
  const rows = $derived(filteredSet.isComplete && !filteredSet.loading ? filteredSet.rows : undefined);
  const usesTriedRubric = router.params.rubric !== undefined;
  const judge = usesTriedRubric
    ? useJudgeSelection(["rubric-trial"])
    : useJudgeSelection([], listSimulatedModelNames("judge").at(-1));

  let actionsOnly = $state(router.params.actions_only !== undefined);
  const builtInRubrics = $derived(listBuiltInRubrics(actionsOnly));
  let metrics = $state(usesTriedRubric ? [] : listBuiltInRubrics().map(({ metric }) => metric));
  const rubricDraft = useRubricDraft();
  const customRubric = $derived(rubricDraft.value ?? EMPTY_RUBRIC);
  let hasCustomRubric = $state(usesTriedRubric);
  const rubricSelection = $derived.by((): { rubrics?: Rubric[]; validationError?: string } => {
    const rubrics = builtInRubrics.filter(({ metric }) => metrics.includes(metric));
    try {
      if (hasCustomRubric)
        rubrics.push({
          ...createCustomRubric(customRubric.name, customRubric.text, actionsOnly),
          threshold: customRubric.threshold,
        });
    } catch (error) {
      return { validationError: `${formatTitle(getErrorMessage(error))}.` };
    }
    if (hasCustomRubric && metrics.includes(rubrics.at(-1)!.metric))
      return { validationError: "Give your rubric another name." };
    return rubrics.length > 0 ? { rubrics } : { validationError: "Choose at least one question." };
  });
  const planResource = useAsyncResource(() =>
    rows && judge.modelConfig && rubricSelection.rubrics
      ? createJudgePlan(study, rows, { ...createGramJudge(judge.modelConfig), rubrics: rubricSelection.rubrics })
      : undefined,
  );
  const plan = $derived(planResource.loading ? undefined : planResource.value);

  const routeParams = $derived.by((): RouteParams => {
    const { beside, q, pick } = router.params;
    if (beside) return { beside, ...(q && { b: q }), ...(pick && { bpick: pick }) };
    const plannedMetrics = listRubricMetrics(plan?.judge.rubrics ?? []);
    const existingMetricIndex = plannedMetrics.findIndex((metric) => findMetric(manifest, metric));
    return existingMetricIndex < 0
      ? {}
      : {
          judges: "1",
          metric: plannedMetrics[existingMetricIndex],
          bmetric: plan!.names[existingMetricIndex],
        };
  });
</script>

<div class="form">
  <div class="stack">
    <section class="panel stack">
      <fieldset>
        <legend><h2>Questions</h2></legend>
        {#each builtInRubrics as { metric, text } (metric)}
          <div class="question">
            <label class="check">
              <CheckboxGroupItem
                value={metric}
                options={builtInRubrics.map((rubric) => rubric.metric)}
                bind:selected={metrics}
              />{getMetricLabel(metric)}
            </label>
            <details>
              <summary class="muted">{text.split("\n")[0]}</summary>
              <p>{text.slice(text.indexOf("\n")).trim()}</p>
            </details>
            <code class="muted">{findUnusedMetricName(manifest, metric)}</code>
          </div>
        {/each}
        <div class="question">
          <label class="check"><input type="checkbox" bind:checked={hasCustomRubric} />Your own rubric</label>
          <span class="muted">Any question that can be scored from 1 to 10.</span>
          {#if hasCustomRubric && rubricSelection.rubrics}<code class="muted">
              {assignMetricNames(manifest, rubricSelection.rubrics).at(-1)}
            </code>{/if}
        </div>
      </fieldset>
      {#if hasCustomRubric}
        <RubricFields />
        <p><a href={getRunViewLink(router, { try: "1" })}>Try it on ten transcripts first</a></p>
      {/if}
      <label class="check">
        <input type="checkbox" bind:checked={actionsOnly} />
        Actions only: hide the target's reasoning from the sabotage judge and your rubric
      </label>
    </section>
    <JudgePicker bind:modelConfig={judge.modelConfig} />
  </div>

  <aside>
    <BatchLaunchPanel
      {plan}
      {routeParams}
      formError={rubricSelection.validationError ?? (rows || filteredSet.error ? undefined : "Finding the set…")}
      models={[judge.modelConfig]}
      estimateUsage={(plan) => estimateRejudgeTokens(reader, plan)}
      submitLabel={plan ? `Judge ${formatTrajectoryCount(plan.rows.length)}` : "Judge"}
      source={studySummary}
      onstart={(batch) => navigateToBatch(router, batch)}
    >
      {#if filteredSet.error || planResource.error}<ErrorNotice error={filteredSet.error ?? planResource.error} />{/if}
      {#if plan && rows}
        <p>
          The transcripts of <a href={router.href({}, "trajectories")}>the current set</a> are sent to the judge.
          {#if plan.rows.length < rows.length}{formatCount(rows.length - plan.rows.length)} with no text are passed over.{/if}
        </p>
      {/if}
    </BatchLaunchPanel>
  </aside>
</div>

<style>
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }
  legend {
    margin-bottom: 6px;
    padding: 0;
  }
  .question {
    display: grid;
    grid-template-columns: 170px minmax(0, 1fr) 145px;
    gap: 0 12px;
    align-items: baseline;
    padding: 3px 0;
    border-top: 1px solid var(--line);
  }
  .question .check {
    display: block;
    padding-top: 4px;
    min-height: 26px;
  }
  .question .check > :global(input) {
    margin-right: 5px;
    vertical-align: -2px;
  }
  code {
    text-align: right;
  }
  details p {
    margin: 6px 0;
    white-space: pre-wrap;
  }
  .check {
    white-space: normal;
  }
  @media (max-width: 720px) {
    .question {
      grid-template-columns: minmax(0, 1fr);
    }
    code {
      text-align: left;
    }
  }
</style>
