<script lang="ts">
  import { untrack } from "svelte";
  import type { StudySummary } from "../../study/catalogue";
  import { readLinkedDerivations } from "../../view-state/linked-derivations";
  import Tooltip from "../components/charts/Tooltip.svelte";
  import ErrorNotice from "../components/controls/ErrorNotice.svelte";
  import DropZone from "../features/import/DropZone.svelte";
  import AppHeader from "./AppHeader.svelte";
  import JobDialog from "./JobDialog.svelte";
  import MissingStudy from "./MissingStudy.svelte";
  import StudyLayout from "./StudyLayout.svelte";
  import ViewHost from "./ViewHost.svelte";
  import { STANDALONE_VIEWS } from "./view-registry";
  import { RemoteStudyConsent } from "../services/site/remote-study-consent.svelte";
  import { isStoredStudy } from "../services/storage/study-record";
  import { useAsyncResource } from "../services/session/async-resource.svelte";
  import { type WorkspaceImporter, openSession } from "../services/session/session";
  import { type Services, provideServices } from "./service-context";

  const props: { services: Services } = $props();
  const services = provideServices(untrack(() => props.services));
  const { library, router, getStore } = services;
  const remoteStudyConsent = getStore(RemoteStudyConsent);

  const importWorkspace: WorkspaceImporter = async (...args) =>
    (await import("../features/offline/workspace-file")).importWorkspace(services, ...args);

  // A link with a source goes to the source page, which replaces it with the study once that is in this browser.
  const sourceKey = $derived(router.params.source ? JSON.stringify(router.params) : undefined);

  // A stored study stays on the version that was opened until the link names another study or it is reopened.
  let pinned: { requestKey: string; studySummary?: StudySummary } | undefined;
  const selectedStudy = $derived.by(() => {
    const hasNoStudy = router.route.view === "studies" || sourceKey !== undefined;
    const requestKey = JSON.stringify([hasNoStudy, router.params.study, router.params.h, library.reopenCount]);
    if (pinned?.requestKey !== requestKey || !pinned.studySummary || !isStoredStudy(pinned.studySummary))
      pinned = { requestKey, studySummary: hasNoStudy ? undefined : library.find(router.params) };
    return pinned.studySummary;
  });
  const unconfirmedUrl = $derived(remoteStudyConsent.findUnconfirmedUrl(selectedStudy?.id));
  // Refreshing the library creates new objects for the same studies, so the session depends on this string instead.
  const versionId = $derived(
    selectedStudy &&
      !unconfirmedUrl &&
      `${selectedStudy.id} ${isStoredStudy(selectedStudy) ? selectedStudy.storageId : selectedStudy.hash} ${JSON.stringify(readLinkedDerivations(router.params))}`,
  );
  const viewName = $derived(router.route.view || (selectedStudy || router.params.study ? "overview" : "studies"));
  const sessionResource = useAsyncResource((signal) =>
    versionId
      ? openSession(
          services,
          untrack(() => selectedStudy!),
          signal,
          importWorkspace,
        )
      : undefined,
  );
  const session = $derived(sessionResource.loading ? undefined : sessionResource.value);
  const requiresStudy = $derived(
    viewName !== "studies" && (!STANDALONE_VIEWS.includes(viewName) || router.params.study !== undefined),
  );
</script>

{#snippet errorPage(error: unknown, retry?: () => void)}
  <div class="page">
    <ErrorNotice {error} {retry} />
    <p><a href="#/studies">All studies</a></p>
  </div>
{/snippet}

{#if session}
  {#key session}<StudyLayout {session} {viewName} />{/key}
{:else}
  <AppHeader viewName={sourceKey || unconfirmedUrl ? "studies" : viewName} />
  <main>
    {#if sourceKey}
      {#key sourceKey}
        {#await import("../features/source/SourcePage.svelte") then { default: SourcePage }}
          <svelte:boundary>
            {#if library.storedStudies}<SourcePage />{/if}
            {#snippet failed(error)}{@render errorPage(error)}{/snippet}
          </svelte:boundary>
        {:catch error}
          {@render errorPage(error, () => location.reload())}
        {/await}
      {/key}
    {:else if unconfirmedUrl}
      {#await import("../features/source/RemoteStudyPrompt.svelte") then { default: RemoteStudyPrompt }}
        <RemoteStudyPrompt url={unconfirmedUrl} />
      {:catch error}
        {@render errorPage(error, () => location.reload())}
      {/await}
    {:else if sessionResource.error}
      {@render errorPage(sessionResource.error, sessionResource.retry)}
    {:else if selectedStudy || (requiresStudy && !library.storedStudies)}
      <p class="placeholder" role="status">Opening the study…</p>
    {:else if requiresStudy}
      <MissingStudy />
    {:else}
      <ViewHost {viewName} />
    {/if}
  </main>
{/if}
<DropZone {session} />
<JobDialog />
<Tooltip />
