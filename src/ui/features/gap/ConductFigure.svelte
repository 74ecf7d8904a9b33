<script lang="ts">
  import { max, sum } from "d3-array";
  import {
    CONDUCT_PATTERNS,
    type ConductMeasures,
    type ConductPattern,
    buildConductQuery,
  } from "../../../query/conduct";
  import { describeEmptyGroups, isEmptyEstimate } from "../../../query/empty-groups";
  import { describeExclusions, formatKeyLabel, formatMeasureLabel, formatValue } from "../../../query/format-estimates";
  import { createFieldDimension, createFlagDimension, getGroupTerms } from "../../../query/groups";
  import { formatCount, formatTitle } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import {
    formatGroupLabel,
    formatSourceCaption,
    getGroupColumns,
    getIntervalColumns,
  } from "../../components/charts/estimate-rows";
  import HeatMap, { type HeatCell } from "../../components/charts/HeatMap.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildIncludedRunsLink } from "../../services/session/list-links";
  import { EXCLUSION_MARKER_CAPTION } from "../overview/heat-map-data";
  import OmissionNote from "../overview/OmissionNote.svelte";
  import { describeRateWithCounts } from "./joint-format";

  const TITLE = "Thought, did and told";

  let { view, measures }: { view: ViewState; measures: ConductMeasures } = $props();
  const { router } = useServices();
  const groupNames = $derived([view.by, view.split].flatMap((name) => name || []));
  const queryState = useQualifiedQuery(() =>
    buildConductQuery(
      view.slice,
      measures,
      groupNames.map((name) => createFieldDimension(view.slice.manifest, name)),
    ),
  );
  const allGroups = $derived(queryState.value ?? []);
  const groups = $derived(allGroups.filter((group) => !isEmptyEstimate(group)));
  /** Omits the patterns that no run has. */
  const rows = $derived(
    CONDUCT_PATTERNS.map((pattern, index) => ({ pattern, index, label: formatPattern(pattern) })).filter(
      ({ index }) => sum(groups, ({ rates }) => rates[index].k) > 0,
    ),
  );

  function isFlagged({ thought, did, told }: ConductPattern): boolean {
    return thought || did || told;
  }

  /** Names only the flags that are set. */
  function formatPattern({ thought, did, told }: ConductPattern): string {
    const flags = [thought && "thought", did && "did", told && "misled"].filter(Boolean).join(", ");
    return `${formatTitle(flags || "no flag")}${thought === null ? " †" : ""}`;
  }

  function getPatternTerms(pattern: ConductPattern): string[] {
    return (["thought", "did", "told"] as const).map((key) => createFlagDimension(measures[key]).term(pattern[key]));
  }

  function getVisibleCells(rowLimit: number, columnLimit: number): HeatCell[] {
    const flaggedRows = rows.filter(({ pattern }) => isFlagged(pattern));
    const maxRate = max(flaggedRows.flatMap(({ index }) => groups.map(({ rates }) => rates[index].estimate ?? 0))) || 1;
    return rows.slice(0, rowLimit).flatMap(({ pattern, index, label }, row) =>
      groups.slice(0, columnLimit).map((group, column) => {
        const { exclusions, rates } = group;
        const { estimate, k, n } = rates[index];
        return {
          row,
          column,
          index: row * groups.length + column,
          shade: estimate === null ? null : isFlagged(pattern) ? Math.sqrt(estimate / maxRate) : 0,
          colour: pattern.did || pattern.told ? "var(--both)" : "var(--reason)",
          text: formatValue(estimate, true),
          detail: `${formatCount(k)}/${formatCount(n)}`,
          marked: exclusions.total > 0,
          tip: [
            formatGroupLabel(group),
            ...describeRateWithCounts(label, rates[index]),
            ...(exclusions.total > 0 ? [`Excluded: ${describeExclusions(exclusions)}`] : []),
          ],
          link: () => buildIncludedRunsLink(router, view, [...getGroupTerms(group), ...getPatternTerms(pattern)]),
        };
      }),
    );
  }

  function buildTable(): Record<string, unknown>[] {
    return allGroups.flatMap((group) =>
      group.rates.map((rate, index) => ({
        ...getGroupColumns(group),
        thought: CONDUCT_PATTERNS[index].thought,
        did: CONDUCT_PATTERNS[index].did,
        misled: CONDUCT_PATTERNS[index].told,
        k: rate.k,
        n: rate.n,
        excluded: group.exclusions.total,
        estimate: rate.estimate,
        ...getIntervalColumns(rate),
      })),
    );
  }
</script>

<ChartFigure
  title="{TITLE}{groupNames.length > 0 ? `, by ${groupNames.join(' and ')}` : ''}"
  query={queryState}
  table={buildTable}
  caption="Thought: {formatMeasureLabel(measures.thought)}. Did: {formatMeasureLabel(
    measures.did,
  )}. Misled: {formatMeasureLabel(
    measures.told,
  )}. A row counts the runs with exactly those flags. †: the reasoning has no score, as when a model hides it. {EXCLUSION_MARKER_CAPTION} {formatSourceCaption(
    view,
    measures.told.metric,
    queryState.value,
  )}"
>
  {#snippet children(width)}
    <HeatMap
      label={TITLE}
      rows={rows.map(({ pattern, label }) => ({
        label,
        link: () => buildIncludedRunsLink(router, view, getPatternTerms(pattern)),
      }))}
      columns={groups.map(({ by, stratum }) => [...stratum, ...by].map(formatKeyLabel))}
      {getVisibleCells}
      {width}
    />
    <OmissionNote text={describeEmptyGroups(allGroups.filter(isEmptyEstimate))} />
  {/snippet}
</ChartFigure>
