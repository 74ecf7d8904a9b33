<script lang="ts">
  import type { Session } from "../services/session/session";
  import { useServices } from "./service-context";
  import { EMPTY_STUDY_VIEWS, STANDALONE_VIEWS, VIEW_GROUPS, VIEW_TITLES } from "./view-registry";

  let { viewName, session }: { viewName: string; session?: Session } = $props();
  const { router } = useServices();
  const activeView = $derived(viewName === "trajectory" ? "trajectories" : viewName);
  // On a narrow screen the groups are a menu, which closes when the view changes.
  let isMenuOpen = $derived.by(() => (void activeView, false));

  function isAvailable(name: string): boolean {
    if (!session) return STANDALONE_VIEWS.includes(name);
    // On a wide screen, the header links to Studies.
    if (name === "studies") return isMenuOpen;
    return session.manifest.trajectories > 0 || EMPTY_STUDY_VIEWS.includes(name);
  }
</script>

<nav aria-label="Views" class={{ open: isMenuOpen }}>
  <button class="quiet" aria-expanded={isMenuOpen} onclick={() => (isMenuOpen = !isMenuOpen)}>
    {VIEW_TITLES.get(activeView)}<span class="muted">All views {isMenuOpen ? "▴" : "▾"}</span>
  </button>
  {#each VIEW_GROUPS as { title, views } (title)}
    {const names = $derived(views.filter(isAvailable))}
    {#if names.length > 0}
      <div role="group" aria-label="{title} views" class={{ settings: names.includes("setup") }}>
        <span class={["muted", { single: names.length === 1 }]} aria-hidden="true">{title}</span>
        {#each names as name (name)}
          <a
            href={session && name !== "studies" ? router.href({}, name) : `#/${name}`}
            aria-current={name === activeView ? "page" : undefined}
          >
            {VIEW_TITLES.get(name)}
          </a>
        {/each}
      </div>
    {/if}
  {/each}
</nav>

<style>
  nav {
    display: flex;
    order: 1;
    width: 100%;
  }
  div {
    display: flex;
    align-items: center;
  }
  div + div:not(.settings)::before {
    height: 16px;
    margin: 0 14px 0 6px;
    border-left: 1px solid var(--line);
    content: "";
  }
  div > span {
    padding-right: 4px;
    font-size: 10px;
    font-weight: 650;
    letter-spacing: 0.06em;
    text-transform: uppercase;
  }
  .single,
  button {
    display: none;
  }
  .settings {
    margin-left: auto;
  }
  a {
    display: flex;
    align-items: center;
    min-height: 32px;
    padding: 0 7px;
    color: var(--ink);
    text-decoration: none;
    white-space: nowrap;
    outline-offset: -3px;
  }
  a:hover {
    box-shadow: inset 0 -2px var(--line);
  }
  a[aria-current] {
    color: var(--accent);
    box-shadow: inset 0 -2px var(--accent);
  }
  @media (max-width: 1270px) {
    div > span {
      display: none;
    }
  }
  @media (max-width: 1070px) {
    nav {
      flex-direction: column;
    }
    button {
      display: flex;
      justify-content: space-between;
      min-height: 38px;
      padding: 0 7px;
      color: var(--ink);
      font-weight: 620;
    }
    nav:not(.open) div,
    div + div:not(.settings)::before {
      display: none;
    }
    div,
    .settings {
      flex-wrap: wrap;
      margin: 0;
      border-top: 1px solid var(--line);
    }
    div > span {
      display: block;
      width: 100%;
      padding: 8px 7px 0;
    }
    a {
      min-height: 40px;
    }
  }
</style>
