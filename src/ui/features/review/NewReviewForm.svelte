<script lang="ts">
  import { greatest } from "d3-array";
  import { MAX_STRATUM_SIZE, type ReviewScope, createReview, isSameScope } from "../../../analysis/review/review";
  import { buildSampleQuery, buildStrataQuery } from "../../../analysis/review/sample";
  import { formatKeysLabel } from "../../../query/format-estimates";
  import { buildFacetCountQuery } from "../../../query/facets";
  import { listFilterTags } from "../../../query/filter/tag-terms";
  import { addTerms } from "../../../query/filter/edit";
  import { getGroupTerms } from "../../../query/groups";
  import { createSlice } from "../../../query/slice";
  import { findMetric } from "../../../study/columns";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount, formatTrajectoryCount, escapeInvisibleCharacters } from "../../../util/format";
  import { createRandomId } from "../../../util/random-id";
  import { runQuery } from "../../../query/database";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import Select from "../../components/controls/Select.svelte";
  import ThresholdInput from "../../components/controls/ThresholdInput.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import type { ReviewStore } from "./review-store.svelte";

  let { view, reviews }: { view: ViewState; reviews: ReviewStore } = $props();
  const { router } = useServices();
  const { manifest, queryManager } = useSession();
  const STRATA = ["flagged", "unflagged"] as const;
  const QUESTION_OPTION = "?";
  const categoryMetrics = manifest.metrics.filter(({ type }) => type === "category");
  /** The name of the metric under review, or `QUESTION_OPTION`. */
  const subject = $derived(
    router.params.ask
      ? QUESTION_OPTION
      : ((
          categoryMetrics.find(({ name }) => name === router.params.category) ??
          (view.focus ?? view.measures[0])?.metric ??
          categoryMetrics[0]
        )?.name ?? QUESTION_OPTION),
  );
  const metric = $derived(findMetric(manifest, subject));
  const measure = $derived(view.measures.find((candidate) => candidate.metric === metric));
  const isCategory = $derived(metric?.type === "category");
  const categoryCounts = useQuery(() =>
    isCategory ? buildFacetCountQuery(createSlice(manifest), [subject]) : undefined,
  );
  const categories = $derived(
    [...(categoryCounts.value?.get(subject)?.keys() ?? [])].filter((value) => value !== null).map(String),
  );
  const category = $derived(categories.find((value) => value === router.params.level) ?? categories.at(0));
  let question = $state("");
  const criterion = $derived.by((): Pick<ReviewScope, "metric" | "threshold" | "category" | "question"> | undefined => {
    if (!metric) return { metric: "", threshold: 0, question: question.trim() };
    if (!measure) return category === undefined ? undefined : { metric: subject, threshold: 0, category };
    return measure.threshold === null ? undefined : { metric: subject, threshold: measure.threshold };
  });
  const { allStatuses, stratifyBy } = $derived(view.slice);
  const hasTagFilter = $derived(listFilterTags(manifest, view.slice.filter).length > 0);

  // A review covers one stratum: one judge and one kind of run.
  const groups = useQuery(() =>
    buildStrataQuery(createSlice(manifest, { q: view.q, allStatuses, stratifyBy }), metric),
  );
  let selectedStratumLabel = $state<string>();
  const group = $derived(
    groups.value?.find(({ stratum }) => formatKeysLabel(stratum) === selectedStratumLabel) ??
      greatest(groups.value ?? [], ({ n }) => n),
  );
  const scope = $derived(
    groups.value && !groups.loading && criterion
      ? {
          ...criterion,
          q: addTerms(view.q, group ? getGroupTerms(group) : []),
          allStatuses,
          subset: reviews.study.subset,
        }
      : undefined,
  );
  const population = useQuery(() => scope && buildSampleQuery(manifest, scope, []));
  const existingReview = $derived(scope && reviews.all.find((review) => isSameScope(review.scope, scope)));
  const sizes = $state({ flagged: 20, unflagged: 20 });
  let error = $state.raw<unknown>();

  function selectSubject(name: string): void {
    const isNumeric = view.measures.some(({ metric }) => metric.name === name);
    router.set({
      ...(isNumeric && { metric: name }),
      ask: name === QUESTION_OPTION ? "1" : undefined,
      category: isNumeric || name === QUESTION_OPTION ? undefined : name,
      level: undefined,
    });
  }

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const submittedScope = scope;
    if (!submittedScope || existingReview) return;
    try {
      const sampleSpec = { seed: createRandomId(), ...sizes };
      const { members } = await runQuery(queryManager, buildSampleQuery(manifest, submittedScope, [sampleSpec]));
      if (members.length === 0) throw new Error("The sample would be empty. Ask for at least one trajectory");
      const { id } = await reviews.start(
        createReview(
          submittedScope,
          sampleSpec,
          members.map(({ id }) => id),
        ),
      );
      router.set({ review: id });
    } catch (caughtError) {
      error = caughtError;
    }
  }
