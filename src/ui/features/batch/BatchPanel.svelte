<script lang="ts">
  import { type Snippet, untrack } from "svelte";
  import { describeSpendingLimit, describeSpending } from "../../../batch/budget";
  import { isSimulatedModel } from "../../../models/model-config";
  import type { StudySummary } from "../../../study/catalogue";
  import { formatCount, formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { describeBatchStatus, formatStartTime } from "./batch-status";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import { withBatchWorker } from "./batch-worker";
  import BatchActivity from "./BatchActivity.svelte";
  import { BatchRegistry } from "./batch-registry.svelte";
  import BatchTitle from "./BatchTitle.svelte";
  import type { BatchController } from "./batch-controller.svelte";
  import LiveRuns from "./LiveRuns.svelte";
  import ResumeForm from "./ResumeForm.svelte";
  import RunningRates from "./RunningRates.svelte";
  import BatchStudyNotice from "./BatchStudyNotice.svelte";

  const OTHER_TAB_POLL_MS = 1000;

  interface Props {
    batch: BatchController;
    /** False if the parent view renders the rates itself. */
    showRates?: boolean;
    /** False if the replies must not be read while they stream. */
    showTranscripts?: boolean;
    /** Further actions on the study, rendered before the "Open" and "Download" buttons. */
    studyActions?: Snippet<[StudySummary]>;
    /** Rendered between the progress section and the transcripts. */
    children?: Snippet;
  }
  let { batch, showRates = true, showTranscripts = true, studyActions, children }: Props = $props();
  const services = useServices();
  const { router, library, getStore } = services;
  const batchRegistry = getStore(BatchRegistry);

  const { models, outcome, startedAt, limits } = $derived(batch.stored);
  const { done, total, failed, spent } = $derived(batch.progress);
  const { isIdle, isFinished } = $derived(batch);
  const finishedRuns = $derived(batch.summaries.list);
  const isRunning = $derived(batch.phase === "running" || batch.phase === "interrupting");
  /** Unlike `isIdle`, a download or a rename does not change it, so the resume form keeps its input. */
  const isInactive = $derived(!isRunning && !batch.isLockedByOtherTab);

  const summariesResource = useAsyncResource(
    () => (void [batch, isInactive], untrack(() => batch.summaries.readAll())),
  );
  const journalState = useAsyncResource(async () => {
    // Reads every call record, so it is skipped where there is nothing to resume or retry.
    if (!isInactive || (isFinished && failed === 0)) return undefined;
    const { stored, journal } = untrack(() => ({ stored: batch.stored, journal: batch.journal }));
    // A second judge's conversations are in its source study.
    const canHaveUnjudgedRuns = !isFinished && !stored.source;
    return withBatchWorker(services, stored, journal, async (worker) => ({
      ...(await worker.call((api) => api.readState())),
      unjudgedRuns: canHaveUnjudgedRuns ? await worker.call((api) => api.readUnjudgedRuns()) : [],
    }));
  });
  const details = $derived(journalState.loading ? undefined : journalState.value);
  const failedCount = $derived(details?.failedJobCount ?? failed ?? 0);
  const unjudgedRuns = $derived(details?.unjudgedRuns ?? []);

  $effect(() => {
    if (!batch.isLockedByOtherTab) return;
    const pollOtherTab = (): void =>
      void batchRegistry.refresh().then(() => batch.summaries.readNew().catch(summariesResource.retry));
    const timer = setInterval(pollOtherTab, OTHER_TAB_POLL_MS);
    return () => clearInterval(timer);
  });

  async function openStudy(): Promise<void> {
    const study = await batch.ensureStudy();
    if (!study) return;
    library.reopenCount++;
    router.navigate({
      view: batch.stored.routeParams.design ? "effects" : "overview",
      params: library.getRouteParams(study),
    });
  }
</script>

<section class="panel stack" aria-label="Progress">
  <div class="row">
    <BatchTitle {batch} />
    <span class={["tag", { active: !isIdle || isFinished }]} role="status">{describeBatchStatus(batch)}</span>
    {#if models.some(isSimulatedModel)}<span class="tag warn">simulated</span>{/if}
    <span class="row actions">
      {#if isRunning}
        <button
          disabled={batch.phase === "interrupting"}
          title="Calls in flight finish first"
          onclick={() => batch.interrupt("pause")}
        >
          Pause
        </button>
        <button title="Abandons calls in flight, and keeps what has finished" onclick={() => batch.interrupt("stop")}>
          Stop
        </button>
      {:else if isIdle && finishedRuns.length > 0}
        {#if batch.study}{@render studyActions?.(batch.study)}{/if}
        {#if IS_PERSISTENT}<button onclick={openStudy}>
            {isFinished ? "Open the study" : "Open what has finished"}
          </button>{/if}
        <button onclick={() => batch.downloadStudy()}><Icon name="download" />Download</button>
      {/if}
    </span>
  </div>
  <progress value={done} max={total || 1} aria-label="Runs finished"></progress>
  <p class="numeric">
    <b>{formatCount(done)} of {formatCount(total)} finished</b>
    <span class="muted">
      · {describeSpending(spent)}{describeSpendingLimit(limits.cap, spent)} · started {formatStartTime(startedAt)}
    </span>
  </p>
  {#if batch.error}<ErrorNotice error={batch.error} />{/if}
  {#each [summariesResource, journalState].filter(({ error }) => error) as { error, retry }, index (index)}
    <ErrorNotice {error} {retry} />
  {/each}
  <BatchActivity {batch} />
  {#if batch.phase === "interrupting"}
    <p class="muted">A call that receives no data for 30 s is abandoned. Stop abandons every call now.</p>
  {/if}

  {#if isIdle}
    {#if outcome?.reason === "failed"}
      <ErrorNotice error={outcome.message} />
    {:else if !outcome}
      <Notice>
        Its tab was closed. Every stored reply is kept, so resuming pays again only for calls that were in flight.
      </Notice>
    {:else if !["finished", "paused", "stopped"].includes(outcome.reason)}
      <Notice level="warn">{escapeInvisibleCharacters(outcome.message)} Every stored reply is kept.</Notice>
    {/if}
    <BatchStudyNotice {batch} />
  {/if}
  {#if failedCount > 0}
    <Notice level="warn">
      {formatPlural(failedCount, "run has", "runs have")} a failed call to a model or judge.
      {#if isInactive}A retry continues from the stored replies.{/if}
    </Notice>
  {/if}
  {#if unjudgedRuns.length > 0}
    <Notice>
      {formatPlural(unjudgedRuns.length, "conversation awaits", "conversations await")} a judge. Read them below, or
      <button class="link" disabled={!isIdle} onclick={() => batch.downloadUnjudgedRuns()}>
        download them unjudged
      </button>.
    </Notice>
  {/if}
  {#if isInactive && (!isFinished || failedCount > 0)}
    {#key batch}
      <fieldset class="stack" disabled={!isIdle}><ResumeForm {batch} roles={details?.roles} {failedCount} /></fieldset>
    {/key}
  {/if}
</section>

{#if showRates && finishedRuns.length > 0}
  <RunningRates runs={finishedRuns} plannedCount={total} isComplete={isFinished && finishedRuns.length >= done} />
{:else if !isFinished && finishedRuns.length > 0}
  <Notice level="warn">
    Incomplete: the results below cover {formatCount(done)} of {formatPlural(total, "planned run")}.
  </Notice>
{/if}
{@render children?.()}
{#if showTranscripts}{#key batch}<LiveRuns {batch} {unjudgedRuns} />{/key}{/if}

<style>
  .actions {
    min-height: 30px;
    margin-left: auto;
  }
  .active {
    background: var(--accent-wash);
    color: var(--accent);
  }
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }
</style>
