<script lang="ts">
  import { formatRoute } from "../../../view-state/route";
  import Notice from "../../components/controls/Notice.svelte";
  import { useServices } from "../../app/service-context";
  import { getInvestigateRoute } from "./routes";
  import type { StoredEnvironment } from "../../services/storage/environment-storage";
  import { EnvironmentStore } from "./environment-store.svelte";

  let { id }: { id: string } = $props();
  const { router, getStore } = useServices();
  const environmentStore = getStore(EnvironmentStore);
  const conflict = $derived(environmentStore.conflicts[id]);

  function restoreAsCopy(version: StoredEnvironment): void {
    environmentStore.setConflict(id, undefined);
    router.navigate(getInvestigateRoute(router, { env: environmentStore.addCopy(version), tab: "yaml" }));
  }
</script>

{#if conflict}
  <Notice level="warn">
    {#if conflict.kind === "replaced"}
      Another tab has {environmentStore.findStored(id) ? "changed" : "deleted"} this environment since you edited it here.
      <button class="link" onclick={() => restoreAsCopy(conflict.version)}>Restore my version as a copy</button>
    {:else}
      Another tab edited this environment at the same time. Its version is saved separately.
      <a href={formatRoute(getInvestigateRoute(router, { env: conflict.copyId, tab: "yaml" }))}>Open that version</a>
    {/if}
    · <button class="link" onclick={() => environmentStore.setConflict(id, undefined)}>Dismiss</button>
  </Notice>
{/if}
