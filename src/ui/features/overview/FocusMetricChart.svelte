<script lang="ts">
  import type { SliceQuery } from "../../../query/qualifications";
  import { describeGroupEstimate, formatMeasureLabel } from "../../../query/format-estimates";
  import { describeEmptyGroups, isEmptyEstimate } from "../../../query/empty-groups";
  import type { GroupEstimate } from "../../../query/estimates";
  import { getGroupTerms } from "../../../query/groups";
  import { type Measure, hasMultipleValues } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import {
    INTERVAL_LEGEND_TEXT,
    buildIntervalRows,
    buildEstimateTable,
    formatGroupLabel,
    formatSourceCaption,
  } from "../../components/charts/estimate-rows";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import type { IntervalRow } from "../../components/charts/row-layout";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildEstimateLink, filterToGroups } from "../../services/session/list-links";
  import OmissionNote from "./OmissionNote.svelte";

  interface Props {
    view: ViewState;
    focus: Measure;
    query: SliceQuery<GroupEstimate[]>;
    perLogQuery?: SliceQuery<GroupEstimate[]>;
  }
  let { view, focus, query, perLogQuery }: Props = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const perLogEstimates = useQuery(() => perLogQuery);
  const allCells = $derived(queryState.value ?? []);
  const cells = $derived(allCells.filter((cell) => !isEmptyEstimate(cell)));
  const measure = $derived(allCells[0]?.measure ?? focus);
  const { rows, columns } = $derived(buildIntervalRows(router, view, cells));
  const grouping = $derived([view.by, view.split].filter(Boolean).join(" and "));

  function getLogTicks(cell: GroupEstimate): IntervalRow["ticks"] {
    const terms = getGroupTerms(cell);
    return perLogEstimates.value
      ?.filter(
        (logEstimate) =>
          logEstimate.estimate !== null && terms.every((term) => getGroupTerms(logEstimate).includes(term)),
      )
      .map((logEstimate) => ({
        value: logEstimate.estimate!,
        tip: [formatGroupLabel(logEstimate), ...describeGroupEstimate(logEstimate)],
        link: () => buildEstimateLink(router, view, logEstimate),
      }));
  }
</script>

<ChartFigure
  title={formatMeasureLabel(measure) + (grouping && `, by ${grouping}`)}
  query={queryState}
  secondaryQuery={perLogEstimates}
  table={() => buildEstimateTable(allCells)}
  caption="{INTERVAL_LEGEND_TEXT} {view.logs ? 'Ticks are single logs. ' : ''}{formatSourceCaption(
    view,
    measure.metric,
    queryState.value,
  )}"
>
  {#snippet controls()}
    {#if hasMultipleValues(view.slice.manifest, "log")}
      <label class="check muted">
        <input type="checkbox" checked={view.logs} onchange={() => router.set({ logs: view.logs ? "" : "1" })} />Show
        each log
      </label>
    {/if}
  {/snippet}
  {#snippet children(width)}
    {#if cells.length > 0}
      <IntervalPlot
        label={formatMeasureLabel(measure)}
        rows={rows.map((row, i) => ({ ...row, ticks: getLogTicks(cells[i]) }))}
        {width}
        {columns}
        unit={measure.threshold === null ? "number" : "share"}
        limits={measure.threshold === null && measure.metric.type === "1-10" ? [1, 10] : undefined}
        onbrush={(selectedIndexes) =>
          filterToGroups(
            router,
            view,
            selectedIndexes.map((i) => getGroupTerms(cells[i])),
          )}
      />
    {/if}
    <OmissionNote text={describeEmptyGroups(allCells.filter(isEmptyEstimate))} />
  {/snippet}
</ChartFigure>
