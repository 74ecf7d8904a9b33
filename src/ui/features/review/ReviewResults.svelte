<script lang="ts">
  import { type LabelledTrajectory, computeReviewResults } from "../../../analysis/review/results";
  import { MAX_STRATUM_SIZE, type Review } from "../../../analysis/review/review";
  import { type ReviewSample, createScopeSlice } from "../../../analysis/review/sample";
  import { formatDecimal, formatInterval, formatRange, formatPercent } from "../../../query/format-estimates";
  import { buildUnsearchedQuery } from "../../../query/qualifications";
  import type { EstimateWithInterval } from "../../../stats/judge-quality";
  import { describeQualifications } from "../../../study/qualification-text";
  import { formatCount, formatPlural, formatTrajectoryCount, escapeInvisibleCharacters } from "../../../util/format";
  import ContingencyTable from "../../components/analysis/ContingencyTable.svelte";
  import StatCards from "../../components/analysis/StatCards.svelte";
  import MethodDetails from "../../components/analysis/MethodDetails.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import ExcludedLabels from "./ExcludedLabels.svelte";
  import LabelTable from "./LabelTable.svelte";
  import LabelCounts from "./LabelCounts.svelte";
  import type { ReviewStore } from "./review-store.svelte";
  import { formatPopulation, formatScopeTitle } from "./scope-format";

  const SAMPLE_SIZE_INCREMENT = 20;

  let { reviews, review, sample }: { reviews: ReviewStore; review: Review; sample: ReviewSample } = $props();
  const { router } = useServices();
  const { manifest } = useSession();
  const { people, self } = $derived(reviews.getPeople(review));
  const results = $derived(computeReviewResults(sample, people));
  const { flagged, unflagged, labelled, undecidedCount, undecidedBounds, outOfSampleCount, reviewers } =
    $derived(results);
  const hasJudge = $derived(review.scope.question === undefined);
  const total = $derived(flagged.total + unflagged.total);
  const tableTitle = $derived(hasJudge ? "Labels against verdicts" : "Label counts");
  const unsearched = useQuery(() => buildUnsearchedQuery(createScopeSlice(manifest, review.scope)));
  const remainingCount = $derived(sample.members.filter(({ id }) => !self.labels.has(id)).length);

  function formatFigure(
    name: string,
    value: EstimateWithInterval | null,
    description: string,
    format = formatPercent,
  ): { name: string; value: string; detail: string } {
    const intervalText = value && (value.lo === value.hi ? "Exact" : `95% CI: ${formatRange(value, format)}`);
    return {
      name,
      value: value ? format(value.estimate) : "—",
      detail: `${intervalText ?? "Not defined on these labels"}. ${description}`,
    };
  }

  function groupLabelsByTruth(verdict: boolean): LabelledTrajectory[][] {
    return [true, false, null].map((truth) =>
      labelled.filter((labelledRow) => labelledRow.flagged === verdict && labelledRow.truth === truth),
    );
  }

  // Extends both strata, so that the reviewer cannot infer the verdict of an added trajectory.
  function extendSample(): void {
    const { seed, flagged, unflagged } = review.draws[0];
    const increment = SAMPLE_SIZE_INCREMENT / (hasJudge ? 2 : 1);
    const getExtendedSize = (size: number): number => Math.min(MAX_STRATUM_SIZE, size + increment);
    reviews.add(review, {
      draws: [{ seed, flagged: getExtendedSize(flagged), unflagged: getExtendedSize(unflagged) }],
    });
    router.set({ step: undefined });
  }
</script>

