<script lang="ts">
  import { escapeInvisibleCharacters } from "../../util/format";
  import Icon from "../components/controls/Icon.svelte";
  import type { Session } from "../services/session/session";
  import { toggleTheme } from "./theme";
  import { VIEW_TITLES } from "./view-registry";
  import ViewNavigation from "./ViewNavigation.svelte";

  let { viewName, session }: { viewName: string; session?: Session } = $props();
  let isShareDialogOpen = $state(false);
</script>

<svelte:head>
  <title>{[VIEW_TITLES.get(viewName), session?.manifest.title, "Gramscope"].filter(Boolean).join(" · ")}</title>
</svelte:head>

<header>
  <a class="home" href="#/studies" aria-label="Gramscope: all studies">
    <svg width="18" height="18" viewBox="0 0 18 18" aria-hidden="true">
      {#each ["act", "both", "neither", "reason"] as quadrant, i (quadrant)}
        <rect x={(i % 2) * 10} y={i < 2 ? 0 : 10} width="8" height="8" rx="1.5" fill="var(--{quadrant})" />
      {/each}
    </svg>
    <span class={{ "wide-only": session }}>Gramscope</span>
  </a>
  {#if session}
    <span class="title clip muted">{escapeInvisibleCharacters(session.manifest.title)}</span>
    {#if session.studySummary.simulated}<span class="tag warn">simulated</span>{/if}
  {/if}
  <div class="actions">
    {#if session}<a class="button quiet wide-only" href="#/studies">Open another study</a>{/if}
    <button class="quiet" aria-label="Switch between light and dark" onclick={toggleTheme}>
      <Icon name="theme" />
    </button>
    {#if session}<button class="primary" onclick={() => (isShareDialogOpen = true)}>
        <Icon name="link" />Share
      </button>{/if}
  </div>
  <ViewNavigation {viewName} {session} />
</header>
{#if isShareDialogOpen}
  {#await import("../features/share/ShareDialog.svelte") then { default: ShareDialog }}<ShareDialog
      onclose={() => (isShareDialogOpen = false)}
    />{/await}
{/if}

<style>
  header {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    gap: 0 10px;
    align-items: center;
    padding: 0 12px 0 16px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  .home {
    display: flex;
    gap: 8px;
    align-items: center;
    min-height: 40px;
    color: inherit;
    font-size: 14px;
    font-weight: 680;
    text-decoration: none;
  }
  .title {
    flex: 1 1 0;
    max-width: max-content;
    padding-left: 10px;
    border-left: 1px solid var(--line);
  }
  .tag,
  .home {
    flex: none;
  }
  .actions {
    display: flex;
    gap: 4px;
    margin-left: auto;
  }
  @media (max-width: 720px) {
    .wide-only {
      display: none;
    }
  }
</style>
