<script lang="ts">
  import { formatMegabytes, computeStudySize } from "../../../publish/study-size";
  import { formatStudyId, toStudySummary } from "../../../study/catalogue";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import { getSourceUrl } from "../../services/site/hosted-study";
  import { canInstallApp, installApp } from "../../services/site/install-app";
  import { createIndexedDbFileStore } from "../../services/storage/study-storage";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { OfflineDownloads } from "./offline-downloads.svelte";

  const { library, getStore } = useServices();
  const session = useSession();
  const { study, studySummary, isLocal, queryManager } = session;
  const canSaveOffline = !isLocal && canInstallApp();
  const sourceUrl = getSourceUrl(studySummary);
  const hasOfflineCopy = $derived(library.storedStudies?.some(({ hash }) => hash === study.hash));
  const hasOutdatedCopy = $derived(library.storedStudies?.some((stored) => stored.sourceUrl === sourceUrl));
  // Deferred until the query engine has loaded, because it fetches the checksum list.
  const studySize = useAsyncResource(() =>
    canSaveOffline && queryManager.isReady ? computeStudySize(study) : undefined,
  );
  const downloadsByHash = getStore(OfflineDownloads).byHash;
  const activeDownload = $derived(downloadsByHash[study.hash]);
  let saveError = $state.raw<unknown>();

  async function saveOfflineCopy(): Promise<void> {
    downloadsByHash[study.hash] = { controller: new AbortController(), fraction: 0 };
    const downloadState = downloadsByHash[study.hash]!;
    const { signal } = downloadState.controller;
    saveError = undefined;
    try {
      const [{ storeStudy }, { copyStudy }] = await Promise.all([
        import("../../services/storage/store-study"),
        import("../../../study/copy"),
      ]);
      // Request persistent storage, or the browser may evict the copy.
      void navigator.storage?.persist();
      await storeStudy(
        library,
        async (storageId) => {
          const reportProgress = (fraction: number): void => {
            signal.throwIfAborted();
            downloadState.fraction = fraction;
          };
          await Promise.all([installApp(), copyStudy(study, createIndexedDbFileStore(storageId), reportProgress)]);
          signal.throwIfAborted();
          return toStudySummary(study, formatStudyId(study));
        },
        { base: session, sourceUrl },
      );
    } catch (error) {
      if (!signal.aborted) saveError = error;
    }
    if (!signal.aborted) cancelDownload();
  }

  function cancelDownload(): void {
    downloadsByHash[study.hash]?.controller.abort();
    downloadsByHash[study.hash] = undefined;
  }
</script>

{#if canSaveOffline}
  <div class="row" role="status">
    {#if activeDownload}
      <progress value={activeDownload.fraction} aria-label="Keeping offline"></progress>
      {#if studySize.value}<span class="muted numeric">
          {formatMegabytes(activeDownload.fraction * studySize.value)} of {formatMegabytes(studySize.value)}
        </span>{/if}
      <button onclick={cancelDownload}>Cancel</button>
    {:else if hasOfflineCopy}
      <span class="tag">Kept offline</span>
    {:else}
      <button onclick={saveOfflineCopy}>
        <Icon name="download" /> Keep offline{#if studySize.value}<span class="muted">
            {formatMegabytes(studySize.value)}
          </span>{/if}
      </button>
      {#if hasOutdatedCopy}<span class="tag warn">The copy that you kept is of an earlier version</span>{/if}
    {/if}
  </div>
  {#if saveError}<ErrorNotice error={saveError} retry={saveOfflineCopy} />{/if}
{/if}

<style>
  progress {
    width: 120px;
  }
</style>
