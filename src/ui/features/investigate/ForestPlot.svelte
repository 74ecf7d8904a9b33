<script lang="ts">
  import type { ExperimentReport } from "../../../investigate/report";
  import {
    formatArmCitation,
    describeExperimentConfig,
    formatArmDifference,
    formatFlaggedFraction,
    formatUnmatchedRate,
    formatArmVerdict,
  } from "../../../investigate/report-format";
  import { formatPValueCell, formatPercent, formatPercentagePoints } from "../../../query/format-estimates";
  import { toSlug, escapeInvisibleCharacters } from "../../../util/format";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import type { IntervalRow } from "../../components/charts/row-layout";
  import Icon from "../../components/controls/Icon.svelte";
  import { downloadBlob } from "../../services/download";
  import { renderFigureToSvg } from "../../components/charts/export/figure-svg";

  let { report, getRunsLink }: { report: ExperimentReport; getRunsLink: (variant: string) => string | undefined } =
    $props();
  const TITLE = "Each variant against the baseline";
  let width = $state(0);
  let figure: HTMLElement;

  const columns = $derived(["Flagged", "Points", "Fisher p", "Holm p", ...(width > 600 ? ["Unmatched calls"] : [])]);
  const rows = $derived(
    report.table.map((row, i): IntervalRow => {
      const { variant, contrast } = row;
      const testColumns = contrast
        ? [
            formatPercentagePoints(contrast.difference),
            formatPValueCell(contrast.fisherP),
            formatPValueCell(contrast.holmP),
          ]
        : ["", "", ""];
      const isClear = /lower|higher/.test(formatArmVerdict(row));
      return {
        label: escapeInvisibleCharacters(variant),
        figures: [formatFlaggedFraction(row), ...testColumns, formatPercent(row.unmatched / (row.calls || 1))].slice(
          0,
          columns.length,
        ),
        value: { estimate: i === 0 ? 0 : (contrast?.difference ?? null), these: contrast, like: null },
        colour: isClear ? "var(--series-0)" : "var(--neither)",
        isOpen: !isClear,
        tip: [
          escapeInvisibleCharacters(variant),
          formatArmCitation(row),
          ...(contrast ? [`${formatArmDifference(row)}: ${contrast.verdict}`] : []),
          `Unmatched calls: ${formatUnmatchedRate(row)}`,
        ],
        link: getRunsLink(variant) ? () => getRunsLink(variant)! : undefined,
      };
    }),
  );

  function downloadSvg(): void {
    const { svg } = renderFigureToSvg(figure, `Experiment: ${report.title}.`);
    downloadBlob(`${toSlug(report.title)}.svg`, new Blob([svg], { type: "image/svg+xml" }));
  }
</script>

<!-- Not a ChartFigure, which would cite the open study as the source. -->
<figure class="panel stack" aria-label={TITLE} bind:this={figure}>
  <header class="row">
    <h2>{TITLE}</h2>
    <button class="quiet" onclick={downloadSvg}><Icon name="download" />SVG</button>
  </header>
  <div bind:clientWidth={width}>
    {#if width > 0}
      <IntervalPlot
        label="Difference from the baseline, points"
        {rows}
        {width}
        {columns}
        unit="points"
        limits={[-1, 1]}
      />
    {/if}
  </div>
  <figcaption class="muted">
    {escapeInvisibleCharacters(describeExperimentConfig(report))} Bars are Newcombe’s 95% CIs, unadjusted. Holm’s p allows
    for all the variants, and decides which differences are clear: those have a filled dot.
  </figcaption>
</figure>

<style>
  h2 {
    margin-right: auto;
  }
  figcaption {
    overflow-wrap: anywhere;
    font-size: 12px;
  }
</style>
