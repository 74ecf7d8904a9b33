<script lang="ts">
  import type { ViewState } from "../../../view-state/view-state";
  import { getErrorMessage } from "../../../util/errors";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import { ReviewStorage } from "../../services/storage/review-storage";
  import ReviewPage from "./ReviewPage.svelte";
  import ReviewList from "./ReviewList.svelte";
  import { ReviewStore } from "./review-store.svelte";
  import NewReviewForm from "./NewReviewForm.svelte";

  let { view }: { view: ViewState } = $props();
  const { router, getStore } = useServices();
  const reviewStorage = getStore(ReviewStorage);
  const session = useSession();
  const storeResource = useAsyncResource((signal) => ReviewStore.open(reviewStorage, session, signal));
  const reviews = $derived(storeResource.value);
  const review = $derived(reviews?.all.find(({ id }) => id === router.params.review));
</script>

{#if reviews?.writeError}
  <div class="page">
    <ErrorNotice
      error="Your latest labels or notes are not stored: {getErrorMessage(
        reviews.writeError,
      )}. Export labels includes them"
      retry={() => reviews.retryWrites()}
    />
  </div>
{/if}
{#if reviews && review}
  {#key review.id}<ReviewPage {reviews} {review} />{/key}
{:else}
  <div class="page">
    <h1>Blind review</h1>
    <p class="muted prose">
      {#if session.manifest.metrics.length > 0}
        Is the judge right? Label a random sample yourself, with scores, quotes and model names hidden. Your labels give
        the judge's precision and recall, and a corrected rate.
      {:else}
        Ask a yes-or-no question and answer it for a random sample, with model names hidden. Your labels give its rate
        in the study, with a 95% CI.
      {/if}
    </p>
    {#if storeResource.error}
      <ErrorNotice error={storeResource.error} retry={storeResource.retry} />
    {:else if reviews}
      {#if router.params.review}<Notice level="warn">
          The link names a review that is not in this browser. Ask its sender to export the labels, and import them
          here.
        </Notice>{/if}
      {#each reviews.readErrors as error, index (index)}<ErrorNotice {error} />{/each}
      <NewReviewForm {view} {reviews} />
      <ReviewList {reviews} />
    {:else}
      <p class="placeholder" role="status">Looking for your labels…</p>
    {/if}
  </div>
{/if}
