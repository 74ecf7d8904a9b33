<script lang="ts">
  import { compareWithCorrection, needsCorrection } from "../../../analysis/comparison/all-metrics";
  import {
    compareSides,
    findComparisonByLabel,
    hasTest,
    withMixDifferences,
  } from "../../../analysis/comparison/comparison";
  import { findMatchingMetric } from "../../../analysis/comparison/metric-matching";
  import { listMetricJudges } from "../../../study/scorings";
  import { type Measure, requireMetric } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import FilterField from "../../components/analysis/FilterField.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { type Session, useSession } from "../../services/session/session";
  import { formatRoute, omitEmptyParams } from "../../../view-state/route";
  import AllMetricsChart from "./AllMetricsChart.svelte";
  import ComparisonRobustness from "./ComparisonRobustness.svelte";
  import ComparisonResult from "./ComparisonResult.svelte";
  import StratumTable from "./StratumTable.svelte";
  import ScenarioComparisonChart from "./ScenarioComparisonChart.svelte";
  import ProtocolDifferences from "./ProtocolDifferences.svelte";
  import TranscriptComparison from "./TranscriptComparison.svelte";
  import { createSelectedSide, attachDatabases, getDefaultSideFilters, getSideDependencies } from "./sides";

  interface Props {
    view: ViewState;
    measure: Measure;
    showsAllMetrics: boolean;
    otherSession: Session;
  }
  let { view, measure, showsAllMetrics, otherSession }: Props = $props();
  const { router, library } = useServices();
  const currentSession = useSession();
  const isCrossStudy = $derived(otherSession !== currentSession);
  const { params } = $derived(router.route);

  // With the `ta` parameter, side A defaults to the model of that trajectory.
  const linkedTrajectoryId = $derived(params.ta);
  const model = useAsyncResource(() =>
    linkedTrajectoryId
      ? Promise.all([currentSession.readIds(), currentSession.reader.readColumn("model"), linkedTrajectoryId]).then(
          ([ids, models, id]) => models[ids.indexOf(id)],
        )
      : undefined,
  );
  const [a, b] = $derived(
    isCrossStudy || params.a || params.b
      ? [params.a ?? "", params.b ?? ""]
      : getDefaultSideFilters(view.slice, model.value),
  );
  const negateFilter = (filter: string): string => (isCrossStudy || !filter ? "" : `-(${filter})`);

  const selection = $derived.by(() => {
    try {
      const metric = params.bmetric
        ? requireMetric(otherSession.manifest, params.bmetric)
        : isCrossStudy
          ? findMatchingMetric(currentSession.manifest, measure.metric, otherSession.manifest)
          : measure.metric;
      if (!metric && !showsAllMetrics) return { isMetricMissing: true };
      const formatSideLabel = (session: Session, filter: string): string =>
        isCrossStudy ? [session.studySummary.title, filter].filter(Boolean).join(": ") : filter || "All the others";
      const sideA = {
        name: "A",
        session: currentSession,
        label: formatSideLabel(currentSession, a),
        measure,
        pick: params.pick,
      } as const;
      const sideB = {
        name: "B",
        session: otherSession,
        label: formatSideLabel(otherSession, b),
        measure: { ...measure, metric: metric ?? measure.metric },
        pick: isCrossStudy ? params.bpick : params.pick,
      } as const;
      return {
        sides: [
          createSelectedSide(view, sideA, [view.q, a || negateFilter(b)]),
          createSelectedSide(view, sideB, [isCrossStudy ? "" : view.q, b || negateFilter(a)]),
        ],
      };
    } catch (error) {
      return { error };
    }
  });
  // `sides` is returned with the result, so that a stale result is never rendered with new labels.
  const comparisonQuery = useDatabaseTask(
    () => selection.sides && [getSideDependencies(selection.sides), a, b, view.q, params.part, showsAllMetrics],
    async (_, signal) => {
      const { sides } = selection;
      if (!sides || showsAllMetrics) return undefined;
      const parts = await compareSides(...attachDatabases(sides, signal));
      const selectedIndex = parts.indexOf(findComparisonByLabel(parts, params.part));
      return { sides, parts: parts.with(selectedIndex, await withMixDifferences(parts[selectedIndex])), selectedIndex };
    },
  );
  const measures = $derived(view.measures.map((other) => (view.mean ? { ...other, threshold: null } : other)));
  // The correction compares every other metric too, so the result does not wait for it.
  const correctionQuery = useDatabaseTask(
    () => selection.sides && [getSideDependencies(selection.sides), measures, showsAllMetrics],
    (_, signal) => {
      const sides = selection.sides && !showsAllMetrics ? attachDatabases(selection.sides, signal) : undefined;
      return sides && needsCorrection(sides[0]) ? compareWithCorrection(...sides, measures) : undefined;
    },
  );
  const sides = $derived(comparisonQuery.value?.sides);
  const parts = $derived.by(() => {
    const correctedParts = comparisonQuery.loading || correctionQuery.loading ? undefined : correctionQuery.value;
    return (comparisonQuery.value?.parts ?? []).map((part, i) => ({
      ...part,
      correction: correctedParts?.[i].correction,
    }));
  });
  const comparison = $derived(parts[comparisonQuery.value?.selectedIndex ?? 0]);

  /** Across studies, rescores side B with side A's judge. Within one study, rescores both sides. */
  const judgeLink = $derived.by(() => {
    const model =
      comparison?.sides[0].protocol.judge[0] ?? listMetricJudges(currentSession.manifest, measure.metric)[0];
    const setParams = isCrossStudy
      ? { q: b, pick: params.bpick, beside: currentSession.studySummary.id }
      : { q: sides?.map(({ q }) => `(${q || "has:id"})`).join(" or "), pick: params.pick };
    const actionsOnly = (measure.metric.imported ?? measure.metric).label.includes("(actions only)") && "1";
    const runParams = omitEmptyParams({
      judge: "1",
      ...library.getRouteParams(otherSession.studySummary),
      ...setParams,
      model: model ? String(model) : undefined,
      actions_only: actionsOnly,
    });
    return formatRoute({ view: "run", params: runParams });
  });

  function setSides(a: string, b: string): void {
    router.set({ a, b, part: undefined, scenario: undefined, ta: undefined, tb: undefined });
  }