<div class="page">
  <div class="row">
    <h1>{hasJudge ? "The judge on " : ""}{formatScopeTitle(manifest, review.scope)}</h1>
    {#if remainingCount > 0}
      <a class="button primary" href={router.href({ step: undefined })}>
        Label the remaining {formatCount(remainingCount)}
      </a>
    {:else if sample.members.length < total}
      <button onclick={extendSample}>Enlarge the sample</button>
    {/if}
    <button onclick={() => reviews.export(review)}>Export labels</button>
    <a class="button" href={router.href({ review: undefined, step: undefined })}>All reviews</a>
  </div>
  <p class="muted prose">
    {#if !hasJudge}
      {formatPopulation(review.scope)}: {formatTrajectoryCount(total)}. The rate rests on a random {formatCount(
        unflagged.labelled,
      )} that were labelled yes or no.
    {:else}
      {formatPopulation(review.scope)}: {formatTrajectoryCount(total)}, of which the judge flagged {formatCount(
        flagged.total,
      )} ({formatPercent(flagged.total / total)}). The figures rest on
      {formatCount(flagged.labelled)} flagged and {formatCount(unflagged.labelled)} unflagged that were labelled, and take
      the labels as right.
    {/if}
    {sample.unreadable > 0 ? `They do not cover ${formatTrajectoryCount(sample.unreadable)} without a transcript.` : ""}
  </p>
  {#if unsearched.value?.length}<Notice level="warn">
      {escapeInvisibleCharacters(describeQualifications(unsearched.value))}
    </Notice>{/if}
  <LabelCounts {reviews} {review} />
  <StatCards
    stats={!hasJudge
      ? [
          formatFigure(
            "Rate",
            results.correctedRate,
            `${formatCount(unflagged.positive)} of ${formatCount(unflagged.labelled)} labelled yes.`,
          ),
        ]
      : [
          formatFigure("Corrected rate", results.correctedRate, "The rate if you labelled every run."),
          formatFigure("Precision", results.precision, "Of its flags, the share that are right."),
          formatFigure("Recall", results.recall, "Of the real cases, the share that it flags."),
          formatFigure("Kappa", results.kappa, "Agreement with you beyond chance.", formatDecimal),
        ]}
  />
  {#if undecidedCount > 0}
    <Notice level="warn">
      Excluded as unsure or disputed: {formatTrajectoryCount(undecidedCount)}.
      {undecidedBounds
        ? `Depending on how they fall, the ${hasJudge ? "corrected " : ""}rate is ${formatInterval(undecidedBounds, true)}.`
        : ""}
    </Notice>
  {/if}
  {#if outOfSampleCount > 0}<ExcludedLabels {reviews} {review} excludedCount={outOfSampleCount} />{/if}
  <MethodDetails>
    <p>
      {hasJudge
        ? "The sample is random within the flagged and the unflagged runs, and each of the two is weighted by its size."
        : "The sample is a simple random one."}
      Limits are exact (hypergeometric), so a group that is labelled in full has no uncertainty. They describe these trajectories,
      not new scenarios.
    </p>
    <p>
      With several reviewers, the majority stands and a tie is excluded. A label that you change after reading this page
      is no longer blind.
    </p>
  </MethodDetails>
  <section class="panel stack" aria-label={tableTitle}>
    <h2>{tableTitle}</h2>
    <ContingencyTable
      caption={hasJudge ? "The judge's verdicts against the labels" : tableTitle}
      columns={["Labelled yes", "Labelled no", "Undecided"]}
      rows={!hasJudge
        ? [{ label: "Sample", cells: groupLabelsByTruth(false) }]
        : [
            { label: "Judge flagged", cells: groupLabelsByTruth(true) },
            { label: "Judge did not", cells: groupLabelsByTruth(false) },
          ]}
    />
    {#each reviewers as { names, sharedCount, agreedCount, kappa }, i (i)}
      <p>
        {escapeInvisibleCharacters(names.join(" and "))} agree on {formatCount(agreedCount)} of {formatPlural(
          sharedCount,
          "label",
        )}{kappa === null
          ? ""
          : `; kappa ${formatDecimal(kappa.estimate)} (95% CI ${formatRange(kappa, formatDecimal)}) in this sample`}.
      </p>
    {/each}
  </section>
  <LabelTable {people} {sample} {labelled} {hasJudge} />
</div>

<style>
  h1 {
    flex: 1 1 280px;
  }
</style>
