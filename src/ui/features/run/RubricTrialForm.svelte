<script lang="ts">
  import { getDecidedLabels } from "../../../analysis/review/rubric-agreement";
  import { createGramJudge } from "../../../audit/plan";
  import { createCustomRubric, estimateRejudgeTokens } from "../../../audit/rejudge";
  import { createRubricTrialPlan } from "../../../audit/rubric-trial";
  import { getErrorMessage } from "../../../util/errors";
  import { formatCount, formatPlural, formatTitle } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Select from "../../components/controls/Select.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useFilteredRows } from "../../services/session/filtered-rows.svelte";
  import { useSession } from "../../services/session/session";
  import { ReviewStorage } from "../../services/storage/review-storage";
  import BatchLaunchPanel from "../batch/BatchLaunchPanel.svelte";
  import BatchList from "../batch/BatchList.svelte";
  import { ReviewStore } from "../review/review-store.svelte";
  import { formatScopeTitle } from "../review/scope-format";
  import { useJudgeSelection } from "./judge-selection.svelte";
  import JudgePicker from "./JudgePicker.svelte";
  import { EMPTY_RUBRIC, useRubricDraft } from "./rubric-draft";
  import { useRubricTrials } from "./rubric-trials.svelte";
  import RubricFields from "./RubricFields.svelte";
  import RubricRevisions from "./RubricRevisions.svelte";
  import RubricTrialResults from "./RubricTrialResults.svelte";

  const NO_LABELS = "none";

  let { view }: { view: ViewState } = $props();
  const { router, getStore } = useServices();
  const session = useSession();
  const { study, manifest, reader, studySummary } = session;
  const filteredSet = useFilteredRows(() => view);
  const rows = $derived(filteredSet.isComplete && !filteredSet.loading ? filteredSet.rows : undefined);
  const judge = useJudgeSelection(["rubric-trial"]);
  const draft = useRubricDraft();
  const trials = useRubricTrials();
  const trial = $derived(trials.list?.find(({ batch }) => batch.id === router.params.trial) ?? trials.list?.at(-1));

  const reviewStorage = getStore(ReviewStorage);
  const reviewsResource = useAsyncResource((signal) => ReviewStore.open(reviewStorage, session, signal));
  const labelSets = $derived(
    (reviewsResource.value?.all ?? [])
      .map((review) => ({
        id: review.id,
        title: formatScopeTitle(manifest, review.scope),
        labels: getDecidedLabels(review),
      }))
      .filter(({ labels }) => labels.size > 0),
  );
  const labelSet = $derived(
    router.params.labels === NO_LABELS
      ? undefined
      : (labelSets.find(({ id }) => id === router.params.labels) ?? labelSets[0]),
  );

  let actionsOnly = $state(false);
  let scoresHeldOut = $state(true);
  const rubricResource = useAsyncResource(() => {
    const { name, text } = draft.value ?? EMPTY_RUBRIC;
    return createCustomRubric(name, text, actionsOnly);
  });
  const planResource = useAsyncResource(() => {
    const rubric = rubricResource.value;
    if (!rows || !rubric || !judge.modelConfig || !trials.list || reviewsResource.loading) return undefined;
    const labels = { labelledIds: new Set(labelSet?.labels.keys()), usedIds: trials.usedIds, scoresHeldOut };
    return createRubricTrialPlan(study, rows, { ...createGramJudge(judge.modelConfig), rubrics: [rubric] }, labels);
  });
  const plan = $derived(planResource.loading ? undefined : planResource.value);
  const loadError = $derived(filteredSet.error ?? planResource.error ?? reviewsResource.error ?? trials.error);

  function showTrial({ id }: { id: string }): void {
    router.set({ trial: id });
    document.querySelector("main")!.scrollTo(0, 0);
  }
</script>

{#if trial}
  {#key trial.batch}<RubricTrialResults {trial} {trials} {labelSet} setSize={rows?.length} />{/key}
  {#if labelSet && trials.list}<RubricRevisions trials={trials.list} usedIds={trials.usedIds} {labelSet} {trial} />{/if}
{/if}
<div class="form">
  <div class="stack">
    <section class="panel stack" aria-label="Rubric">
      <h2>{trial ? "Revise the rubric" : "Your rubric"}</h2>
      <RubricFields />
      <label class="check">
        <input type="checkbox" bind:checked={actionsOnly} />Actions only: hide the target's reasoning
      </label>
      {#if labelSets.length > 0}
        <Select
          label="Compare with the labels for"
          value={labelSet?.id ?? NO_LABELS}
          options={[
            ...labelSets.map(({ id, title, labels }) => [id, `${title} (${formatCount(labels.size)})`] as const),
            [NO_LABELS, "No labels"],
          ]}
          onchange={(labels) => router.set({ labels })}
        />
      {:else if !reviewsResource.loading}
        <p class="muted">
          To measure a rubric against your own judgment, first label a sample in
          <a href={router.href({}, "review")}>Review</a>.
        </p>
      {/if}
      {#if labelSet}
        <label class="check">
          <input type="checkbox" bind:checked={scoresHeldOut} />Also score the held-out labels, to compare revisions
        </label>
      {/if}
    </section>
    <JudgePicker bind:modelConfig={judge.modelConfig} />
  </div>

  <aside>
    <BatchLaunchPanel
      {plan}
      formError={rubricResource.error ? `${formatTitle(getErrorMessage(rubricResource.error))}.` : undefined}
      models={[judge.modelConfig]}
      estimateUsage={(plan) => estimateRejudgeTokens(reader, plan)}
      submitLabel={plan ? `Try on ${formatPlural(plan.rows.length, "transcript")}` : "Try"}
      source={studySummary}
      onstart={showTrial}
    >
      {#if loadError}<ErrorNotice error={loadError} />{/if}
      {#if plan}
        <p>
          You will see the results for {formatPlural(plan.shownIds.length, "transcript")} of
          <a href={router.href({}, "trajectories")}>the current set</a>.
          {#if plan.heldOutIds.length > 0}
            For {formatPlural(plan.heldOutIds.length, "held-out label")}, you will see only totals.
          {/if}
        </p>
      {/if}
    </BatchLaunchPanel>
  </aside>
</div>
<BatchList sourceId={studySummary.id} kinds={["rubric-trial"]} href={({ id }) => router.href({ trial: id })} />

<style>
  .check {
    white-space: normal;
  }
</style>
