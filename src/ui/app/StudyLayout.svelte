<script lang="ts">
  import { untrack } from "svelte";
  import { MediaQuery } from "svelte/reactivity";
  import { type ViewState, readViewState } from "../../view-state/view-state";
  import ErrorNotice from "../components/controls/ErrorNotice.svelte";
  import { FileReadCounter } from "../services/session/file-resource.svelte";
  import { type Session, provideSession } from "../services/session/session";
  import FilesAddedNotice from "../features/import/FilesAddedNotice.svelte";
  import StudyBanners from "./StudyBanners.svelte";
  import FacetSidebar from "../features/filter/FacetSidebar.svelte";
  import FilterBar from "../features/filter/FilterBar.svelte";
  import AppHeader from "./AppHeader.svelte";
  import VersionNotice from "./VersionNotice.svelte";
  import ViewHost from "./ViewHost.svelte";
  import { FACETED_VIEWS } from "../services/session/faceted-views";
  import { formatRoute } from "../../view-state/route";
  import { useServices } from "./service-context";

  /** One file read often triggers another, so the engine starts only after this long with none pending. */
  const ENGINE_START_DELAY_MS = 40;

  const props: { session: Session; viewName: string } = $props();
  const { library, router, getStore } = useServices();
  const session = provideSession(untrack(() => props.session));
  const { manifest, queryManager } = session;
  const hasRows = manifest.trajectories > 0;

  const parsedState = $derived.by((): { view?: ViewState; error?: unknown } => {
    try {
      return { view: readViewState(manifest, router.params) };
    } catch (error) {
      return { error };
    }
  });
  // A view that is being unmounted may read its state once more.
  let lastView: ViewState | undefined;
  const view = $derived.by(() => (lastView = parsedState.view ?? lastView));

  const wideViewport = new MediaQuery("min-width: 900px");
  const showsFacetsByDefault = $derived(wideViewport.current && FACETED_VIEWS.includes(props.viewName));
  // On a narrow screen the facets cover the view, so they close when it changes.
  let showFacets = $derived.by(() => (void props.viewName, showsFacetsByDefault));

  const fileReads = getStore(FileReadCounter);
  let isEngineStarted = false;
  $effect(() => {
    if (isEngineStarted || fileReads.pendingCount > 0 || !hasRows) return;
    const timer = setTimeout(() => {
      isEngineStarted = true;
      void session.startEngine();
    }, ENGINE_START_DELAY_MS);
    return () => clearTimeout(timer);
  });
  $effect(() => () => queryManager.close());
</script>

<AppHeader viewName={props.viewName} {session} />
{#if hasRows}<FilterBar view={parsedState.view} bind:showFacets />{/if}
<div class="body">
  {#if hasRows && showFacets && parsedState.view}<FacetSidebar view={view!} />{/if}
  {#key props.viewName}
    <main>
      <VersionNotice />
      <FilesAddedNotice />
      <StudyBanners viewName={props.viewName} view={hasRows ? parsedState.view : undefined} />
      {#if parsedState.view}
        <ViewHost viewName={props.viewName} {view} />
      {:else}
        <div class="page">
          <ErrorNotice error={parsedState.error} />
          <p>
            This link does not fit the study.
            <a href={formatRoute({ ...router.route, params: library.getRouteParams(session.studySummary) })}>
              Open the view with its defaults
            </a>.
          </p>
        </div>
      {/if}
    </main>
  {/key}
</div>

<style>
  .body {
    position: relative;
    display: flex;
    flex: 1;
    min-height: 0;
  }
</style>
