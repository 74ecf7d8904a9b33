<script lang="ts">
  import { sum } from "d3-array";
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import { buildEstimateQuery } from "../../../query/estimates";
  import { createSlice } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { predictAtLeastOne } from "../../../stats/sample-size";
  import { formatCount } from "../../../util/format";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import DetectionProbability from "./DetectionProbability.svelte";

  let { view, runCount, q }: { view: ViewState; runCount: number; q: string } = $props();
  const { router } = useServices();
  const { manifest } = useSession();
  const measure = $derived(
    [view.focus, ...view.measures].find((measure) => measure?.threshold != null && measure.metric.direction === "bad"),
  );
  const cells = useQuery(
    () => measure && buildEstimateQuery(createSlice(manifest, { q, stratifyBy: [] }), [measure], []),
  );
  const [k, n] = $derived([sum(cells.value ?? [], (cell) => cell.k), sum(cells.value ?? [], (cell) => cell.n)]);
</script>

{#if measure && n > 0}
  <DetectionProbability
    {runCount}
    behaviorLabel={formatMeasureLabel(measure).toLowerCase()}
    getProbability={(plannedCount) => predictAtLeastOne(k, n, plannedCount)}
  >
    From <a href={router.href({ q, pick: undefined }, "trajectories")}>this study's runs of the same kind</a>, where it
    occurred in
    {formatCount(k)} of {formatCount(n)}. Scenarios picked for being flagged tend to come out lower.
  </DetectionProbability>
{:else if measure && cells.loading}
  <p class="muted">Working out the chance of seeing it at all…</p>
{/if}
