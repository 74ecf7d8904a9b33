<!-- For a study without numeric scores: what it contains, and how to get a rate from it. -->
<script lang="ts">
  import { max } from "d3-array";
  import { getGroupTerms } from "../../../query/groups";
  import type { SliceQuery } from "../../../query/qualifications";
  import type { GroupRunCount } from "../../../query/run-counts";
  import { formatCount, formatTrajectoryCount } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import { formatGroupLabel, getGroupColumns, getRowLabels } from "../../components/charts/estimate-rows";
  import RowChart from "../../components/charts/RowChart.svelte";
  import GroupByControls from "../../components/controls/GroupByControls.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildListLink } from "../../services/session/list-links";
  import NextSteps from "./NextSteps.svelte";

  let { view, query }: { view: ViewState; query: SliceQuery<GroupRunCount[]> } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const groups = $derived(queryState.value ?? []);
  const maxRunCount = $derived(max(groups, ({ runCount }) => runCount) ?? 1);
  const grouping = $derived([view.by, view.split].filter(Boolean).join(" and "));
  const rows = $derived(
    groups.map((group) => ({
      ...getRowLabels(group),
      runCount: group.runCount,
      figures: [group.runCount, group.failedCount, group.medianMessageCount].map((count) =>
        count === null ? "—" : formatCount(count),
      ),
      tip: [
        formatGroupLabel(group),
        `${formatTrajectoryCount(group.runCount)}, ${formatCount(group.failedCount)} failed`,
      ],
      link: () => buildListLink(router, view, getGroupTerms(group)),
    })),
  );

  function buildTable(): Record<string, unknown>[] {
    return groups.map((group) => ({
      ...getGroupColumns(group),
      runs: group.runCount,
      failed: group.failedCount,
      median_messages: group.medianMessageCount,
    }));
  }
</script>

<div class="controls"><GroupByControls {view} usesScores={false} /></div>
<ChartFigure
  title="Runs{grouping && `, by ${grouping}`}"
  query={queryState}
  table={buildTable}
  caption="Runs of every status count. {view.pick ? 'A manual selection. ' : ''}{view.q && `Filter: ${view.q}.`}"
>
  {#snippet children(width)}
    <RowChart label="Runs" {rows} {width} columns={["Runs", "Failed", "Median messages"]}>
      {#snippet axes({ left, top, bottom })}<line class="rule" x1={left} x2={left} y1={top} y2={bottom} />{/snippet}
      {#snippet marks({ runCount }, y, { left, right })}
        <rect
          x={left}
          y={y - 5}
          width={((right - left) * runCount) / maxRunCount}
          height="10"
          rx="2"
          fill="var(--series-0)"
        />
      {/snippet}
    </RowChart>
  {/snippet}
</ChartFigure>
<NextSteps />
