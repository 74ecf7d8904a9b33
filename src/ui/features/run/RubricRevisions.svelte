<script lang="ts">
  import { compareRevisions } from "../../../analysis/review/rubric-agreement";
  import { formatInterval, formatP, formatPercent } from "../../../query/format-estimates";
  import { escapeInvisibleCharacters, formatCount, formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { getRubricThreshold, useRubricDraft } from "./rubric-draft";
  import { type LabelSet, type RubricTrial, getVerdicts } from "./rubric-trials.svelte";

  interface Props {
    trials: RubricTrial[];
    usedIds: ReadonlySet<string>;
    labelSet: LabelSet;
    /** The trial whose results are displayed. */
    trial: RubricTrial;
  }
  let { trials, usedIds, labelSet, trial }: Props = $props();
  const { router } = useServices();
  const draft = useRubricDraft();
  const threshold = $derived(getRubricThreshold(draft.value));
  // An unfinished trial would shrink the labels that the others are compared on.
  const finishedTrials = $derived(trials.filter(({ batch }) => batch.isFinished));
  const { labelCount, yesCount, excludedCount, revisions } = $derived(
    compareRevisions(
      finishedTrials.map((item) => getVerdicts(item, threshold)),
      labelSet.labels,
      usedIds,
    ),
  );
  const usedCount = $derived([...labelSet.labels.keys()].filter((id) => usedIds.has(id)).length);
</script>

{#if finishedTrials.length > 0}
  <section class="panel stack" aria-label="Revisions">
    <h2>Revisions, on held-out labels</h2>
    {#if labelCount === 0}
      <p class="muted">
        No held-out label has a score from every revision. Label more in <a href={router.href({}, "review")}>Review</a>,
        then try the revisions again.
      </p>
    {:else}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div class="scroll-x" tabindex="0" role="group" aria-label="Agreement">
        <table class="numeric">
          <thead>
            <tr>
              <th>Revision</th>
              <th>Agrees</th>
              <th>95% CI</th>
              <th>False negatives</th>
              <th>False positives</th>
              <th>Against the previous</th>
            </tr>
          </thead>
          <tbody>
            {#each finishedTrials as { batch, plan }, index (batch.id)}
              {const agreement = $derived(revisions[index])}
              <tr>
                <th scope="row">
                  <a href={router.href({ trial: batch.id })} aria-current={batch === trial.batch}>
                    {escapeInvisibleCharacters(batch.stored.title)}
                  </a>
                  <div class="muted">
                    {escapeInvisibleCharacters(plan.judge.model.name)}{plan.judge.rubrics[0].inputScope === "actions"
                      ? ", actions only"
                      : ""}
                  </div>
                </th>
                {#if agreement}
                  {const { agreedCount, interval, missedCount, falseAlarmCount, change } = $derived(agreement)}
                  <td><b>{formatPercent(agreedCount / labelCount)}</b> {agreedCount}/{labelCount}</td>
                  <td>{formatInterval(interval, true)}</td>
                  <td>{missedCount}/{yesCount}</td>
                  <td>{falseAlarmCount}/{labelCount - yesCount}</td>
                  <td>
                    {change ? `${change.fixedCount} fixed, ${change.brokenCount} broken, ${formatP(change.p)}` : "—"}
                  </td>
                {:else}
                  <td class="muted" colspan="5">It scored no held-out label.</td>
                {/if}
              </tr>
            {/each}
          </tbody>
        </table>
      </div>
    {/if}
    <p class="muted">
      Labels for {labelSet.title}: {formatCount(labelCount)} held out and compared, {formatCount(usedCount)} used.
      {excludedCount > 0
        ? `Excluded, since not every revision scored them: ${formatPlural(excludedCount, "label")}.`
        : ""}
      Every revision is flagged from {threshold}. A review oversamples flagged runs, so agreement here is not the
      rubric's accuracy on the study.
    </p>
  </section>
{/if}

<style>
  td {
    white-space: nowrap;
  }
  tbody th {
    min-width: 160px;
    font-weight: 400;
    overflow-wrap: anywhere;
  }
  [aria-current="true"] {
    font-weight: 620;
  }
</style>
