<script lang="ts">
  import { createClusterPlan } from "../../../audit/clusters/assign";
  import { validateCategories } from "../../../audit/clusters/categories";
  import type { ClusterPlan, ProposalPlan } from "../../../audit/clusters/plans";
  import {
    DEFAULT_QUESTION,
    MAX_QUESTION_LENGTH,
    createProposalPlan,
    estimateProposalTokens,
  } from "../../../audit/clusters/propose";
  import { estimateRejudgeTokens } from "../../../audit/rejudge";
  import { addTerms } from "../../../query/filter/edit";
  import { buildRowListQuery } from "../../../query/row-list";
  import { createSlice, formatFlagTerm, getIncludedTerms } from "../../../query/slice";
  import { getErrorMessage } from "../../../util/errors";
  import { formatCount, formatTitle, formatTrajectoryCount } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import FilterField from "../../components/analysis/FilterField.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import BatchLaunchPanel from "../batch/BatchLaunchPanel.svelte";
  import JudgePicker from "../run/JudgePicker.svelte";
  import { useJudgeSelection } from "../run/judge-selection.svelte";
  import CategoryEditor from "./CategoryEditor.svelte";
  import { useClusterDraft } from "./cluster-draft";

  /** The value of the URL parameter `set` for an empty filter, since an empty parameter takes its default. */
  const WHOLE_STUDY = "*";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { study, manifest, reader, studySummary } = useSession();
  const draft = useClusterDraft();
  const judge = useJudgeSelection(["cluster-proposal", "cluster"]);

  /** The current set, or the flagged runs if nothing is selected. */
  const defaultFilter = $derived(
    view.q || view.pick || !view.focus || view.focus.threshold === null
      ? view.q
      : addTerms("", [formatFlagTerm(view.focus), ...getIncludedTerms(view.slice)]),
  );
  const filter = $derived(router.params.set === WHOLE_STUDY ? "" : (router.params.set ?? defaultFilter));
  const sliceResource = useAsyncResource(() => createSlice(manifest, { q: filter, pick: view.pick }));
  const rowsQuery = useQuery(() => sliceResource.value && buildRowListQuery(sliceResource.value, undefined));
  const rows = $derived(rowsQuery.loading || !sliceResource.value ? undefined : rowsQuery.value);

  const categories = $derived(draft.value?.categories);
  const categoryError = $derived.by(() => {
    try {
      return void (categories && validateCategories(categories));
    } catch (error) {
      const message = getErrorMessage(error);
      return `${formatTitle(message[0])}${message.slice(1)}.`;
    }
  });
  const planResource = useAsyncResource<ProposalPlan | ClusterPlan | undefined>(() => {
    const model = judge.modelConfig;
    if (!rows?.length || !model || !draft.isLoaded || categoryError) return undefined;
    return categories
      ? createClusterPlan(study, rows, { model, categories, filter, isManual: view.pick !== undefined })
      : createProposalPlan(study, rows, { model, question: draft.value?.question });
  });
  const plan = $derived(planResource.loading ? undefined : planResource.value);
  const setError = $derived(sliceResource.error ?? rowsQuery.error);
</script>

<p class="muted prose">
  What kinds of behaviour are in a set? A model sorts its transcripts into categories, on your own key. The result is a
  model-labelled category in a copy of this study.
</p>
<div class="form">
  <div class="stack">
    <section class="panel stack" aria-label="Set">
      <div class="controls">
        <FilterField
          label="Trajectories to sort"
          {manifest}
          value={filter}
          placeholder="Every trajectory"
          onchange={(text) => router.set({ set: text || WHOLE_STUDY })}
        />
      </div>
      {#if setError}
        <ErrorNotice error={setError} />
      {:else}
        <p role="status">
          {#if rows}
            <a href={router.href({ q: filter }, "trajectories")}>{formatTrajectoryCount(rows.length)}</a>
            {view.pick ? "within the manual selection" : ""}
          {:else}
            <span class="muted">Finding the set…</span>
          {/if}
        </p>
      {/if}
      {#if !categories}
        <label class="field">
          <span>What to sort them by</span>
          <textarea
            rows="2"
            maxlength={MAX_QUESTION_LENGTH}
            placeholder={DEFAULT_QUESTION}
            bind:value={() => draft.value?.question ?? "", (question) => (draft.value = { ...draft.value, question })}
          ></textarea>
        </label>
      {/if}
    </section>
    <CategoryEditor {draft} />
    {#if draft.error}<ErrorNotice error={draft.error} />{/if}
    <JudgePicker bind:modelConfig={judge.modelConfig} />
  </div>

  <aside>
    <BatchLaunchPanel
      {plan}
      formError={categoryError ?? (rows?.length === 0 ? "No trajectories match." : undefined)}
      models={[judge.modelConfig]}
      estimateUsage={(plan) =>
        plan.kind === "cluster" ? estimateRejudgeTokens(reader, plan) : estimateProposalTokens(reader, plan)}
      submitLabel={!categories
        ? "Propose categories"
        : `Assign${rows ? ` ${formatTrajectoryCount(plan?.rows.length ?? rows.length)}` : ""}`}
      source={studySummary}
      onstart={({ id }) => router.set({ batch: id })}
    >
      {#if planResource.error}<ErrorNotice error={planResource.error} />{/if}
      {#if plan?.kind === "cluster-proposal"}
        <p>The model reads {formatCount(plan.rows.length)} of the {formatTrajectoryCount(plan.setSize)}.</p>
      {:else if plan && rows}
        <p>
          Each transcript of the set is sent to the model.
          {#if plan.rows.length < rows.length}{formatCount(rows.length - plan.rows.length)} with no text are skipped.{/if}
        </p>
      {/if}
    </BatchLaunchPanel>
  </aside>
</div>

<style>
  .form {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 340px;
    gap: 14px;
    align-items: start;
  }
  .form > .stack {
    gap: 14px;
  }
  textarea {
    font: inherit;
    resize: vertical;
  }
  @media (max-width: 900px) {
    .form {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
