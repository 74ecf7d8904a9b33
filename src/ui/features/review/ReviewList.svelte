<script lang="ts">
  import { sum } from "d3-array";
  import type { Review } from "../../../analysis/review/review";
  import { formatPlural } from "../../../util/format";
  import Dialog from "../../components/controls/Dialog.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import LabelCounts from "./LabelCounts.svelte";
  import ReviewerControls from "./ReviewerControls.svelte";
  import type { ReviewStore } from "./review-store.svelte";
  import { formatPopulation, formatScopeTitle } from "./scope-format";

  let { reviews }: { reviews: ReviewStore } = $props();
  const { router } = useServices();
  const { manifest } = useSession();
  let deletionError = $state.raw<unknown>();
  let deletionId = $state<string>();
  const deletionTarget = $derived(reviews.all.find(({ id }) => id === deletionId));

  function formatLabelCount(review: Review): string {
    return formatPlural(
      sum(reviews.getPeople(review).people, ({ labels }) => labels.size),
      "label",
    );
  }

  async function importFile(file: File): Promise<string> {
    const { review, excludedLabelCount } = await reviews.import(file);
    const exclusion = ` Import it in the full study for its ${formatPlural(excludedLabelCount, "label")} outside this saved set.`;
    return `Merged ${file.name}. The review now has ${formatLabelCount(review)}.${excludedLabelCount > 0 ? exclusion : ""}`;
  }

  function deleteReview(): void {
    deletionError = undefined;
    reviews.remove(deletionTarget!).catch((error) => (deletionError = error));
    deletionId = undefined;
  }
</script>

<section class="panel stack" aria-label="Reviews of this study">
  <h2>Reviews of this study</h2>
  {#each reviews.all as review (review.id)}
    <div class="row review">
      <div class="summary">
        <b>{formatScopeTitle(manifest, review.scope)}</b>
        <p class="muted">{formatPopulation(review.scope)}.</p>
        <LabelCounts {reviews} {review} />
      </div>
      <a class="button" href={router.href({ review: review.id })}>Continue</a>
      <a class="button" href={router.href({ review: review.id, step: "results" })}>Results</a>
      <button onclick={() => reviews.export(review)}>Export labels</button>
      {#if reviews.isStored(review)}<button class="quiet" onclick={() => (deletionId = review.id)}>Delete</button>{/if}
    </div>
  {/each}
  <p class="muted prose">
    Labels are saved in this browser as you give them. To work with a colleague, send them an export: they label the
    same sample without seeing your answers, and send theirs back.
  </p>
  <ReviewerControls
    nameLabel="You are labelling as"
    name={reviews.reviewer.name}
    onrename={(name) => reviews.rename(name)}
    importLabel="Import labels"
    fileKind="labels"
    onimport={importFile}
  />
  {#if deletionError}<ErrorNotice error={deletionError} />{/if}
</section>

{#if deletionTarget}
  <Dialog title="Delete this review?" onclose={() => (deletionId = undefined)}>
    <p>Its {formatLabelCount(deletionTarget)} and its notes will be gone, unless you have exported them.</p>
    <div class="row">
      <button onclick={() => (deletionId = undefined)}>Keep it</button><button class="primary" onclick={deleteReview}>
        Delete the review
      </button>
    </div>
  </Dialog>
{/if}

<style>
  .review {
    align-items: start;
    padding-bottom: 10px;
    border-bottom: 1px solid var(--line);
  }
  .summary {
    flex: 1 1 280px;
    overflow-wrap: anywhere;
  }
</style>
