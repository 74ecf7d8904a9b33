<script lang="ts">
  import { formatCount } from "../../../util/format";

  let {
    limit = $bindable(),
    total,
    itemLabel = "rows",
  }: { limit: number; total: number; itemLabel?: string } = $props();
</script>

{#if total > limit}
  <p class="muted">
    {formatCount(limit)} of {formatCount(total)}
    {itemLabel} are shown.
    <button class="link" onclick={() => (limit += Math.min(limit * 4, 200))}>Show more</button>
  </p>
{/if}
