<script lang="ts">
  import type { ViewState } from "../../view-state/view-state";
  import ErrorNotice from "../components/controls/ErrorNotice.svelte";
  import { hasSession, useSession } from "../services/session/session";
  import EmptyStudyPage from "./EmptyStudyPage.svelte";
  import { useFileResource } from "../services/session/file-resource.svelte";
  import { EMPTY_STUDY_VIEWS, VIEW_TITLES, loadView } from "./view-registry";

  let { viewName, view }: { viewName: string; view?: ViewState } = $props();
  const viewResource = useFileResource(() => loadView(viewName));
  const View = $derived(viewResource.loading ? undefined : viewResource.value);
  // The query engine never starts for such a study, so a view that queries it would load for ever.
  const isStudyEmpty = hasSession() && useSession().manifest.trajectories === 0;
</script>

{#if isStudyEmpty && VIEW_TITLES.has(viewName) && !EMPTY_STUDY_VIEWS.includes(viewName)}
  <EmptyStudyPage {viewName} />
{:else if viewResource.error}
  <div class="page"><ErrorNotice error={viewResource.error} retry={() => location.reload()} /></div>
{:else if View}
  {#key View}
    <svelte:boundary onerror={(error) => console.error(error)}>
      <View view={view!} />
      {#snippet failed(error, reset)}
        <div class="page"><ErrorNotice {error} retry={reset} /></div>
      {/snippet}
    </svelte:boundary>
  {/key}
{/if}
