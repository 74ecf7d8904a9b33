<script lang="ts">
  import Notice from "../components/controls/Notice.svelte";
  import { isStoredStudy } from "../services/storage/study-record";
  import { useSession } from "../services/session/session";
  import { useServices } from "./service-context";

  const { studySummary } = useSession();
  const { library, router } = useServices();
  const status = $derived(isStoredStudy(studySummary) ? library.getVersionStatus(studySummary) : "current");

  function openCurrentVersion(): void {
    router.set({ study: studySummary.id, h: undefined }, true);
    library.reopenCount++;
  }
</script>

{#if status !== "current"}
  <div>
    <Notice level="warn">
      {#if status === "replaced"}
        <b>This study has a newer version in this browser.</b> This tab still shows the earlier one.
        <button class="link" onclick={openCurrentVersion}>Open the newer version</button>
      {:else}
        <b>This study was removed in another tab.</b> It works here until you close it; Share can still save it as a file.
      {/if}
    </Notice>
  </div>
{/if}

<style>
  div {
    margin: 12px 20px 0;
  }
</style>
