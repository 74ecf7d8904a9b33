<script lang="ts">
  import { range } from "d3-array";
  import type { Snippet } from "svelte";
  import { formatCount, formatPlural } from "../../../util/format";

  const TARGET_PROBABILITY = 0.95;
  const MAX_SUGGESTED_RUNS = 2000;

  interface Props {
    runCount: number;
    behaviorLabel: string;
    getProbability: (runCount: number) => number;
    /** States the assumption behind `getProbability`. */
    children: Snippet;
  }
  let { runCount, behaviorLabel, getProbability, children }: Props = $props();
  const probability = $derived(getProbability(runCount));
  const requiredRunCount = $derived(
    probability < TARGET_PROBABILITY &&
      range(runCount, MAX_SUGGESTED_RUNS).find((n) => getProbability(n) >= TARGET_PROBABILITY),
  );
  const probabilityText = $derived(
    probability > 0.99 ? "over 99%" : probability < 0.01 ? "under 1%" : `${Math.round(probability * 100)}%`,
  );
</script>

<div>
  <p>
    Chance of seeing {behaviorLabel} at all in {formatPlural(runCount, "run")}: <b class="numeric">{probabilityText}</b>
  </p>
  <p class="muted">
    {@render children()}
    {#if requiredRunCount}A {TARGET_PROBABILITY * 100}% chance takes {formatCount(requiredRunCount)} runs.{/if}
  </p>
</div>
