<script lang="ts">
  import type { Review } from "../../../analysis/review/review";
  import { buildSampleQuery } from "../../../analysis/review/sample";
  import { runQuery } from "../../../query/database";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import LabellingPage from "./LabellingPage.svelte";
  import ReviewResults from "./ReviewResults.svelte";
  import type { ReviewStore } from "./review-store.svelte";

  let { reviews, review }: { reviews: ReviewStore; review: Review } = $props();
  const { router } = useServices();
  const { manifest } = useSession();
  const sample = useDatabaseTask(
    () => review.draws,
    (database) => runQuery(database, buildSampleQuery(manifest, review.scope, review.draws)),
  );
</script>

{#if sample.error || sample.value?.members.length === 0}
  <div class="page">
    <ErrorNotice error={sample.error ?? "No trajectory of this study fits the review any more"} />
    <p>Your labels are safe. <a href={router.href({ review: undefined, step: undefined })}>All reviews</a></p>
  </div>
{:else if !sample.value || sample.loading}
  <QueryLoadingIndicator />
{:else if router.params.step === "results"}
  <ReviewResults {reviews} {review} sample={sample.value} />
{:else}
  <LabellingPage {reviews} {review} sample={sample.value} />
{/if}
