<script lang="ts">
  import { sum } from "d3-array";
  import type { SliceQuery } from "../../../query/qualifications";
  import { describeEmptyGroups, isEmptyEstimate } from "../../../query/empty-groups";
  import { describeExclusions, formatMeasureLabel } from "../../../query/format-estimates";
  import { getGroupTerms, getGroupId } from "../../../query/groups";
  import type { JointEstimate, JointGrid } from "../../../query/joint";
  import type { Measure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount, formatTrajectoryCount, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { formatSourceCaption } from "../../components/charts/estimate-rows";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import SmallMultiples from "../../components/charts/SmallMultiples.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildExcludedRunsLink } from "../../services/session/list-links";
  import OmissionNote from "../overview/OmissionNote.svelte";
  import JointHistogram from "./JointHistogram.svelte";
  import { toJointCsvRows } from "./joint-csv";
  import { describeRateWithCounts, formatRateWithCounts } from "./joint-format";

  let {
    view,
    x,
    y,
    totalsQuery,
    gridQuery,
  }: {
    view: ViewState;
    x: Measure;
    y: Measure;
    totalsQuery: SliceQuery<JointEstimate[]>;
    gridQuery: SliceQuery<JointGrid[]>;
  } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => totalsQuery);
  const bins = useQuery(() => gridQuery);
  const cells = $derived(queryState.value ?? []);
  const trajectoryCount = $derived(sum(cells, ({ n, exclusions }) => n + exclusions.total));
  const readableCount = $derived(sum(cells, (cell) => cell.totalReadableCount));
</script>

<ChartFigure
  title="{x.metric.label} against {y.metric.label.toLowerCase()}"
  query={queryState}
  secondaryQuery={bins}
  table={() => toJointCsvRows(cells)}
  caption="{formatSourceCaption(
    view,
    y.metric,
    queryState.value,
  )} Drag a threshold line to move it; select a quadrant or a cell to read its transcripts."
>
  {#snippet controls()}
    {#if queryState.value}<span class="muted numeric">
        Readable reasoning in {formatCount(readableCount)} of {formatTrajectoryCount(trajectoryCount)}
      </span>{/if}
  {/snippet}
  {#snippet children(totalWidth)}
    <SmallMultiples
      items={cells.filter((cell) => !isEmptyEstimate(cell))}
      width={totalWidth}
      minWidth={250}
      maxWidth={520}
    >
      {#snippet children(cell, width)}
        <JointHistogram
          {view}
          {x}
          {y}
          {cell}
          {width}
          bins={bins.value?.find(({ stratum }) => getGroupId(stratum) === getGroupId(cell.stratum))?.cells ?? []}
        />
        <div class="muted numeric notes">
          {#if cell.actionGivenReasoning.n > 0}
            <p title={describeRateWithCounts("Rate", cell.actionGivenReasoning).slice(1).join("\n")}>
              {escapeInvisibleCharacters(formatMeasureLabel(cell.y))} where {escapeInvisibleCharacters(
                formatMeasureLabel(cell.x),
              )}: {formatRateWithCounts(cell.actionGivenReasoning)}.
            </p>
          {/if}
          {#if cell.readableCount < cell.n}<p>
              {formatCount(cell.n - cell.readableCount)} of these {formatCount(cell.n)} show no reasoning.
            </p>{/if}
          {#if cell.exclusions.total > 0}
            <p>
              <a href={buildExcludedRunsLink(router, view, getGroupTerms(cell), [x.metric, y.metric])}>
                Excluded: {describeExclusions(cell.exclusions)}
              </a>
            </p>
          {/if}
        </div>
      {/snippet}
    </SmallMultiples>
    <OmissionNote text={describeEmptyGroups(queryState.value!.filter(isEmptyEstimate))} />
  {/snippet}
</ChartFigure>

<style>
  .notes {
    margin-top: 6px;
    font-size: 12px;
  }
  a {
    color: var(--warn);
  }
</style>
