<script lang="ts">
  import { listExaminedMeasures, filterResultsWithFindings, runScoreChecks } from "../../../analysis/health/health";
  import { runTranscriptChecks } from "../../../analysis/health/transcripts";
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import { buildRowListQuery } from "../../../query/row-list";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatCount, formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import FindingCard from "./FindingCard.svelte";
  import { getHealthCheckInputs } from "./health-check-inputs";
  import { TranscriptScanner } from "./transcript-scanner";

  let { view }: { view: ViewState } = $props();
  const { study, manifest } = useSession();
  const scanner = useServices().getStore(TranscriptScanner);
  const scoreChecks = useDatabaseTask(
    () => getHealthCheckInputs(view),
    (database) => runScoreChecks(database, view),
  );
  let scannedCount = $state(0);
  const transcriptScan = useAsyncResource((signal) => scanner.scan(study, signal, (n) => (scannedCount = n)));
  const isWholeStudy = $derived(view.slice.where === "true");
  const filteredRows = useQuery(() => (isWholeStudy ? undefined : buildRowListQuery(view.slice, undefined)));
  const transcriptChecks = $derived(
    transcriptScan.value && (isWholeStudy || filteredRows.value)
      ? runTranscriptChecks(transcriptScan.value, filteredRows.value && new Set(filteredRows.value))
      : [],
  );
  // Transcript findings arrive later, so they are appended to avoid a layout shift.
  const resultsWithFindings = $derived([
    ...filterResultsWithFindings(scoreChecks.value ?? []),
    ...filterResultsWithFindings(transcriptChecks),
  ]);
  const resultsWithoutFindings = $derived(
    [...(scoreChecks.value ?? []), ...transcriptChecks].filter(({ finding }) => !finding),
  );
  const checkedMeasures = $derived(listExaminedMeasures(view));
</script>

<div class="page" aria-busy={scoreChecks.loading || filteredRows.loading}>
  <h1>Study health</h1>
  <p class="muted prose">
    What could make {isWholeStudy ? "this study's" : "this set's"} figures mislead. Each finding leads to its trajectories.
    {#if checkedMeasures.length > 0}
      Rates examined: {checkedMeasures.length > 4
        ? formatPlural(checkedMeasures.length, "metric")
        : checkedMeasures.map(formatMeasureLabel).join(", ")}.
    {/if}
  </p>
  {#if scoreChecks.error}
    <ErrorNotice error={scoreChecks.error} retry={scoreChecks.retry} />
  {:else if !scoreChecks.value}
    <QueryLoadingIndicator />
  {:else if filteredRows.value?.length === 0}
    <p class="panel placeholder">This set has no trajectories. Widen the filter.</p>
  {:else}
    <div class="stack stale">
      {#each resultsWithFindings as { finding, ...metadata } (metadata.id)}<FindingCard
          {view}
          {metadata}
          {finding}
        />{/each}
      {#if transcriptScan.error}
        <ErrorNotice error={transcriptScan.error} retry={transcriptScan.retry} />
      {:else if transcriptScan.loading}
        <label class="panel stack muted">
          Reading transcripts for duplicates and quotes: {formatCount(scannedCount)} of {formatCount(
            manifest.trajectories,
          )}
          <progress value={scannedCount} max={manifest.trajectories}></progress>
        </label>
      {/if}
      <section class="panel stack" aria-label="Other checks">
        <h2>{resultsWithFindings.length === 0 && transcriptScan.value ? "No check found anything" : "Other checks"}</h2>
        {#each resultsWithoutFindings as { id, name, skipped, why, method } (id)}
          <details>
            <summary>
              <span class={["tag", { passed: !skipped }]}>{skipped ? "Not checked" : "None found"}</span>
              {name}{#if skipped}<span class="muted">. {skipped}</span>{/if}
            </summary>
            <p class="muted prose">{why} {method}</p>
          </details>
        {/each}
      </section>
    </div>
  {/if}
</div>

<style>
  .tag {
    width: 92px;
    margin-right: 6px;
    text-align: center;
  }
  .passed {
    color: var(--ink);
    background: color-mix(in srgb, var(--good) 18%, transparent);
  }
  details p {
    padding: 6px 0 0 14px;
  }
</style>
