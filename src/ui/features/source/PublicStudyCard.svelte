<script lang="ts">
  import { online } from "svelte/reactivity/window";
  import { type PublicStudy, getPublicStudyUrl, loadPublicStudyParams } from "../../../sources/public-studies";
  import { formatByteSize } from "../../../util/format";
  import { formatRoute } from "../../../view-state/route";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { SourceRequests } from "./source-requests.svelte";

  let { publicStudy }: { publicStudy: PublicStudy } = $props();
  const { library, getStore } = useServices();
  const { title, summary, repository, commit, licence, credit, bytes } = $derived(publicStudy);
  // The commit may be abbreviated. The title tells this study from the user's own import of the same repository.
  const storedStudy = $derived(
    library.storedStudies?.find((stored) => stored.title === title && stored.source?.url.includes(`/tree/${commit}`)),
  );
  let error = $state.raw<unknown>();

  function openPublicStudy(): void {
    loadPublicStudyParams(publicStudy).then(
      (params) => getStore(SourceRequests).open(params),
      (cause) => (error = cause),
    );
  }
</script>

<section class="panel stack" aria-label={title}>
  <h3>{title}</h3>
  <p class="muted summary">{summary}</p>
  <small class="muted">
    {credit} · {licence} ·
    <a href={getPublicStudyUrl(publicStudy)} target="_blank" rel="noreferrer" aria-label="{repository} on GitHub">
      GitHub
    </a>
  </small>
  <div class="row">
    {#if storedStudy}
      <a class="button" href={formatRoute({ view: "overview", params: library.getRouteParams(storedStudy) })}>Open</a>
      <span class="tag">downloaded</span>
    {:else if online.current}
      <button onclick={openPublicStudy}>Download and open</button>
      <span class="muted numeric">about {formatByteSize(bytes)}</span>
    {:else}
      <span class="tag warn">Needs a connection</span>
    {/if}
  </div>
  {#if error}<ErrorNotice {error} />{/if}
</section>

<style>
  section {
    overflow-wrap: anywhere;
  }
  h3 {
    font-size: 16px;
  }
  .summary {
    flex: 1;
  }
</style>
