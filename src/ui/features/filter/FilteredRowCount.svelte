<script lang="ts">
  import { sum } from "d3-array";
  import { buildStatusCountQuery } from "../../../query/facets";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatStudySize } from "../../../study/counted-events";
  import { findSubset } from "../../../study/qualifications";
  import { formatCount } from "../../../util/format";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useLinkedRows } from "../../services/session/filtered-rows.svelte";

  let { view }: { view: ViewState } = $props();
  const statusCounts = useQuery(() => buildStatusCountQuery(view.slice));
  const subset = $derived(findSubset(view.slice.manifest));
  const linkedRows = useLinkedRows();
  const rowCount = $derived(
    statusCounts.value
      ? sum(statusCounts.value.values())
      : linkedRows.loading
        ? undefined
        : linkedRows.value?.rows.length,
  );
</script>

<div class="check numeric">
  <output aria-busy={statusCounts.loading}>
    <span class="stale">
      <b>{rowCount === undefined ? "…" : formatCount(rowCount)}</b> of {formatStudySize(view.slice.manifest)}
    </span>
  </output>
  {#if subset}<span class="tag warn">subset of {formatCount(subset.parent.trajectories)}</span>{/if}
</div>