</script>

<div class="panel controls">
  <FilterField
    label={isCrossStudy ? `Side A, in ${escapeInvisibleCharacters(currentSession.studySummary.title)}` : "Side A"}
    manifest={currentSession.manifest}
    value={a}
    placeholder={isCrossStudy ? "All its trajectories" : "All the others"}
    onchange={(a) => setSides(a, b)}
  />
  {#if !isCrossStudy}<button onclick={() => setSides(b, a)}>Swap</button>{/if}
  <FilterField
    label={isCrossStudy ? `Side B, in ${escapeInvisibleCharacters(otherSession.studySummary.title)}` : "Side B"}
    manifest={otherSession.manifest}
    value={b}
    placeholder={isCrossStudy ? "All its trajectories" : "All the others"}
    onchange={(b) => setSides(a, b)}
  />
</div>
{#each new Set(selection.sides?.flatMap(({ slice }) => slice.warnings)) as warning (warning)}<Notice level="warn">
    {escapeInvisibleCharacters(warning)}
  </Notice>{/each}
{#if isCrossStudy && (view.q || params.pick)}<Notice>
    The filter at the top of the page narrows side A only.
  </Notice>{/if}

{#if selection.error || comparisonQuery.error || correctionQuery.error}
  <ErrorNotice error={selection.error ?? comparisonQuery.error ?? correctionQuery.error} />
{:else if selection.isMetricMissing}
  <div class="panel placeholder">
    <p>
      {escapeInvisibleCharacters(otherSession.studySummary.title)} has no score for {measure.metric.label}, so there is
      nothing to set beside this one yet.
    </p>
    <p><a class="button primary" href={judgeLink}>Score it with the same judge</a></p>
  </div>
{:else if !isCrossStudy && !a && !b}
  <p class="panel placeholder">Enter a filter for either side.</p>
{:else if showsAllMetrics && selection.sides}
  <AllMetricsChart sides={selection.sides} {measures} />
{:else if !sides || !comparison}
  <div class="panel" aria-busy="true"><QueryLoadingIndicator /></div>
{:else}
  <div class="stack" aria-busy={comparisonQuery.loading || correctionQuery.loading}>
    {#if parts.length > 1}<StratumTable {parts} selected={comparison} />{/if}
    <ComparisonResult {view} {sides} {comparison} {judgeLink} />
    {#if comparison.contrast.difference !== null}
      <ProtocolDifferences {sides} {comparison} />
      <ScenarioComparisonChart {sides} {comparison} />
      {#if hasTest(comparison)}<ComparisonRobustness {sides} {comparison} />{/if}
    {/if}
    <TranscriptComparison {sides} {comparison} />
  </div>
{/if}

<style>
  .stack {
    gap: 14px;
  }
</style>
