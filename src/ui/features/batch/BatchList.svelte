<script lang="ts">
  import { describeSpending } from "../../../batch/budget";
  import { formatCount, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Dialog from "../../components/controls/Dialog.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { describeBatchStatus, formatStartTime } from "./batch-status";
  import { findBatchStudy } from "./batch-study";
  import { INSECURE_CONTEXT_ERROR, BatchRegistry } from "./batch-registry.svelte";
  import type { BatchController } from "./batch-controller.svelte";

  const COLLAPSED_COUNT = 4;

  interface Props {
    kinds: string[];
    /** Lists only the batches that read the study with this id. */
    sourceId?: string;
    href: (batch: BatchController) => string;
  }
  let { kinds, sourceId, href }: Props = $props();
  const { library, getStore } = useServices();
  const batchRegistry = getStore(BatchRegistry);
  const matchingBatches = $derived(
    batchRegistry.list?.filter(
      (batch) =>
        kinds.includes(batch.stored.kind) &&
        (!sourceId || batch.stored.source?.id === sourceId) &&
        batch !== batchRegistry.launching,
    ) ?? [],
  );
  let isExpanded = $state(false);
  let batchToRemove = $state.raw<BatchController>();

  async function removeBatch(batch: BatchController): Promise<void> {
    if ((await batchRegistry.remove(batch)) || batch.isLockedByOtherTab) batchToRemove = undefined;
  }

  function describeRemovalEffect(batch: BatchController): string {
    if (batch.study) return "Its study stays among your studies.";
    return findBatchStudy(library, batch.stored)
      ? "Its study stays among your studies, but runs that finished after it was written will be lost."
      : "Its runs are in no study, and will be lost.";
  }
</script>

{#if batchRegistry.error && !INSECURE_CONTEXT_ERROR}
  <ErrorNotice error={batchRegistry.error} retry={() => batchRegistry.refresh()} />
{/if}
{#if matchingBatches.length > 0}
  <section class="panel stack" aria-label="Batches in this browser">
    <h2>Batches in this browser</h2>
    <ul>
      {#each isExpanded ? matchingBatches : matchingBatches.slice(0, COLLAPSED_COUNT) as batch (batch.id)}
        {const { done, total, failed, spent } = $derived(batch.progress)}
        <li>
          <div class="row">
            <a href={href(batch)}>{escapeInvisibleCharacters(batch.stored.title)}</a>
            <span class={["tag", { warn: !batch.isFinished }]}>{describeBatchStatus(batch)}</span>
            {#if failed}<span class="tag warn">{formatCount(failed)} with a failed call</span>{/if}
            <span class="muted numeric">
              {formatCount(done)} of {formatCount(total)} · {describeSpending(spent)} · {formatStartTime(
                batch.stored.startedAt,
              )}
            </span>
          </div>
          <button class="quiet" disabled={!batch.isIdle} onclick={() => (batchToRemove = batch)}>Remove</button>
        </li>
      {/each}
    </ul>
    {#if !isExpanded && matchingBatches.length > COLLAPSED_COUNT}
      <p>
        <button class="link" onclick={() => (isExpanded = true)}>Show all {formatCount(matchingBatches.length)}</button>
      </p>
    {/if}
  </section>
{/if}

{#if batchToRemove}
  <Dialog title="Remove this batch?" onclose={() => (batchToRemove = undefined)}>
    <p class="prose"><b>{escapeInvisibleCharacters(batchToRemove.stored.title)}</b></p>
    <p>
      {describeRemovalEffect(batchToRemove)}
      {#if !batchToRemove.isFinished}
        The replies of its unfinished runs are deleted, and it can no longer be resumed.
      {:else if batchToRemove.progress.failed}
        Its failed calls can no longer be retried.
      {/if}
    </p>
    {#if batchToRemove.error}<ErrorNotice error={batchToRemove.error} />{/if}
    <div class="row">
      <button onclick={() => (batchToRemove = undefined)}>Keep it</button>
      <button class="primary" onclick={() => removeBatch(batchToRemove!)}>Remove</button>
    </div>
  </Dialog>
{/if}

<style>
  ul {
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    gap: 8px;
    align-items: center;
    justify-content: space-between;
    padding: 4px 0;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  li .row {
    row-gap: 2px;
  }
</style>
