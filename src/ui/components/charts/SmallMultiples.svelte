<script lang="ts" generics="Item extends { stratum: GroupKey[] }">
  import type { Snippet } from "svelte";
  import { formatKeysLabel } from "../../../query/format-estimates";
  import { type GroupKey, getGroupId } from "../../../query/groups";
  import ShowMoreButton from "./ShowMoreButton.svelte";
  import { wrapLabel } from "./text-metrics";

  const GAP = 24;

  /** Each chart is between `minWidth` and `maxWidth` pixels wide. */
  let {
    items,
    width,
    minWidth,
    maxWidth,
    children,
  }: { items: Item[]; width: number; minWidth: number; maxWidth: number; children: Snippet<[Item, number]> } = $props();
  let limit = $state(8);
  const maxColumnCount = $derived(Math.max(1, Math.floor((width + GAP) / (minWidth + GAP))));
  // Balances the rows: four charts form a 2 × 2 grid, not 3 + 1.
  const columnCount = $derived(Math.ceil(items.length / Math.ceil(items.length / maxColumnCount)));
  const itemWidth = $derived(Math.min(maxWidth, Math.floor((width + GAP) / columnCount) - GAP));
</script>

<div class="multiples">
  {#each items.slice(0, limit) as item (getGroupId(item.stratum))}
    <div style:width="{itemWidth}px">
      {#if item.stratum.length > 0}<h3>
          {wrapLabel(formatKeysLabel(item.stratum), itemWidth, "heading").join("\n")}
        </h3>{/if}
      {@render children(item, itemWidth)}
    </div>
  {/each}
</div>
<ShowMoreButton bind:limit total={items.length} itemLabel="groups" />

<style>
  h3 {
    margin-bottom: 6px;
    white-space: pre-line;
  }
</style>
