<script lang="ts">
  import { groups, sort, sum } from "d3-array";
  import type { SliceQuery } from "../../../query/qualifications";
  import { formatMeasureLabel, formatValueLabel } from "../../../query/format-estimates";
  import type { GroupEstimate } from "../../../query/estimates";
  import { type GroupKey, getGroupTerms } from "../../../query/groups";
  import type { Measure } from "../../../query/slice";
  import { formatPlural } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import { buildEstimateTable, formatSourceCaption } from "../../components/charts/estimate-rows";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import HeatMap from "../../components/charts/HeatMap.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildListLink, filterToGroups } from "../../services/session/list-links";
  import { EXCLUSION_MARKER_CAPTION, buildHeatMapData, omitEmptyCells } from "./heat-map-data";
  import OmissionNote from "./OmissionNote.svelte";

  let { view, focus, query }: { view: ViewState; focus: Measure; query: SliceQuery<GroupEstimate[]> } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const title = $derived(`${formatMeasureLabel(queryState.value?.[0]?.measure ?? focus)}, by scenario`);
  const computeWeightedMean = (cells: GroupEstimate[]): number =>
    sum(cells, ({ estimate, n }) => (estimate ?? 0) * n) / sum(cells, ({ n }) => n);
  const getColumnKeys = ({ by, stratum }: GroupEstimate): GroupKey[] => [...stratum, ...by.slice(1)];
  const scored = $derived(
    omitEmptyCells(
      groups(queryState.value ?? [], (cell) => cell.by[0].value).map(([, cells]) => cells),
      getColumnKeys,
    ),
  );
  const scenarios = $derived(sort(scored.rows, (cells) => -computeWeightedMean(cells)));
  const heatMapData = $derived(buildHeatMapData(router, () => view, scenarios, getColumnKeys));
  const rows = $derived(
    scenarios.map(([{ by }]) => ({
      label: formatValueLabel(by[0].value),
      link: () => buildListLink(router, view, [by[0].term]),
    })),
  );
</script>

<ChartFigure
  {title}
  query={queryState}
  table={() => buildEstimateTable(queryState.value)}
  caption="The highest scenario is first. {EXCLUSION_MARKER_CAPTION} {formatSourceCaption(
    view,
    focus.metric,
    queryState.value,
  )}"
>
  {#snippet children(width)}
    <HeatMap
      label={title}
      {rows}
      {...heatMapData}
      {width}
      onbrush={(selectedIndexes) =>
        filterToGroups(
          router,
          view,
          scenarios
            .flat()
            .filter((_, i) => selectedIndexes.includes(i))
            .map(getGroupTerms),
        )}
    />
    <OmissionNote text={scored.note} />
    {#if scored.omittedRowCount > 0}
      <OmissionNote text="Not shown: {formatPlural(scored.omittedRowCount, 'scenario')} with no counted score." />
    {/if}
  {/snippet}
</ChartFigure>