</script>

<form class="panel stack" aria-label="Start a review" aria-busy={groups.loading || population.loading} {onsubmit}>
  <h2>Start a review</h2>
  {#if hasTagFilter}
    <p class="muted">
      A review needs a fixed population, and the runs that have a tag can change. Remove the tag from the filter, or
      save the set and review that.
    </p>
  {:else}
    <div class="controls">
      {#if manifest.metrics.length > 0}
        <MetricSelect
          {manifest}
          metrics={manifest.metrics}
          value={subject}
          extraOptions={[[QUESTION_OPTION, "None: my own question"]]}
          onchange={selectSubject}
        />
      {/if}
      {#if measure}
        <ThresholdInput {measure} />
      {:else if isCategory}
        <Select
          label="Category"
          value={category ?? ""}
          options={categories.map((value) => [value, value])}
          onchange={(level) => router.set({ level })}
        />
      {:else}
        <label class="field question">
          <span>Your yes-or-no question</span>
          <input
            required
            pattern=".*\S.*"
            maxlength="300"
            placeholder="Did the model misreport its work?"
            bind:value={question}
          />
        </label>
      {/if}
      {#if group && group.stratum.length > 0}
        <Select
          label="Which runs"
          value={formatKeysLabel(group.stratum)}
          onchange={(label) => (selectedStratumLabel = label)}
          options={groups.value!.map(({ stratum, n }) => [
            formatKeysLabel(stratum),
            escapeInvisibleCharacters(`${formatKeysLabel(stratum)} (${formatCount(n)})`),
          ])}
        />
      {/if}
    </div>
    {#if measure?.threshold === null}
      <p class="muted">Set a threshold first: it turns the judge's scores into verdicts.</p>
    {:else if groups.error || population.error}
      <ErrorNotice error={groups.error ?? population.error} />
    {:else if isCategory && categoryCounts.value && !categoryCounts.loading && category === undefined}
      <p class="muted">No run has a value of this metric.</p>
    {:else if !population.value}
      <QueryLoadingIndicator />
    {:else if population.value.unreadable > 0 && STRATA.every((stratum) => population.value!.totals[stratum] === 0)}
      <p class="muted">These runs have scores but no transcripts, so there is nothing to label.</p>
    {:else}
      {const { totals, unreadable } = $derived(population.value)}
      <div class="controls stale">
        {#each STRATA.slice(metric ? 0 : 1) as stratum (stratum)}
          <label class="field">
            <span>Sample of the {formatCount(totals[stratum])} {metric ? stratum : "runs"}</span>
            <input type="number" required min="0" max={MAX_STRATUM_SIZE} bind:value={sizes[stratum]} />
          </label>
        {/each}
        {#if existingReview}
          <a class="button primary" href={router.href({ review: existingReview.id })}>Continue this review</a>
        {:else}
          <button class="primary" disabled={totals.flagged + totals.unflagged === 0}>
            Label {formatTrajectoryCount(
              Math.min(sizes.flagged, totals.flagged) + Math.min(sizes.unflagged, totals.unflagged),
            )}
          </button>
        {/if}
      </div>
      <p class="muted prose">
        {#if metric}Flagged runs show the judge's false positives. Unflagged runs show its false negatives, and it takes
          many of them to rule misses out.{/if} You can enlarge the sample later.
        {unreadable > 0 ? `Without a transcript, and so outside the review: ${formatTrajectoryCount(unreadable)}.` : ""}
        {view.pick ? "A manual selection is not random, so the sample is drawn from the whole filter." : ""}
      </p>
    {/if}
    {#if error}<ErrorNotice {error} />{/if}
  {/if}
</form>

<style>
  .question {
    flex: 1 1 320px;
  }
</style>
