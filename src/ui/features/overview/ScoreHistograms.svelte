<script lang="ts">
  import { extent, max, sum } from "d3-array";
  import { getBinPosition, getBinTerms, getBinEdges } from "../../../query/bins";
  import type { SliceQuery } from "../../../query/qualifications";
  import { formatKeysLabel, formatPercent } from "../../../query/format-estimates";
  import { setRangeTerms, addTerms } from "../../../query/filter/edit";
  import type { StratumHistograms } from "../../../query/histograms";
  import type { Measure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { getGroupColumns, formatSourceCaption } from "../../components/charts/estimate-rows";
  import Chart from "../../components/charts/Chart.svelte";
  import { getMetricColour } from "../../components/charts/colours";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import ChartMark from "../../components/charts/ChartMark.svelte";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import { formatTickLabel } from "../../components/charts/row-layout";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildIncludedRunsLink } from "../../services/session/list-links";

  let { view, focus, query }: { view: ViewState; focus: Measure; query: SliceQuery<StratumHistograms[]> } = $props();
  const { router } = useServices();
  const queryState = useQualifiedQuery(() => query);
  const [TOP, BOTTOM] = [24, 84];
  let groupLimit = $state(6);
  const scoredStrata = $derived(
    (queryState.value ?? [])
      .map(({ stratum, metrics }) => ({ stratum, metrics: metrics.filter(({ counts }) => sum(counts) > 0) }))
      .filter(({ metrics }) => metrics.length > 0),
  );

  const buildCsvRows = (): Record<string, unknown>[] =>
    (queryState.value ?? []).flatMap(({ stratum, metrics }) =>
      metrics.flatMap(({ metric, counts }) =>
        counts.map((n, i) => ({
          ...getGroupColumns({ by: [], stratum }),
          metric: metric.name,
          from: getBinEdges(metric)[i],
          n,
        })),
      ),
    );
</script>

<ChartFigure
  title="Score distributions"
  query={queryState}
  table={buildCsvRows}
  caption="Heights follow the square root of the count, so that rare high scores show. The dashed line is the threshold. Drag across bars to filter. {formatSourceCaption(
    view,
    focus.metric,
  )}"
>
  {#snippet children(totalWidth)}
    {const columnCount = $derived(
      Math.max(1, Math.min(queryState.value![0].metrics.length, Math.floor((totalWidth + 24) / 170))),
    )}
    {const width = $derived(Math.min(360, Math.floor((totalWidth + 24) / columnCount) - 24))}
    <div class="stack">
      {#each scoredStrata.slice(0, groupLimit) as { stratum, metrics }, i (i)}
        {const terms = $derived(stratum.map(({ term }) => term))}
        {#if stratum.length > 0}<h3>{escapeInvisibleCharacters(formatKeysLabel(stratum))}</h3>{/if}
        <div class="multiples">
          {#each metrics as { metric, counts } (metric.name)}
            {const { threshold } = $derived(view.measures.find((measure) => measure.metric === metric)!)}
            {const [step, maxCount, n, edges] = $derived([
              width / counts.length,
              max(counts) || 1,
              sum(counts),
              getBinEdges(metric),
            ])}
            <Chart
              label="{metric.label} scores"
              title={metric.label}
              titleWidth={width - 70}
              {width}
              height={BOTTOM + 18}
              onbrush={(bins) =>
                router.set({
                  q: addTerms(
                    setRangeTerms(view.q, metric.name, getBinTerms(metric, ...(extent(bins) as [number, number]))),
                    terms,
                  ),
                })}
            >
              <text class="small soft end" x={width} y="8">n={formatCount(n)}</text>
              {#each counts as k, bin (bin)}
                {const height = $derived(k && Math.max(1.5, (BOTTOM - TOP) * Math.sqrt(k / maxCount)))}
                {const binFilterTerms = $derived(getBinTerms(metric, bin))}
                <ChartMark
                  index={bin}
                  link={() => buildIncludedRunsLink(router, view, [...terms, ...binFilterTerms])}
                  tip={[
                    binFilterTerms.join(" "),
                    `${formatCount(k)} of ${formatCount(n)}${n ? `, ${formatPercent(k / n)}` : ""}`,
                  ]}
                >
                  <rect class="hit" x={bin * step} y={TOP} width={step} height={BOTTOM - TOP} />
                  <rect
                    x={bin * step + 1}
                    y={BOTTOM - height}
                    width={step - 2}
                    {height}
                    rx="1.5"
                    fill={threshold === null || edges[bin] >= threshold ? getMetricColour(metric) : "var(--edge)"}
                  />
                </ChartMark>
                {#if metric.type !== "number" || bin % 3 === 0}
                  <text
                    class="small soft middle"
                    x={(bin + (metric.type === "number" ? 0 : 0.5)) * step}
                    y={BOTTOM + 10}
                  >
                    {formatTickLabel(edges[bin], "number")}
                  </text>
                {/if}
              {/each}
              <line class="rule" x2={width} y1={BOTTOM + 0.5} y2={BOTTOM + 0.5} />
              {#if threshold !== null}
                <path
                  d="M{getBinPosition(metric, threshold) * step},{TOP - 4}V{BOTTOM}"
                  stroke="var(--muted)"
                  stroke-dasharray="3 2"
                />
              {/if}
            </Chart>
          {/each}
        </div>
      {:else}
        <p class="muted">No run in this set has a counted score.</p>
      {/each}
      <ShowMoreButton bind:limit={groupLimit} total={scoredStrata.length} itemLabel="groups" />
    </div>
  {/snippet}
</ChartFigure>
