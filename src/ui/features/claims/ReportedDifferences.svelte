<script lang="ts">
  import { describeDifference } from "../../../analysis/comparison/contrast";
  import {
    type DifferenceFamily,
    type ReportedDifference,
    SUPPORT_LABELS,
  } from "../../../analysis/claims/reported-differences";
  import { formatP, formatRange, formatPercentagePoints } from "../../../query/format-estimates";
  import { formatCount, formatPlural } from "../../../util/format";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import type { IntervalRow } from "../../components/charts/row-layout";
  import StatCards from "../../components/analysis/StatCards.svelte";
  import MethodDetails from "../../components/analysis/MethodDetails.svelte";

  const SUPPORT_COLOURS = {
    supported: "var(--series-0)",
    alone: "var(--reason)",
    borderline: "var(--reason)",
    unclear: "var(--neither)",
  };

  let { families }: { families: DifferenceFamily[] } = $props();
  const allDifferences = $derived(families.flatMap(({ differences }) => differences));
  const formatSupportCount = (...supportLevels: string[]): string =>
    formatCount(allDifferences.filter(({ support }) => supportLevels.includes(support)).length);

  function toIntervalRow({
    label,
    within,
    factor,
    pair,
    difference,
    these: fixedScenarioInterval,
    fisherP,
    adjustedP,
    support,
    runsNeeded,
  }: ReportedDifference): IntervalRow {
    return {
      section: `By ${factor}`,
      label,
      sublabel: within,
      value: { estimate: difference, these: fixedScenarioInterval, like: null },
      colour: SUPPORT_COLOURS[support],
      figures: [formatPercentagePoints(difference!), formatP(fisherP!), SUPPORT_LABELS[support]],
      tip: [
        [label, within].filter(Boolean).join(", "),
        `${pair.map(({ k, n }) => `${k}/${n}`).join(" against ")}: ${describeDifference(difference!, true)}, ${SUPPORT_LABELS[support]}`,
        `95% CI, unadjusted: ${formatRange(fixedScenarioInterval, formatPercentagePoints)}`,
        `Fisher's exact ${formatP(fisherP!)}; adjusted, ${formatP(adjustedP)}`,
        support !== "supported" && runsNeeded
          ? `Showing a difference of this size takes about ${formatPlural(runsNeeded, "run")} a side.`
          : "",
        ...new Set(pair.flatMap(({ claim }) => claim.note ?? [])),
      ].filter(Boolean),
    };
  }

  function toCsvRows({ differences }: DifferenceFamily): Record<string, unknown>[] {
    return differences.map(
      ({ label, within, difference, these: fixedScenarioInterval, fisherP, adjustedP, support, runsNeeded }) => ({
        ...{ comparison: label, within, difference, lo: fixedScenarioInterval?.lo, hi: fixedScenarioInterval?.hi },
        ...{ fisher_p: fisherP, holm_p: adjustedP, verdict: SUPPORT_LABELS[support], runs_needed: runsNeeded },
      }),
    );
  }
</script>

<StatCards
  stats={[
    {
      name: "Supported",
      value: formatSupportCount("supported"),
      detail: `of ${formatPlural(allDifferences.length, "difference")} between reported figures`,
    },
    {
      name: "Only if tested alone, or borderline",
      value: formatSupportCount("alone", "borderline"),
      detail: "Not significant after correction for multiple comparisons",
    },
    { name: "No clear difference", value: formatSupportCount("unclear"), detail: "The counts are too small to say" },
  ]}
/>
<MethodDetails>
  <p>
    Every two figures from one source that differ in one factor are compared; the authors need not have claimed each.
    The bar is Newcombe's 95% CI, unadjusted, and p is Fisher's exact test. A difference is supported if p stays under
    0.05 after Holm's adjustment for the others in its chart. It is borderline if the interval and Fisher's test
    disagree.
  </p>
  <p>
    Totals say nothing of how scenarios vary, so even a supported difference holds only for the scenarios that were run.
  </p>
</MethodDetails>
{#each families as family, i (i)}
  {const supportedCount = $derived(family.differences.filter(({ support }) => support === "supported").length)}
  {const title = $derived(
    `${[family.source, family.measure].filter(Boolean).join(", ")}: ${supportedCount} of ${family.differences.length} supported`,
  )}
  <ChartFigure
    {title}
    table={() => toCsvRows(family)}
    caption="The first rate minus the second, from reported counts, with unadjusted 95% CIs (fixed scenarios). The verdict adjusts for the {family
      .differences.length} in this chart."
  >
    {#snippet children(width)}
      <IntervalPlot
        label="Difference, points"
        rows={family.differences.map(toIntervalRow)}
        {width}
        unit="points"
        columns={["Points", "Fisher", "Verdict"]}
      />
    {/snippet}
  </ChartFigure>
{/each}
