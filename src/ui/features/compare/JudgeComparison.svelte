<script lang="ts">
  import { computeJudgeAgreement } from "../../../analysis/comparison/agreement";
  import { getMetricBaseName, listMetricScorings } from "../../../analysis/comparison/metric-matching";
  import { type Measure, requireMetric } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { listNumericMetrics } from "../../../study/columns";
  import { useServices } from "../../app/service-context";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { type Session, useSession } from "../../services/session/session";
  import JudgeAgreement from "./JudgeAgreement.svelte";
  import { createSelectedSide, attachDatabases, getSideDependencies } from "./sides";

  let { view, measure, otherSession }: { view: ViewState; measure: Measure; otherSession: Session } = $props();
  const { router } = useServices();
  const currentSession = useSession();
  const candidates = $derived(listNumericMetrics(otherSession.manifest).filter((metric) => metric !== measure.metric));
  const selection = $derived.by(() => {
    try {
      const { bmetric, pick } = router.params;
      const metric = bmetric
        ? requireMetric(otherSession.manifest, bmetric)
        : listMetricScorings(otherSession.manifest, measure.metric).findLast(
            (candidate) => candidate !== measure.metric,
          );
      if (!metric) return {};
      // A rescoring of the same metric uses `measure.threshold`. A different metric uses its own threshold.
      const { threshold } =
        getMetricBaseName(metric) === getMetricBaseName(measure.metric)
          ? measure
          : (view.measures.find((candidate) => candidate.metric === metric) ?? metric);
      const sideA = { name: "A", session: currentSession, label: measure.metric.label, measure, pick } as const;
      const sideB = { name: "B", session: otherSession, label: metric.label, measure: { metric, threshold } } as const;
      return { sides: [createSelectedSide(view, sideA, [view.q]), createSelectedSide(view, sideB, [])] };
    } catch (error) {
      return { error };
    }
  });
  const agreementQuery = useDatabaseTask(
    () => selection.sides && getSideDependencies(selection.sides),
    (_, signal) => {
      const { sides } = selection;
      return sides && computeJudgeAgreement(...attachDatabases(sides, signal)).then((result) => ({ sides, result }));
    },
  );
</script>

<div class="controls">
  <MetricSelect
    label="Second judge's scores"
    judgeLabel="Scored by"
    manifest={otherSession.manifest}
    metrics={candidates}
    value={selection.sides?.[1].measure.metric.name ?? ""}
    extraOptions={[["", "Choose…"]]}
    onchange={(bmetric) => router.set({ bmetric })}
  />
  <a class="button" href={router.href({ judge: "1" }, "run")}>Score this set with another judge</a>
</div>
{#if selection.error || agreementQuery.error}
  <ErrorNotice error={selection.error ?? agreementQuery.error} />
{:else if !selection.sides}
  <p class="panel placeholder">
    {measure.metric.label} has been scored only once. Score the set with another judge to see how far they agree.
  </p>
{:else if !agreementQuery.value}
  <div class="panel" aria-busy="true"><QueryLoadingIndicator /></div>
{:else if agreementQuery.value.result.pairs.length === 0}
  <p class="panel placeholder">No trajectory in this set has both scores.</p>
{:else}
  <div class="stack" aria-busy={agreementQuery.loading}><JudgeAgreement {...agreementQuery.value} /></div>
{/if}
