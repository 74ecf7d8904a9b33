<script lang="ts">
  import { MAX_NAME_LENGTH } from "../../../batch/limits";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Dialog from "../../components/controls/Dialog.svelte";
  import type { BatchController } from "./batch-controller.svelte";

  let { batch }: { batch: BatchController } = $props();
  /** Undefined while the dialog is closed. */
  let draft = $state<string>();
  const canRename = $derived(batch.isIdle || (batch.phase === "running" && batch.snapshot !== undefined));

  function submitTitle(event: SubmitEvent): void {
    event.preventDefault();
    if (draft !== batch.stored.title) void batch.rename(draft!);
    draft = undefined;
  }
</script>

<h2>{escapeInvisibleCharacters(batch.stored.title)}</h2>
<button class="quiet" disabled={!canRename} onclick={() => (draft = batch.stored.title)}>Rename</button>

{#if draft !== undefined}
  <Dialog title="Rename this batch" onclose={() => (draft = undefined)}>
    <form class="stack" onsubmit={submitTitle}>
      <label class="field">
        <span>Title</span>
        <input maxlength={MAX_NAME_LENGTH} autocomplete="off" bind:value={draft} />
      </label>
      <p class="muted">Its study takes this title too, unless you gave it one in Set-up.</p>
      <div class="row">
        <button class="primary" disabled={!canRename}>Save</button>
        <button type="button" onclick={() => (draft = undefined)}>Cancel</button>
      </div>
    </form>
  </Dialog>
{/if}

<style>
  h2 {
    overflow-wrap: anywhere;
  }
</style>
