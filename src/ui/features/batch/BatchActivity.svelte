<!-- What a running batch is waiting for: storage, its preflight, or a slow or failing call. -->
<script lang="ts">
  import { greatest } from "d3-array";
  import { PREFLIGHT_JOB_ID } from "../../../batch/probe";
  import { formatCount, escapeInvisibleCharacters } from "../../../util/format";
  import Notice from "../../components/controls/Notice.svelte";
  import { isCallDelayed } from "./batch-status";
  import CallStatus from "./CallStatus.svelte";
  import type { BatchController } from "./batch-controller.svelte";

  let { batch }: { batch: BatchController } = $props();
  const calls = $derived(batch.snapshot?.activeCalls ?? []);
  const preflightCalls = $derived(calls.filter(({ job }) => job === PREFLIGHT_JOB_ID));
  const delayedCalls = $derived(calls.filter((call) => call.job !== PREFLIGHT_JOB_ID && isCallDelayed(call)));
  const oldestCall = $derived(greatest(delayedCalls, ({ elapsedMs }) => elapsedMs));
</script>

{#if batch.snapshot?.storageError}
  <Notice level="danger">
    The batch cannot store its work: {escapeInvisibleCharacters(batch.snapshot.storageError.replace(/\.$/, ""))}. It
    holds the replies in memory, and continues when storage works again. Stopping or closing this tab discards them.
  </Notice>
{/if}
{#if preflightCalls.length > 0}
  <div role="group" aria-label="Preflight">
    <Notice>
      <b>Checking that each model answers</b>
      {#each preflightCalls as call, index (index)}<CallStatus {call} />{/each}
    </Notice>
  </div>
{/if}
{#if oldestCall}
  <div role="group" aria-label="Delayed calls">
    <Notice level="warn">
      <b>
        {delayedCalls.length === 1
          ? "1 call is delayed"
          : `${formatCount(delayedCalls.length)} calls are delayed. The oldest:`}
      </b>
      <CallStatus call={oldestCall} />
    </Notice>
  </div>
{/if}
