<script lang="ts">
  import {
    compareAllMetrics,
    isClearAfterCorrection,
    summarizeAllMetrics,
  } from "../../../analysis/comparison/all-metrics";
  import {
    type Comparison,
    formatComparisonVerdict,
    formatStratumLabel,
    listComparisonWarnings,
    withMixDifferences,
  } from "../../../analysis/comparison/comparison";
  import { describeTests, formatDifference, getPrimaryP } from "../../../analysis/comparison/contrast";
  import {
    describeGroupEstimate,
    formatMeasureLabel,
    formatPValueCell,
    formatValue,
  } from "../../../query/format-estimates";
  import type { Measure } from "../../../query/slice";
  import { deduplicateQualifications } from "../../../study/qualifications";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import { createFigureQuery } from "../../components/analysis/figure-query";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import { INTERVAL_LEGEND_TEXT, getIntervalColumns } from "../../components/charts/estimate-rows";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import type { IntervalRow } from "../../components/charts/row-layout";
  import Notice from "../../components/controls/Notice.svelte";
  import { describeSide } from "./comparison-figure";
  import { type SelectedSide, attachDatabases, getSideDependencies } from "./sides";

  let { sides, measures }: { sides: SelectedSide[]; measures: Measure[] } = $props();
  const { router } = useServices();
  const task = useDatabaseTask(
    () => [getSideDependencies(sides), sides.map(describeSide), measures],
    async (_, signal) => {
      const sidesText = sides.map((side) => `${side.name}: ${describeSide(side)}.`).join(" ");
      const [a, b] = attachDatabases(sides, signal).map(({ database, slice }) => ({ database, slice }));
      const results = await compareAllMetrics(a, b, measures);
      // The mix hardly depends on the metric, so it is measured for the first alone.
      const firstParts = await Promise.all((results[0] ?? []).map(withMixDifferences));
      return {
        results,
        sidesText,
        warnings: [...new Set([...firstParts, ...results.flat()].flatMap(listComparisonWarnings))],
      };
    },
  );
  const {
    results = [],
    sidesText = "",
    warnings = [],
  } = $derived<Partial<NonNullable<typeof task.value>>>(task.value ?? {});
  const comparisons = $derived([...Map.groupBy(results.flat(), formatStratumLabel).values()].flat());
  const summary = $derived(task.value ? summarizeAllMetrics(results) : "");
  const isRate = ({ sides }: Comparison): boolean => sides[0].measure.threshold !== null;
  /** Differences of rates and of means have different units, so each kind has its own plot. */
  const plots = $derived([...Map.groupBy(comparisons, isRate)]);

  function createRow(comparison: Comparison, columnCount: number): IntervalRow {
    const { contrast, correction, untested, sides: measuredSides } = comparison;
    const { measure } = measuredSides[0];
    const { difference, these, like } = contrast;
    const label = escapeInvisibleCharacters(formatMeasureLabel(measure));
    const part = formatStratumLabel(comparison);
    return {
      section: escapeInvisibleCharacters(part),
      label,
      value: { estimate: difference, these, like },
      colour: isClearAfterCorrection(comparison) ? "var(--series-0)" : "var(--neither)",
      isOpen: !isClearAfterCorrection(comparison),
      figures: [
        difference === null ? "—" : formatDifference(difference, isRate(comparison)),
        ...[correction && getPrimaryP(contrast), correction?.holmP].map((p) =>
          p === undefined ? "—" : formatPValueCell(p),
        ),
        ...measuredSides.map(({ cell }) => formatValue(cell?.estimate ?? null, isRate(comparison))),
      ].slice(0, columnCount),
      tip: [
        label,
        ...measuredSides.map(
          ({ cell }, i) => `${"AB"[i]}. ${cell ? describeGroupEstimate(cell)[0] : "No trajectories"}`,
        ),
        ...describeTests(contrast, isRate(comparison), !untested),
        formatComparisonVerdict(comparison),
      ],
      link: () => router.href({ metrics: undefined, metric: measure.metric.name, part }),
    };
  }

  function buildCsvRows(): Record<string, unknown>[] {
    return comparisons.map((comparison) => {
      const { contrast, correction, sides: measuredSides } = comparison;
      const [a, b] = measuredSides.map(({ cell }) => cell);
      return {
        metric: measuredSides[0].measure.metric.name,
        threshold: measuredSides[0].measure.threshold,
        part: formatStratumLabel(comparison),
        ...{ a: a?.estimate, a_k: a?.k, a_n: a?.n, b: b?.estimate, b_k: b?.k, b_n: b?.n },
        difference: contrast.difference,
        ...getIntervalColumns({ ...contrast, estimate: contrast.difference }),
        p: correction && getPrimaryP(contrast),
        holm_p: correction?.holmP,
        verdict: formatComparisonVerdict(comparison),
      };
    });
  }
</script>

{#if summary}
  <section class="panel stack" aria-label="Result" aria-busy={task.loading}>
    <p class="stale" role="status">{escapeInvisibleCharacters(summary)}</p>
    {#if warnings.length > 0}<Notice level="warn">{escapeInvisibleCharacters(warnings.join(" "))}</Notice>{/if}
  </section>
{/if}
<ChartFigure
  title="All metrics: A − B"
  query={createFigureQuery(
    task.value && comparisons,
    deduplicateQualifications(comparisons.flatMap((part) => part.qualifications)),
    undefined,
    task,
  )}
  table={buildCsvRows}
  caption={[
    "Smallest p first. A filled dot is clear after Holm's correction. The intervals are not corrected; Holm p allows for every test shown.",
    INTERVAL_LEGEND_TEXT,
    sidesText,
    ...warnings,
  ].join(" ")}
>
  {#snippet children(width)}
    {const columns = $derived(["A − B", "p", "Holm p", ...(width > 600 ? ["A", "B"] : [])])}
    <div class="stack">
      {#each plots as [hasRates, plotComparisons] (hasRates)}
        <IntervalPlot
          label={hasRates ? "A − B, points" : "A − B"}
          rows={plotComparisons.map((comparison) => createRow(comparison, columns.length))}
          {columns}
          {width}
          unit={hasRates ? "points" : "difference"}
        />
      {/each}
    </div>
  {/snippet}
</ChartFigure>

<style>
  p {
    font-size: 15px;
  }
</style>
