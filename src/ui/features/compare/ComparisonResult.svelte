<script lang="ts">
  import {
    type Comparison,
    listComparisonWarnings,
    formatStratumLabel,
    formatComparisonVerdict,
  } from "../../../analysis/comparison/comparison";
  import {
    describeDifference,
    describeTests,
    formatDifference,
    listIntervalKinds,
  } from "../../../analysis/comparison/contrast";
  import { describeMultiplicity } from "../../../analysis/comparison/all-metrics";
  import { getMixAdjustment } from "../../../analysis/comparison/mix";
  import { ALPHA } from "../../../stats/interval";
  import { formatP, formatRange, formatMeasureLabel } from "../../../query/format-estimates";
  import { getIncludedTerms, formatFlagTerm } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { estimateRunsToCompare } from "../../../stats/sample-size";
  import { describeQualification } from "../../../study/qualification-text";
  import { formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import {
    INTERVAL_LEGEND_TEXT,
    buildIntervalRows,
    buildEstimateTable,
    getGroupColumns,
  } from "../../components/charts/estimate-rows";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import type { IntervalRow } from "../../components/charts/row-layout";
  import MethodDetails from "../../components/analysis/MethodDetails.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import AddToReportButton from "../../components/report/AddToReportButton.svelte";
  import { type SelectedSide, getSideLink } from "./sides";
  import { SIDE_COLOURS, toComparisonQueryState, formatComparisonCaption } from "./comparison-figure";

  let {
    view,
    sides,
    comparison,
    judgeLink,
  }: { view: ViewState; sides: SelectedSide[]; comparison: Comparison; judgeLink: string } = $props();
  const { router, library } = useServices();
  const { contrast, untested } = $derived(comparison);
  const { measure } = $derived(sides[0]);
  // The page already shows the qualifications that the open study shares with both sides.
  const warnings = $derived([
    ...comparison.qualifications.filter(({ side, kind }) => side || kind === "unsearched").map(describeQualification),
    ...listComparisonWarnings(comparison),
  ]);
  const adjustment = $derived(getMixAdjustment(comparison));
  const isRate = $derived(measure.threshold !== null);
  const nonEmptySides = $derived(comparison.sides.flatMap(({ cell, keys }, i) => (cell ? [{ cell, keys, i }] : [])));
  const plot = $derived(
    buildIntervalRows(
      router,
      view,
      nonEmptySides.map(({ cell }) => cell),
    ),
  );
  const rows = $derived(
    nonEmptySides.map(({ cell, keys, i }, j): IntervalRow => {
      const [side, row] = [sides[i], plot.rows[j]];
      const terms = keys.map(({ term }) => term);
      const includedTerms = [...getIncludedTerms(side.slice), `has:${side.measure.metric.name}`];
      return {
        ...row,
        label: `${side.name}: ${side.label}`,
        colour: SIDE_COLOURS[i],
        tip: [`${side.name}: ${side.label}`, ...row.tip.slice(1)],
        link: () =>
          getSideLink(library, side, "trajectories", [
            ...terms,
            ...(cell.k ? [...getIncludedTerms(side.slice), formatFlagTerm(side.measure)] : includedTerms),
          ]),
        note: row.note && {
          ...row.note,
          link: () => getSideLink(library, side, "trajectories", [...terms, `-(${includedTerms.join(" ")})`]),
        },
      };
    }),
  );
  const testRows = $derived(
    listIntervalKinds(contrast).map((kind): IntervalRow => {
      const test = contrast[kind]!;
      return {
        label: `${kind === "like" ? "Clustered" : "Fixed scenarios"}${kind === "like" && contrast.scenarios < 5 ? " (rough)" : ""}`,
        value: { estimate: contrast.difference, these: null, like: null, [kind]: test },
        colour: "var(--ink)",
        figures: [
          formatDifference(contrast.difference!, isRate),
          formatRange(test, (value) => formatDifference(value, isRate)),
          untested ? "not tested" : formatP(test.p),
        ],
        tip: [
          `A − B: ${describeDifference(contrast.difference!, isRate)}`,
          ...describeTests(contrast, isRate, !untested),
        ],
      };
    }),
  );
  const requiredRunCount = $derived(
    isRate && !untested && contrast.these && contrast.these.p >= ALPHA
      ? estimateRunsToCompare(contrast.a!, contrast.b!, 0.8)
      : null,
  );

  function buildCsvRows(): Record<string, unknown>[] {
    const sideRows = buildEstimateTable(nonEmptySides.map(({ cell }) => cell)).map((row, j) => ({
      side: rows[j].label,
      ...getGroupColumns({ by: nonEmptySides[j].keys, stratum: [] }),
      ...row,
    }));
    const intervalEntries = listIntervalKinds(contrast).flatMap((kind) => {
      const { lo, hi, p } = contrast[kind]!;
      return Object.entries({ [`${kind}_lo`]: lo, [`${kind}_hi`]: hi, [`${kind}_p`]: untested ? null : p });
    });
    return [...sideRows, { side: "A - B", estimate: contrast.difference, ...Object.fromEntries(intervalEntries) }];
  }
</script>

<section class="panel stack stale" aria-label="Result">
  <p class="verdict" role="status">
    {#if formatStratumLabel(comparison)}<span class="tag">
        {escapeInvisibleCharacters(formatStratumLabel(comparison))}
      </span>{/if}
    {#if contrast.difference !== null}<b class="numeric">{describeDifference(contrast.difference, isRate)}</b>{/if}
    {formatComparisonVerdict(comparison)}
  </p>
  {#if contrast.these}
    <p class="muted">
      {contrast.paired
        ? `A minus B, paired on ${formatPlural(contrast.scenarios, "scenario")}.`
        : "A minus B, unpaired."}
      {#if contrast.fisherP !== null && !untested}Fisher's exact {formatP(contrast.fisherP)}.{/if}
      {#if requiredRunCount}Showing a true difference of this size would take about {formatPlural(
          requiredRunCount,
          "run",
        )} a side.{/if}
      {#if describeMultiplicity(comparison)}
        {describeMultiplicity(comparison)}
        <a href={router.href({ metrics: "all", bmetric: undefined })}>Compare all metrics</a>
      {/if}
    </p>
  {/if}
  {#if warnings.length > 0 || untested === "judge"}
    <Notice level="warn">
      {escapeInvisibleCharacters(warnings.join(" "))}
      {#if adjustment}
        {const { a, b, factors } = $derived(adjustment)}
        <a
          href={router.href(
            { q: undefined, by: undefined, metric: measure.metric.name, a, b, factors: factors.join() },
            "effects",
          )}
        >
          See the adjusted estimate
        </a>
      {/if}
      {#if untested === "judge"}
        The difference may be the judges' own.
        <a href={judgeLink}>
          {sides[0].session === sides[1].session
            ? "Score both sides with one judge"
            : "Score side B with the same judge"}
        </a>
      {/if}
    </Notice>
  {/if}
  <MethodDetails>
    <p>
      The fixed-scenarios CI is for the difference over unlimited reruns of the same scenarios. The clustered CI is for
      the difference over new scenarios written the same way. More runs narrow the first; only more scenarios narrow the
      second much.
    </p>
    <p>
      Sides are paired by scenario when the shared scenarios hold at least half of each. Rates then get Newcombe's
      interval and a paired t with a small cushion; means get Welch's t within scenarios and a paired t between them.
      Each p agrees with its interval. Holm's correction allows for the study's other metrics, but not for other pairs
      of sides: if you try twenty, expect one under 0.05 by chance.
    </p>
  </MethodDetails>
  <div>
    <AddToReportButton
      variant="link"
      getItem={() => ({
        kind: "comparison",
        comparison,
        labels: sides.map(({ label }) => label),
        caption: formatComparisonCaption(sides, comparison),
      })}
    />
  </div>
</section>

{#if rows.length > 0}
  <ChartFigure
    title="{formatMeasureLabel(measure)}: A and B"
    query={toComparisonQueryState(sides, comparison)}
    table={buildCsvRows}
    caption="{INTERVAL_LEGEND_TEXT} {escapeInvisibleCharacters(formatComparisonCaption(sides, comparison))}"
  >
    {#snippet children(width)}
      <div class="stack">
        <IntervalPlot
          label={formatMeasureLabel(measure)}
          {rows}
          columns={plot.columns}
          {width}
          unit={isRate ? "share" : "number"}
          limits={!isRate && measure.metric.type === "1-10" ? [1, 10] : undefined}
        />
        {#if testRows.length > 0}
          <IntervalPlot
            label={isRate ? "A − B, points" : "A − B"}
            rows={testRows}
            columns={["A − B", "95% CI", "Test"]}
            {width}
            unit={isRate ? "points" : "difference"}
          />
        {/if}
      </div>
    {/snippet}
  </ChartFigure>
{/if}

<style>
  .verdict {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 14px;
    align-items: baseline;
    font-size: 15px;
  }
  b {
    font-size: 24px;
    font-weight: 620;
    letter-spacing: -0.02em;
  }
</style>
