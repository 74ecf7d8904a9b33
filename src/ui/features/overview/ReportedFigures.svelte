<script lang="ts">
  import { groups } from "d3-array";
  import { getClaimCounts, getClaimFactorValues } from "../../../query/claims";
  import { formatInterval, formatMeasureLabel } from "../../../query/format-estimates";
  import { requireMeasure } from "../../../query/slice";
  import { UNDEFINED_ESTIMATE } from "../../../stats/interval";
  import { estimateRate } from "../../../stats/rate";
  import type { ClaimFigure } from "../../../study/config-schema";
  import { useServices } from "../../app/service-context";
  import { getSeriesColour } from "../../components/charts/colours";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import type { IntervalRow } from "../../components/charts/row-layout";
  import { useSession } from "../../services/session/session";

  const { router } = useServices();
  const { manifest } = useSession();
  const { claims = [], figures = [] } = manifest.setup;

  function buildFigureRows({ source, by, split, only = {} }: ClaimFigure): IntervalRow[] {
    const figureClaims = claims
      .filter((claim) => claim.source === source && claim.reported && !claim.versus)
      .map((claim) => ({
        claim,
        values: getClaimFactorValues(claim),
        section: formatMeasureLabel(requireMeasure(manifest, claim)),
      }))
      .filter(
        ({ values }) => values.has(by) && Object.entries(only).every(([name, value]) => values.get(name) === value),
      );
    const labels = [...new Set(figureClaims.map(({ values }) => values.get(by)!))];
    const orderedClaims = groups(
      figureClaims,
      ({ section }) => section,
      ({ values }) => values.get(by),
    ).flatMap(([, sections]) => sections.flatMap(([, groupClaims]) => groupClaims));
    return orderedClaims.map(({ claim, values, section }) => {
      const counts = getClaimCounts(claim);
      const value = counts
        ? estimateRate([counts.k], [counts.n])
        : { ...UNDEFINED_ESTIMATE, estimate: parseFloat(claim.reported!) / 100 };
      const [label, interval] = [values.get(by)!, formatInterval(value.these, true)];
      return {
        section,
        label: /^\d+$/.test(label) ? `${by} ${label}` : label,
        sublabel: split && values.get(split),
        value,
        colour: getSeriesColour(by === "model" ? labels.indexOf(label) : 0),
        figures: [claim.reported!, counts?.derived ? `${counts.k}/${counts.n}` : "", interval],
        tip: [claim.text, `Reported: ${claim.reported}`, `95% CI (fixed scenarios): ${interval}`],
        note: claim.note ? { text: claim.note } : undefined,
      };
    });
  }
</script>

{#each figures as figure, i (i)}
  {const rows = $derived(buildFigureRows(figure))}
  <ChartFigure
    title={figure.title}
    caption="{figure.note ?? ''} As reported in {figure.source}. Bars are Wilson 95% CIs, which are ours."
    table={() =>
      rows.map(({ tip, figures, value }) => ({
        claim: tip[0],
        reported: figures[0],
        derived: figures[1],
        lo: value.these?.lo,
        hi: value.these?.hi,
      }))}
  >
    {#snippet children(width)}
      <IntervalPlot
        label="Rate"
        {rows}
        {width}
        unit="share"
        columns={["Reported", rows.some((row) => row.figures[1]) ? "Derived" : "", "95% CI (fixed scenarios)"]}
      />
    {/snippet}
  </ChartFigure>
{/each}
<p>
  This study has figures but no trajectories. <a href={router.href({}, "claims")}>See what its counts can support</a>.
</p>
