<script lang="ts">
  import type { ActiveCallStatus } from "../../../batch/active-call";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import { describeCaller } from "./batch-status";
  import CallStatus from "./CallStatus.svelte";

  /** Only the end of a long reply is rendered while it streams. */
  const MAX_CHARACTERS = 6000;

  let { call }: { call: ActiveCallStatus } = $props();
  const getTail = (text: string): string =>
    text.length > MAX_CHARACTERS ? `…${text.slice(-MAX_CHARACTERS).toWellFormed()}` : text;
</script>

<div class="call" role="group" aria-label="{describeCaller(call)}, in progress">
  <b>{describeCaller(call)}</b>
  <div class="status"><CallStatus {call} /></div>
  {#if call.reasoning}<p class="muted reasoning"><VerbatimText text={getTail(call.reasoning)} /></p>{/if}
  {#if call.text}<p><VerbatimText text={getTail(call.text.trimStart())} /></p>{/if}
</div>

<style>
  .call {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    padding: 10px 14px;
    border: 1px dashed var(--edge);
    border-radius: 8px;
  }
  b,
  .status {
    font-size: 12px;
  }
  /* Last, because the transcript is scrolled to the bottom while text streams. */
  .status {
    order: 1;
  }
  .reasoning {
    padding-left: 10px;
    border-left: 2px solid var(--reason);
  }
</style>
