<script lang="ts">
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { BatchRegistry } from "../batch/batch-registry.svelte";
  import BatchPanel from "../batch/BatchPanel.svelte";
  import { getComparisonLink, getRunViewLink } from "./links";

  let { id }: { id: string } = $props();
  const { router, library, getStore } = useServices();
  const batchRegistry = getStore(BatchRegistry);
  const batch = $derived(batchRegistry.find(id));
</script>

<header class="row">
  <h1>Run</h1>
  <a href={getRunViewLink(router, {})}>All batches, or start another</a>
</header>
{#if batch}
  <BatchPanel {batch}>
    {#snippet studyActions(study)}
      {const link = $derived(getComparisonLink(library, batch, study))}
      {#if link}<a class="button primary" href={link.href}>{link.text}</a>{/if}
    {/snippet}
  </BatchPanel>
{:else if batchRegistry.error}
  <ErrorNotice error={batchRegistry.error} />
{:else}
  <p class="panel placeholder" role="status">
    {batchRegistry.list
      ? "This browser has no such batch. A batch stays in the browser that ran it."
      : "Opening the batch…"}
  </p>
{/if}

<style>
  header {
    align-items: baseline;
    justify-content: space-between;
  }
</style>
