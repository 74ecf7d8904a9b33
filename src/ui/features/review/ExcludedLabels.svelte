<script lang="ts">
  import { recoverSetReview } from "../../../analysis/review/recover-set";
  import type { Review } from "../../../analysis/review/review";
  import { formatTrajectoryCount } from "../../../util/format";
  import FilterField from "../../components/analysis/FilterField.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import type { ReviewStore } from "./review-store.svelte";

  let { reviews, review, excludedCount }: { reviews: ReviewStore; review: Review; excludedCount: number } = $props();
  const { router } = useServices();
  const { manifest, queryManager } = useSession();
  let filter = $state("");
  let error = $state.raw<unknown>();

  async function applyFilter(text: string): Promise<void> {
    [filter, error] = [text, undefined];
    if (!filter) return;
    try {
      const { id } = await reviews.merge(await recoverSetReview(queryManager, manifest, review, filter));
      router.set({ review: id });
    } catch (cause) {
      error = cause;
    }
  }
</script>

<Notice level="warn">
  <div class="stack">
    <p>
      Labels on {formatTrajectoryCount(excludedCount)} were drawn from other runs than this study now has, and are outside
      its random sample. They are kept and exported, but do not count. The figures may be biased until the rest of the sample
      is labelled.
    </p>
    {#if !review.scope.subset}
      <details>
        <summary>Were they given in a saved set, with an earlier Gramscope?</summary>
        <FilterField
          label="The set's filter"
          {manifest}
          value={filter}
          placeholder="sabotage>=5"
          onchange={applyFilter}
        />
      </details>
    {/if}
  </div>
</Notice>
{#if error}<ErrorNotice {error} />{/if}
