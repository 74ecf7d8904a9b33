<script lang="ts">
  import { formatTrajectoryCount, escapeInvisibleCharacters } from "../../util/format";
  import Dialog from "../components/controls/Dialog.svelte";
  import ErrorNotice from "../components/controls/ErrorNotice.svelte";
  import Notice from "../components/controls/Notice.svelte";
  import { PendingImport } from "../features/import/pending-import.svelte";
  import { useServices } from "./service-context";

  const { foregroundJob, getStore } = useServices();
  const pendingImport = getStore(PendingImport);
</script>

{#if pendingImport.current}
  {#key pendingImport.current}
    {const { component: ImportScreen, request, close } = pendingImport.current}
    <ImportScreen {request} onclose={close} />
  {/key}
{/if}
{#if foregroundJob.title}
  <Dialog
    title={foregroundJob.error ? `${foregroundJob.title} failed` : `${foregroundJob.title}…`}
    onclose={() => foregroundJob.close()}
  >
    {#if foregroundJob.error}
      <ErrorNotice error={foregroundJob.error} />
    {:else if foregroundJob.warning}
      <Notice level="danger">
        {#each foregroundJob.warning.lines as line, index (index)}<p>{escapeInvisibleCharacters(line)}</p>{/each}
      </Notice>
    {:else if foregroundJob.progress}
      {const { done, trajectories: trajectoryCount, file } = $derived(foregroundJob.progress)}
      <progress value={done} aria-label={foregroundJob.title}></progress>
      <p class="muted clip numeric">
        {trajectoryCount ? `${formatTrajectoryCount(trajectoryCount)} · ` : ""}{escapeInvisibleCharacters(file)}
      </p>
    {:else}
      <progress aria-label={foregroundJob.title}></progress>
    {/if}
    <div class="row">
      <button onclick={() => foregroundJob.close()}>{foregroundJob.error ? "Close" : "Cancel"}</button>
      {#if foregroundJob.warning}<button onclick={foregroundJob.warning.accept}>
          {foregroundJob.warning.acceptLabel}
        </button>{/if}
    </div>
  </Dialog>
{/if}
