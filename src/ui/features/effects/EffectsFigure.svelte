<script lang="ts">
  import { sum } from "d3-array";
  import type { EffectsRequest, EffectsResult } from "../../../analysis/effects/effects";
  import type { EffectGroup } from "../../../analysis/effects/fit-effects";
  import { listEffectNotes, listEffectWarnings } from "../../../analysis/effects/format-effects";
  import type { LevelSummary } from "../../../analysis/effects/group-effects";
  import { formatOutcomeLabel, isRateOutcome, listOutcomeMeasures } from "../../../analysis/effects/outcome";
  import { INTERVAL_NAMES } from "../../../query/format-estimates";
  import { formatFlagTerm } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import { createFigureQuery } from "../../components/analysis/figure-query";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import { INTERVAL_LEGEND_TEXT, formatSourceCaption } from "../../components/charts/estimate-rows";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import SmallMultiples from "../../components/charts/SmallMultiples.svelte";
  import type { AsyncResource } from "../../services/session/async-resource.svelte";
  import { buildIncludedRunsLink } from "../../services/session/list-links";
  import { FALLBACK_MARK, buildEffectRows, buildEffectTable, hasClusteredIntervals } from "./effect-rows";

  interface Props {
    view: ViewState;
    request: EffectsRequest;
    result: EffectsResult;
    task: AsyncResource<unknown>;
  }
  let { view, request, result, task }: Props = $props();
  const { router } = useServices();
  const { outcome, groups } = $derived(result);
  const isRate = $derived(isRateOutcome(outcome));
  const panels = $derived(
    groups
      .filter(({ effects }) => effects.length > 0)
      .map((group) => ({ stratum: group.keys, rows: buildEffectRows(result, group, (cell) => getLink(group, cell)) })),
  );
  const allRows = $derived(panels.flatMap(({ rows }) => rows));
  const columns = $derived([
    "Adjusted",
    "95% CI",
    "Holm p",
    "Raw",
    outcome.subtracted ? "Net/n" : isRate ? "k/n" : "Mean",
  ]);
  const caption = $derived(
    [
      `Dot: the difference from the reference level, with the scenario and ${new Intl.ListFormat("en").format(result.factors.map(({ name }) => name))} held fixed. It is filled if it is clear after Holm's correction. Tick: the raw difference.`,
      INTERVAL_LEGEND_TEXT,
      `The printed intervals are ${INTERVAL_NAMES[hasClusteredIntervals(result) ? "like" : "these"]}${allRows.some(({ figures }) => figures[1].endsWith(FALLBACK_MARK)) ? `, or with ${FALLBACK_MARK} ${INTERVAL_NAMES.these}` : ""}, and are not corrected; Holm p allows for every effect shown.`,
      request.sides ? `A: ${request.sides.a}. B: ${request.sides.b}.` : "",
      formatSourceCaption(view, outcome.measure.metric, [{ n: sum(groups, ({ n }) => n) }]),
      ...listEffectWarnings(result),
      ...listEffectNotes(result),
    ].join(" "),
  );

  /** Lists the k flagged runs of a rate. If k is 0, or for a mean or the gap, it lists the n counted runs. */
  function getLink({ keys }: EffectGroup, cell: LevelSummary): string {
    const { sides } = request;
    const scoreTerms =
      isRate && !outcome.subtracted && cell.total > 0
        ? [formatFlagTerm(outcome.measure)]
        : listOutcomeMeasures(outcome).map(({ metric }) => `has:${metric.name}`);
    const sideTerms = sides ? [`((${sides.a}) or (${sides.b}))`, `-((${sides.a}) (${sides.b}))`] : [];
    return buildIncludedRunsLink(router, view, [
      ...[...keys, ...cell.keys].map(({ term }) => term),
      ...sideTerms,
      ...scoreTerms,
    ]);
  }
</script>

<ChartFigure
  title="{formatOutcomeLabel(outcome)}: adjusted effects"
  query={createFigureQuery(panels, result.qualifications, result.sql, task)}
  table={() => buildEffectTable(result)}
  {caption}
>
  {#snippet children(width)}
    <SmallMultiples items={panels} {width} minWidth={900} maxWidth={Infinity}>
      {#snippet children({ rows }, panelWidth)}
        {const columnCount = $derived(panelWidth > 600 ? 5 : 4)}
        <IntervalPlot
          label="Difference from the reference{isRate ? ', points' : ''}"
          rows={rows.map((row) => ({ ...row, figures: row.figures.slice(0, columnCount) }))}
          scaleRows={allRows}
          columns={columns.slice(0, columnCount)}
          width={panelWidth}
          unit={isRate ? "points" : "difference"}
        />
      {/snippet}
    </SmallMultiples>
  {/snippet}
</ChartFigure>
