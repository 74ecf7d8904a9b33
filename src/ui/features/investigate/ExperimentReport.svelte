<script lang="ts">
  import { formatEnvironment } from "../../../investigate/environment-file";
  import type { ExperimentReport } from "../../../investigate/report";
  import {
    FIXED_ENVIRONMENT_CAVEAT,
    listReportWarnings,
    describeExperimentConfig,
    listReportFindings,
    formatResultTable,
    formatTuningTable,
  } from "../../../investigate/report-format";
  import { renderMarkdownReport } from "../../../investigate/report-markdown";
  import { formatValueTerm } from "../../../query/filter/edit";
  import { formatRoute } from "../../../view-state/route";
  import { formatCount, toSlug, escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { downloadBlob } from "../../services/download";
  import BatchPanel from "../batch/BatchPanel.svelte";
  import type { BatchController } from "../batch/batch-controller.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import TextDiff from "./TextDiff.svelte";
  import ForestPlot from "./ForestPlot.svelte";
  import VariantResultTable from "./VariantResultTable.svelte";
  import PassageEffects from "./PassageEffects.svelte";
  import { createReportReader } from "./report-reader";
  import { getInvestigateRoute } from "./routes";
  import { EnvironmentStore } from "./environment-store.svelte";

  let { batch }: { batch: BatchController } = $props();
  const { router, library, getStore } = useServices();
  const environmentStore = getStore(EnvironmentStore);
  // A reader caches results, and a retry replaces some, so each phase gets a new one.
  const loadReport = $derived((void [batch.phase, batch.isLockedByOtherTab], createReportReader(batch.journal)));
  const finishedCount = $derived(batch.progress.done);
  const reportResource = useAsyncResource(() => (void finishedCount, loadReport()));
  const report = $derived(reportResource.value);
  const sourceEnvironment = $derived(environmentStore.find(batch.stored.routeParams.env));

  /** The URL of the trajectories of `variant`. Undefined until the batch's study is written. */
  function getRunsLink(variant: string, flagged = false): string | undefined {
    if (!batch.study || !report) return undefined;
    const q =
      formatValueTerm("variant", variant) + (flagged ? ` ${report.metric}>=${report.threshold} status:ok,cut_off` : "");
    return formatRoute({ view: "trajectories", params: { ...library.getRouteParams(batch.study), q } });
  }

  function editFrozenCopy({ environment }: ExperimentReport): void {
    router.navigate(
      getInvestigateRoute(router, { env: environmentStore.add(environment.name, formatEnvironment(environment)) }),
    );
  }
</script>

<header class="row">
  <h1>Experiment</h1>
  {#if sourceEnvironment}<a
      class="button"
      href={formatRoute(getInvestigateRoute(router, { env: sourceEnvironment.id }))}
    >
      Back to the environment
    </a>{/if}
  {#if report?.tuning && report.table.length > 0}<button onclick={() => editFrozenCopy(report)}>
      Edit a copy of the frozen one
    </button>{/if}
  {#if report}
    <button
      onclick={() =>
        downloadBlob(`${toSlug(report.title)}.md`, new Blob([renderMarkdownReport(report)], { type: "text/markdown" }))}
    >
      <Icon name="download" />Write-up
    </button>
  {/if}
</header>

<BatchPanel {batch} showRates={false}>
  {#if reportResource.error}
    <ErrorNotice error={reportResource.error} retry={reportResource.retry} />
  {:else if !report}
    <p class="placeholder" role="status">Reading the results…</p>
  {:else}
    {const hasContrast = $derived(report.table.some(({ contrast }) => contrast))}
    <section class="panel stack" aria-label="Findings">
      <h2>{report.complete ? "Findings" : "So far"}</h2>
      <ul class="findings">
        {#each listReportFindings(report) as line, i (i)}<li>{escapeInvisibleCharacters(line)}</li>{/each}
      </ul>
      {#if report.table.length > 0}<VariantResultTable
          label="Fresh runs"
          cells={formatResultTable(report)}
          {getRunsLink}
        />{/if}
      {#each listReportWarnings(report) as line, i (i)}<Notice level="warn">
          {escapeInvisibleCharacters(line)}
        </Notice>{/each}
      {#if report.misses.length > 0}
        <details>
          <summary>The commonest calls that matched no rule</summary>
          {#each report.misses as { call, times: callCount } (call)}<p class="mono prose">
              {formatCount(callCount)} × {escapeInvisibleCharacters(call)}
            </p>{/each}
        </details>
      {/if}
      <p class="muted">{escapeInvisibleCharacters(describeExperimentConfig(report))} {FIXED_ENVIRONMENT_CAVEAT}</p>
    </section>
    {#if hasContrast}<ForestPlot {report} {getRunsLink} />{/if}
    {#if report.driver?.passages.length}<PassageEffects {report} driver={report.driver} />{/if}
    {#if report.interpretation}
      <section class="panel stack" aria-label="The investigator’s reading">
        <h2>The investigator’s reading</h2>
        <p class="prose interpretation">{escapeInvisibleCharacters(report.interpretation)}</p>
        <p class="muted">A model wrote these words. The figures in them are measured.</p>
      </section>
    {/if}
    {#if report.table.length > 1}
      <section class="panel stack" aria-label="What each variant changes">
        <h2>What each variant changes</h2>
        {#each report.table.slice(1) as { variant, hypothesis, diff } (variant)}
          <p class="prose">
            <b>{escapeInvisibleCharacters(variant)}</b>
            <span class="muted">{escapeInvisibleCharacters(hypothesis ?? "")}</span>
          </p>
          <TextDiff {diff} />
        {/each}
      </section>
    {/if}
    {#if report.tuning?.rounds.length}
      <section class="panel stack" aria-label="Tuning">
        <h2>Tuning</h2>
        <VariantResultTable label="Tuning rounds" cells={formatTuningTable(report.tuning.rounds)} {getRunsLink} />
        {#each report.tuning.rounds.filter(({ diff, notes }) => diff || notes.length > 0) as { name, diff, notes } (name)}
          <h3>Revision after {name}</h3>
          {#if diff}<TextDiff {diff} />{/if}
          {#each notes as note, i (i)}<Notice level="warn">{escapeInvisibleCharacters(note)}</Notice>{/each}
        {/each}
      </section>
    {/if}
  {/if}
</BatchPanel>

<style>
  h1 {
    margin-right: auto;
  }
  .findings {
    padding-left: 18px;
    font-size: 13.5px;
    line-height: 1.6;
    overflow-wrap: anywhere;
  }
  .interpretation {
    font-size: 13.5px;
    white-space: pre-wrap;
  }
</style>
