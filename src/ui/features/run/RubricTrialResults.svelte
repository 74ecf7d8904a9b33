<!-- One trial's results on the transcripts that are not held out. -->
<script lang="ts">
  import { sort } from "d3-array";
  import { TRIAL_SIZE } from "../../../audit/rubric-trial";
  import {
    escapeInvisibleCharacters,
    formatCount,
    formatPlural,
    formatTrajectoryCount,
    truncateText,
  } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import BatchPanel from "../batch/BatchPanel.svelte";
  import { getRunViewLink } from "./links";
  import { getRubricThreshold, useRubricDraft } from "./rubric-draft";
  import { type LabelSet, type RubricTrial, type RubricTrials, getVerdicts } from "./rubric-trials.svelte";

  const MAX_QUOTE_LENGTH = 240;

  interface Props {
    trial: RubricTrial;
    trials: RubricTrials;
    labelSet: LabelSet | undefined;
    /** The size of the current set. Undefined while it loads. */
    setSize: number | undefined;
  }
  let { trial, trials, labelSet, setSize }: Props = $props();
  const { router } = useServices();
  const draft = useRubricDraft();
  const { batch, plan, judgments } = $derived(trial);
  const [rubric] = $derived(plan.judge.rubrics);
  const threshold = $derived(getRubricThreshold(draft.value));
  const verdicts = $derived(getVerdicts(trial, threshold));
  const results = $derived(
    sort(
      [...judgments]
        .filter(([id]) => trials.usedIds.has(id))
        .map(([id, judgment]) => {
          const label = labelSet?.labels.get(id);
          const isCompared = label !== undefined && verdicts.has(id);
          return { id, judgment, label, isCompared, disagrees: isCompared && label !== verdicts.get(id) };
        }),
      ({ disagrees }) => !disagrees,
      ({ judgment }) => -(judgment.value as number),
    ),
  );
  const comparedCount = $derived(results.filter(({ isCompared }) => isCompared).length);
  const scoredCount = $derived(results.filter(({ id }) => verdicts.has(id)).length);
  /** In the plan's order. Showing only the disagreements would leave held-out labels that flatter this revision. */
  const nextIds = $derived(
    plan.heldOutIds.filter((id) => !trials.usedIds.has(id) && judgments.has(id)).slice(0, TRIAL_SIZE),
  );
  const isCurrentText = $derived(draft.value?.text.trim() === rubric.text);
  const judgeLink = $derived(
    getRunViewLink(router, { judge: "1", rubric: "1", ...(rubric.inputScope === "actions" && { actions_only: "1" }) }),
  );
</script>

{#if !batch.isFinished || batch.progress.failed}<BatchPanel {batch} showTranscripts={false} />{/if}
{#if results.length > 0}
  <section class="panel stack" aria-label="Trial results">
    <div class="row heading">
      <h2>{escapeInvisibleCharacters(batch.stored.title)}</h2>
      {#if isCurrentText && setSize !== undefined}
        <a class="button primary" href={judgeLink}>Use it on all {formatTrajectoryCount(setSize)}</a>
      {/if}
    </div>
    <p>
      <b>
        {#if labelSet && comparedCount > 0}
          It disagrees with {formatCount(results.filter(({ disagrees }) => disagrees).length)} of
          {formatPlural(comparedCount, "label")} for {labelSet.title}.
        {:else}
          It flags {formatCount(results.filter(({ id }) => verdicts.get(id)).length)} of {formatPlural(
            scoredCount,
            "transcript",
          )}.
        {/if}
      </b>
      <span class="muted">
        {scoredCount < results.length ? `${formatCount(results.length - scoredCount)} with no score are excluded.` : ""}
        A score of {threshold} or more is a flag. Model-labelled by {escapeInvisibleCharacters(plan.judge.model.name)}.
        {comparedCount > 0 ? "These labels now count as used." : ""}
      </span>
    </p>
    <details>
      <summary class="muted">This revision's text</summary>
      <p><VerbatimText text={rubric.text} /></p>
      {#if !isCurrentText}
        <button
          onclick={() =>
            (draft.value = { ...draft.value, name: draft.value?.name || rubric.metric, text: rubric.text })}
        >
          Replace the draft with this text
        </button>
      {/if}
    </details>
    <ul>
      {#each results as { id, judgment, label, disagrees } (id)}
        <li>
          <div class="row">
            <b class="numeric">{judgment.value === null ? "No score" : `Score ${judgment.value}`}</b>
            {#if label !== undefined}
              <span class={["tag", { danger: disagrees }]}>
                {disagrees ? "disagrees: " : ""}labelled {label ? "yes" : "no"}
              </span>
            {/if}
          </div>
          <div>
            <p>
              <VerbatimText text={judgment.explanation} />
              <a href={router.href({}, "trajectory", id)}>Open the transcript</a>
            </p>
            {#each judgment.quotes as quote (quote.label)}
              <p class="muted quote">
                [{quote.label}] <q><VerbatimText text={truncateText(quote.text, MAX_QUOTE_LENGTH)} /></q>
                {#if quote.note}
                  <span class="tag danger">not found in the transcript</span>
                {:else}
                  <a href={router.href({ m: String(quote.message) }, "trajectory", id)}>Message {quote.message}</a>
                {/if}
              </p>
            {/each}
          </div>
        </li>
      {/each}
    </ul>
    {#if nextIds.length > 0}
      <p>
        <button onclick={() => trials.markUsed(nextIds)}>Show {formatCount(nextIds.length)} more</button>
        <span class="muted">Their labels will no longer be held out.</span>
      </p>
    {/if}
  </section>
{/if}

<style>
  section {
    overflow-wrap: anywhere;
  }
  .heading {
    justify-content: space-between;
  }
  details p {
    margin: 6px 0;
  }
  ul {
    padding: 0;
    list-style: none;
  }
  li {
    display: grid;
    grid-template-columns: 220px minmax(0, 1fr);
    gap: 2px 12px;
    align-items: baseline;
    padding: 6px 0;
    border-top: 1px solid var(--line);
  }
  .quote {
    margin-top: 2px;
    font-size: 12px;
  }
  li a {
    white-space: nowrap;
  }
  @media (max-width: 720px) {
    li {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
