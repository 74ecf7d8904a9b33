<script lang="ts">
  import { formatDecimal, getFlagLabel } from "../../../query/format-estimates";
  import type { Measure } from "../../../query/slice";
  import { getMetricColour } from "../charts/colours";

  let { measure, score }: { measure: Measure; score: number | null } = $props();
  const { metric, threshold } = $derived(measure);
  const meetsThreshold = $derived(score !== null && threshold !== null && score >= threshold);
  const colour = $derived(
    metric.role
      ? getMetricColour(metric)
      : { bad: "var(--both)", good: "var(--good)", unknown: "var(--series-0)" }[metric.direction],
  );
</script>

<span
  class={["numeric", { flagged: meetsThreshold }]}
  style:--colour={colour}
  title={score === null ? "No score" : meetsThreshold ? `${score}: ${getFlagLabel(metric)}` : String(score)}
>
  {score === null ? "—" : Number.isInteger(score) ? score : formatDecimal(score)}
</span>

<style>
  span {
    display: inline-block;
    min-width: 26px;
    padding: 1px 4px;
    border-radius: 4px;
    color: var(--muted);
    text-align: center;
  }
  .flagged {
    background: color-mix(in srgb, var(--colour) 22%, transparent);
    color: var(--ink);
    font-weight: 680;
    box-shadow: inset 0 0 0 1px var(--colour);
  }
</style>
