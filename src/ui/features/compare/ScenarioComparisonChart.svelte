<script lang="ts">
  import { extent } from "d3-array";
  import { type ScaleLinear, scaleLinear } from "d3-scale";
  import { type Comparison, formatStratumLabel } from "../../../analysis/comparison/comparison";
  import { formatDifference } from "../../../analysis/comparison/contrast";
  import { formatDecimal, formatMeasureLabel, formatValueLabel } from "../../../query/format-estimates";
  import { formatValueTerm } from "../../../query/filter/edit";
  import { getIncludedTerms } from "../../../query/slice";
  import { formatCount, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Axis from "../../components/charts/Axis.svelte";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import ChartMark from "../../components/charts/ChartMark.svelte";
  import RowChart from "../../components/charts/RowChart.svelte";
  import { listScenarioPairs } from "./scenario-pairs";
  import { type SelectedSide, getSideLink } from "./sides";
  import { SIDE_COLOURS, toComparisonQueryState, formatComparisonCaption } from "./comparison-figure";

  let { sides, comparison }: { sides: SelectedSide[]; comparison: Comparison } = $props();
  const { router, library } = useServices();
  const { measure } = $derived(sides[0]);
  const isRate = $derived(measure.threshold !== null);
  const pairs = $derived(listScenarioPairs(comparison));
  const rows = $derived(
    pairs.map((pair) => {
      const { name, aggregates, values, difference } = pair;
      const valueLabels = aggregates.map((aggregate, i) =>
        !aggregate
          ? "—"
          : isRate
            ? `${formatCount(aggregate.k)}/${formatCount(aggregate.n)}`
            : formatDecimal(values[i]!),
      );
      return {
        ...pair,
        label: formatValueLabel(name),
        figures: [difference === null ? "—" : formatDifference(difference, isRate), ...valueLabels],
        tip: [
          formatValueLabel(name),
          `A: ${valueLabels[0]}. B: ${valueLabels[1]}.`,
          "Opens two of its transcripts side by side",
        ],
        link: () => router.href({ scenario: name ?? undefined, ta: undefined, tb: undefined }),
      };
    }),
  );
  const domain = $derived.by(() => {
    const [low = 0, high = 0] = extent(
      [...(isRate ? [0] : []), ...pairs.flatMap(({ values }) => values)],
      (value) => value,
    );
    return [low, high > low ? high : low + 1];
  });
  const createScale = ({ left, right }: { left: number; right: number }): ScaleLinear<number, number> =>
    scaleLinear(domain, [left + 6, right - 6]).nice();

  function getScenarioLink(i: number, name: string | null): string {
    const { slice, measure, keys } = comparison.sides[i];
    return getSideLink(library, sides[i], "trajectories", [
      ...keys.map(({ term }) => term),
      formatValueTerm("scenario", name),
      ...getIncludedTerms(slice),
      `has:${measure.metric.name}`,
    ]);
  }

  function buildCsvRows(): Record<string, unknown>[] {
    return pairs.map(({ name, aggregates: [a, b], values, difference }) => ({
      ...(formatStratumLabel(comparison) && { part: formatStratumLabel(comparison) }),
      ...{ scenario: name, a: values[0], b: values[1], difference, a_n: a?.n, b_n: b?.n },
      ...(isRate && { a_k: a?.k, b_k: b?.k }),
    }));
  }
</script>

{#if pairs.length > 1}
  <ChartFigure
    title="By scenario"
    query={toComparisonQueryState(sides, comparison)}
    table={buildCsvRows}
    caption="Filled circle: A. Open diamond: B. {escapeInvisibleCharacters(formatComparisonCaption(sides, comparison))}"
  >
    {#snippet children(width)}
      <RowChart label="{formatMeasureLabel(measure)}, by scenario" {rows} {width} columns={["A − B", "● A", "◇ B"]}>
        {#snippet axes(area)}
          <Axis
            scale={createScale(area)}
            top={area.top}
            bottom={area.bottom}
            unit={isRate ? "share" : "number"}
            title={formatMeasureLabel(measure)}
          />
        {/snippet}
        {#snippet marks({ values: [a, b] }, y, area)}
          {#if a !== null && b !== null}<line
              x1={createScale(area)(a)}
              x2={createScale(area)(b)}
              y1={y}
              y2={y}
              stroke="var(--edge)"
              stroke-width="2"
            />{/if}
        {/snippet}
        {#snippet over(row, y, area)}
          {#each [1, 0] as i (i)}
            {#if row.values[i] !== null}
              {const x = $derived(createScale(area)(row.values[i]!))}
              <ChartMark
                tip={[row.label, `${sides[i].name}: ${row.figures[i + 1]}`]}
                link={() => getScenarioLink(i, row.name)}
              >
                <circle class="hit" cx={x} cy={y} r={i === 0 ? 5 : 9} />
                {#if i === 0}
                  <circle cx={x} cy={y} r="4" fill={SIDE_COLOURS[0]} />
                {:else}
                  <path
                    d="M{x - 7.5},{y}l7.5,-7.5l7.5,7.5l-7.5,7.5z"
                    fill="var(--panel)"
                    stroke={SIDE_COLOURS[1]}
                    stroke-width="1.5"
                  />
                {/if}
              </ChartMark>
            {/if}
          {/each}
        {/snippet}
      </RowChart>
    {/snippet}
  </ChartFigure>
{/if}
