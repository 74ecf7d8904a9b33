<script lang="ts">
  import { listClusterings } from "../../../audit/clusters/columns";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import Select from "../../components/controls/Select.svelte";
  import { useSession } from "../../services/session/session";
  import { BatchRegistry } from "../batch/batch-registry.svelte";
  import BatchList from "../batch/BatchList.svelte";
  import ClusterBatch from "./ClusterBatch.svelte";
  import ClusterForm from "./ClusterForm.svelte";
  import ClusterResults from "./ClusterResults.svelte";

  const NEW_CLUSTERING = "new";

  let { view }: { view: ViewState } = $props();
  const { router, getStore } = useServices();
  const { manifest, studySummary } = useSession();
  const batchRegistry = getStore(BatchRegistry);
  const clusterings = listClusterings(manifest);
  const { batch: batchId, cluster: selectedName } = $derived(router.params);
  const batch = $derived(batchRegistry.find(batchId));
  const clustering = $derived(
    selectedName === NEW_CLUSTERING
      ? undefined
      : (clusterings.find(({ metric }) => metric.name === selectedName) ?? clusterings.at(-1)),
  );
</script>

{#if batchId}
  <p><a href={router.href({ batch: undefined })}>Back to clusters</a></p>
  {#if batch}
    {#key batch}<ClusterBatch
        {batch}
        onproposal={() => router.set({ batch: undefined, cluster: NEW_CLUSTERING }, true)}
      />{/key}
  {:else}
    <p class="panel placeholder" role="status">
      {batchRegistry.list
        ? "This browser has no such batch. A batch stays in the browser that ran it."
        : "Opening the batch…"}
    </p>
  {/if}
{:else if clustering}
  {#key clustering}
    <ClusterResults {clustering}>
      {#if clusterings.length > 1}
        <Select
          label="Clustering"
          value={clustering.metric.name}
          options={clusterings.map(({ metric }) => [metric.name, metric.label])}
          onchange={(cluster) => router.set({ cluster })}
        />
      {/if}
      <a class="button" href={router.href({ cluster: NEW_CLUSTERING })}>New clustering</a>
    </ClusterResults>
  {/key}
{:else}
  {#if clusterings.length > 0}<p>
      <a href={router.href({ cluster: undefined })}>Back to this study's clusters</a>
    </p>{/if}
  <ClusterForm {view} />
  <BatchList
    sourceId={studySummary.id}
    kinds={["cluster-proposal", "cluster"]}
    href={({ id }) => router.href({ batch: id })}
  />
{/if}
