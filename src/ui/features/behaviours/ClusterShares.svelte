<!-- Each category's share of the clustered set, by model. -->
<script lang="ts">
  import type { Clustering } from "../../../audit/clusters/columns";
  import { buildEstimateQuery } from "../../../query/estimates";
  import { createFieldDimension } from "../../../query/groups";
  import { omitEmptyParams } from "../../../view-state/route";
  import { getDefaultGroupBy, readViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import { buildEstimateTable, formatSourceCaption } from "../../components/charts/estimate-rows";
  import HeatMap from "../../components/charts/HeatMap.svelte";
  import PoolControl from "../../components/controls/PoolControl.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { useSession } from "../../services/session/session";
  import { EXCLUSION_MARKER_CAPTION, buildHeatMapData } from "../overview/heat-map-data";

  let { clustering, setTerm }: { clustering: Clustering; setTerm: string } = $props();
  const { router } = useServices();
  const { manifest } = useSession();
  const groupBy = getDefaultGroupBy(manifest);
  const title = `Share of the clustered set, by ${groupBy}`;
  const { categories } = $derived(clustering);
  const view = $derived(
    readViewState(manifest, omitEmptyParams({ q: setTerm, pool: router.params.pool, all: router.params.all })),
  );
  const queryState = useQualifiedQuery(() =>
    buildEstimateQuery(
      view.slice,
      categories.map(({ metric }) => ({ metric, threshold: 1 })),
      [createFieldDimension(manifest, groupBy)],
    ),
  );
  const heatMapData = $derived(
    buildHeatMapData(
      router,
      () => view,
      categories.map(
        ({ metric }) => queryState.value?.filter(({ measure }) => measure.metric.name === metric.name) ?? [],
      ),
      ({ by, stratum }) => [...stratum, ...by],
    ),
  );
  const rows = $derived(
    categories.map(({ name, metric }) => ({
      label: name,
      link: () => router.href({ q: setTerm, pick: undefined, metric: metric.name }, "overview"),
    })),
  );
</script>

<ChartFigure
  {title}
  query={queryState}
  table={() => buildEstimateTable(queryState.value)}
  caption="A share is of one column's runs in the clustered set, not of all its runs. {EXCLUSION_MARKER_CAPTION} {formatSourceCaption(
    view,
    clustering.metric,
  )}"
>
  {#snippet controls()}<PoolControl manifests={[manifest]} unpooled={view.slice.stratifyBy} />{/snippet}
  {#snippet children(width)}<HeatMap label={title} {rows} {...heatMapData} {width} />{/snippet}
</ChartFigure>
