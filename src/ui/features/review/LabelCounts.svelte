<script lang="ts">
  import type { Review } from "../../../analysis/review/review";
  import { formatCount } from "../../../util/format";
  import type { ReviewStore } from "./review-store.svelte";
  import ReviewerList from "./ReviewerList.svelte";

  let { reviews, review }: { reviews: ReviewStore; review: Review } = $props();
</script>

<ReviewerList
  title="Labels"
  {...reviews.getPeople(review)}
  links={review.links}
  formatContribution={({ labels, notes }) => (labels.size + notes.length > 0 ? formatCount(labels.size) : undefined)}
  onlinks={(links) => reviews.add(review, { links })}
/>
