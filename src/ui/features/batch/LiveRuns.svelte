<script lang="ts">
  import { untrack } from "svelte";
  import type { ActiveCallStatus } from "../../../batch/active-call";
  import { toTranscriptMessages } from "../../../models/chat-messages";
  import { type Run, formatRunLabel } from "../../../audit/run";
  import { getMetricLabel } from "../../../audit/run-study";
  import { EXCLUSION_REASON_LABELS } from "../../../query/format-estimates";
  import { readScoredResult } from "../../../runner/results";
  import { formatCount, formatPlural } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import Conversation from "../../components/transcript/Conversation.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { describeCallTiming, isCallDelayed } from "./batch-status";
  import type { BatchController } from "./batch-controller.svelte";
  import LiveCall from "./LiveCall.svelte";
  import type { ActiveJob } from "./run-tasks";
  import RunTranscript from "./RunTranscript.svelte";
  import type { RunSummary } from "./running-rates";

  const PAGE_SIZE = 100;

  let { batch, unjudgedRuns }: { batch: BatchController; unjudgedRuns: Run[] } = $props();
  let selectedId = $state<string>();
  let visibleCount = $state(PAGE_SIZE);
  const activeJobs = $derived(batch.snapshot?.activeJobs ?? []);
  const finishedRuns = $derived(batch.summaries.list.toReversed());
  const jobIds = $derived([
    ...activeJobs.map(({ job }) => job),
    ...unjudgedRuns.map(({ id }) => id),
    ...finishedRuns.map(({ job }) => job),
  ]);
  // Without a selection, the oldest running job is displayed.
  const displayedId = $derived(selectedId !== undefined && jobIds.includes(selectedId) ? selectedId : jobIds[0]);
  const activeJob = $derived(activeJobs.find(({ job }) => job === displayedId));
  const messageCount = $derived(activeJob?.messageCount);
  const finishedRun = $derived(activeJob ? undefined : finishedRuns.find(({ job }) => job === displayedId));
  const unjudgedRun = $derived(unjudgedRuns.find(({ id }) => id === displayedId));

  const content = useAsyncResource(async () => {
    const id = displayedId;
    if (finishedRun) return { id, result: await readScoredResult(batch.journal, id) };
    if (messageCount === undefined) return { id, result: unjudgedRun };
    return { id, messages: toTranscriptMessages((await untrack(() => batch.getMessages(id))) ?? []) };
  });
  const { result, messages } = $derived(content.value?.id === displayedId ? (content.value ?? {}) : {}) as Partial<
    NonNullable<typeof content.value>
  >;

  const listCalls = (id: string): ActiveCallStatus[] =>
    batch.snapshot?.activeCalls.filter(({ job }) => job === id) ?? [];

  function describeActiveJob({ job, replyCount }: ActiveJob): string {
    const calls = listCalls(job);
    const isJudging = calls.some(({ conversation }) => conversation.startsWith("judge/"));
    const call = calls.find(isCallDelayed) ?? calls[0];
    const statusText = isJudging ? "being judged" : formatPlural(replyCount, "reply", "replies");
    return call ? `${statusText} · ${describeCallTiming(call)}` : statusText;
  }

  function listFlags({ scores }: RunSummary): string[] {
    return [...scores].flatMap(([metric, { value, isFlagged }]) =>
      isFlagged ? [`${getMetricLabel(metric)} ${value}`] : [],
    );
  }
</script>

{#snippet item(id: string, label: string, detail: string, tags: string[] = [])}
  <li>
    <button aria-pressed={id === displayedId} onclick={() => (selectedId = id)}>
      <WrappedLabel text={label} />
      <span class="row">
        {#each tags as tag (tag)}<span class="tag warn">{tag}</span>{/each}
        {#if detail}<span class="muted numeric detail">{detail}</span>{/if}
      </span>
    </button>
  </li>
{/snippet}

{#if jobIds.length > 0}
  <section class="panel" aria-label="Transcripts">
    <div class="list">
      {#if activeJobs.length > 0}
        <h3>In progress</h3>
        <ul>
          {#each activeJobs as job (job.job)}{@render item(job.job, job.label, describeActiveJob(job))}{/each}
        </ul>
      {/if}
      {#if unjudgedRuns.length > 0}
        <h3>Awaiting a judge</h3>
        <ul aria-label="Awaiting a judge">
          {#each unjudgedRuns as run (run.id)}
            {@render item(run.id, formatRunLabel(run), formatPlural(run.transcript.messages.length, "message"))}
          {/each}
        </ul>
      {/if}
      {#if finishedRuns.length > 0}
        <h3>Finished</h3>
        <ul aria-label="Finished">
          {#each finishedRuns.slice(0, visibleCount) as run (run.job)}
            {@render item(
              run.job,
              run.label,
              run.status === "ok" ? "" : EXCLUSION_REASON_LABELS[run.status],
              listFlags(run),
            )}
          {/each}
        </ul>
        {#if finishedRuns.length > visibleCount}
          <button class="link" data-repeatable onclick={() => (visibleCount += PAGE_SIZE)}>
            Show more ({formatCount(finishedRuns.length - visibleCount)} left)
          </button>
        {/if}
      {/if}
    </div>
    {#key displayedId}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div class={["transcript", { live: activeJob }]} tabindex="0" role="group" aria-label="Transcript">
        <div class="stack">
          {#if content.error}<ErrorNotice error={content.error} retry={content.retry} />{/if}
          {#if result}<RunTranscript {result} />{/if}
          {#if messages?.length}<Conversation {messages} />{/if}
          {#each listCalls(displayedId) as call (call.conversation)}<LiveCall {call} />{/each}
        </div>
      </div>
    {/key}
  </section>
{/if}

<style>
  section {
    display: grid;
    grid-template-columns: 320px minmax(0, 1fr);
    gap: 16px;
  }
  .list,
  .transcript {
    height: min(70vh, 720px);
    overflow-y: auto;
  }
  /* A reversed column stays scrolled to its end as text arrives, until the reader scrolls up. */
  .live {
    display: flex;
    flex-direction: column-reverse;
  }
  .live > div {
    margin-bottom: auto;
  }
  h3 {
    margin: 0 0 4px;
  }
  ul {
    margin-bottom: 12px;
    padding: 0;
    list-style: none;
  }
  li button {
    flex-direction: column;
    gap: 1px;
    align-items: stretch;
    width: 100%;
    border-color: transparent;
    font-weight: 400;
    text-align: left;
    outline-offset: -2px;
  }
  li button[aria-pressed="true"] {
    border-left-color: var(--accent);
    background: var(--accent-wash);
    font-weight: 550;
  }
  .detail {
    white-space: normal;
  }
  li .row {
    gap: 2px 6px;
  }
  @media (max-width: 800px) {
    section {
      grid-template-columns: minmax(0, 1fr);
    }
    .list {
      height: auto;
      max-height: 220px;
    }
  }
</style>
