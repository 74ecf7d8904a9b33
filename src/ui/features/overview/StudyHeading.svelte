<script lang="ts">
  import { formatRoute, parseRoute } from "../../../view-state/route";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Icon from "../../components/controls/Icon.svelte";
  import AddFilesButton from "../import/AddFilesButton.svelte";
  import OfflineCopyButton from "../offline/OfflineCopyButton.svelte";
  import { useSession } from "../../services/session/session";

  const { library } = useServices();
  const { manifest, studySummary } = useSession();
  const { description, source, views = [] } = manifest.setup;
  /** On a narrow screen, all but the title is collapsed so that the first chart is in view. */
  let isExpanded = $state(false);

  /** Reconstructs the untrusted `link`, so that it can only target a view of this study. */
  function getSavedViewLink(link: string): string {
    const {
      view,
      id,
      params: { study, h, ...params },
    } = parseRoute(link);
    return formatRoute({ view, id, params: { ...library.getRouteParams(studySummary), ...params } });
  }
</script>

<header class={{ collapsed: !isExpanded }}>
  <h1>{escapeInvisibleCharacters(manifest.title)}</h1>
  <button class="toggle quiet" aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
    About<Icon name={isExpanded ? "up" : "down"} />
  </button>
  <div class="row actions"><AddFilesButton /><OfflineCopyButton /></div>
  {#if description || source}
    <p>
      {escapeInvisibleCharacters(description ?? "")}
      <span class="muted">{escapeInvisibleCharacters(source ?? "")}</span>
    </p>
  {/if}
  {#if views.length > 0}
    <nav class="row" aria-label="Saved views">
      {#each views as { title, link }, i (i)}<a class="tag" href={getSavedViewLink(link)}>
          {escapeInvisibleCharacters(title)} →
        </a>{/each}
    </nav>
  {/if}
</header>

<style>
  header {
    display: flex;
    flex-wrap: wrap;
    gap: 6px 8px;
    align-items: center;
  }
  h1 {
    flex: 1 1 200px;
  }
  p,
  nav {
    flex-basis: 100%;
    overflow-wrap: anywhere;
  }
  .tag {
    padding: 2px 10px;
    background: var(--accent-wash);
    color: var(--accent);
    font-size: 12px;
  }
  .toggle {
    display: none;
  }
  @media (max-width: 720px) {
    .toggle {
      display: inline-flex;
    }
    .actions {
      flex-basis: 100%;
    }
    .collapsed :is(.actions, p, nav) {
      display: none;
    }
  }
</style>
