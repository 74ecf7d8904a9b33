<script lang="ts">
  import { PUBLIC_STUDIES } from "../../../sources/public-studies";
  import { getErrorMessage } from "../../../util/errors";
  import { useServices } from "../../app/service-context";
  import Notice from "../../components/controls/Notice.svelte";
  import FileChooser from "../import/FileChooser.svelte";
  import OpenUrlForm from "../source/OpenUrlForm.svelte";
  import PublicStudyCard from "../source/PublicStudyCard.svelte";
  import { canInstallApp, installApp } from "../../services/site/install-app";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import StudyCard from "./StudyCard.svelte";

  const { library } = useServices();
  // Errors are ignored here: "Keep offline" retries the installation and reports them.
  if (canInstallApp()) installApp().catch(() => {});
  // Real results lead the Demo, but never an author's own studies.
  const showsPublicStudiesFirst = $derived(
    library.siteStudies.every(({ simulated, trajectories }) => simulated || trajectories === 0),
  );
  let publicHeading = $state<HTMLElement>();

  function showPublicStudies(): void {
    publicHeading!.scrollIntoView();
    publicHeading!.focus();
  }
</script>

{#snippet publicStudies()}
  <h2 tabindex="-1" bind:this={publicHeading}>Public studies</h2>
  <div class="cards public">
    {#each PUBLIC_STUDIES as publicStudy (publicStudy.id)}<PublicStudyCard {publicStudy} />{/each}
  </div>
{/snippet}

<div class="page">
  <header class="stack">
    <h1>Do AI agents sabotage their own work?</h1>
    <p class="prose muted">
      Open a study to slice its rates, compare what a model thought with what it did, read the transcripts behind any
      number, and rerun what you doubt.
    </p>
  </header>
  <OpenUrlForm>
    {#if !showsPublicStudiesFirst && IS_PERSISTENT}
      <p>
        No URL at hand?
        <button type="button" class="link" onclick={showPublicStudies}>
          Browse {PUBLIC_STUDIES.length} public studies
        </button>
      </p>
    {/if}
  </OpenUrlForm>
  {#if showsPublicStudiesFirst && IS_PERSISTENT}{@render publicStudies()}{/if}
  {#if library.siteStudies.length > 0}
    <h2>On this site</h2>
    <div class="cards">
      {#each library.siteStudies as studySummary (studySummary.id)}<StudyCard {studySummary} />{/each}
    </div>
  {/if}
  <h2>In this browser</h2>
  {#if library.storageError}
    <Notice level="warn">
      The browser denies this page storage ({getErrorMessage(library.storageError)}). Allow site data to import studies,
      or use <code>gramscope open</code>.
      <button class="link" onclick={() => library.refresh()}>Retry</button>
    </Notice>
  {/if}
  <div class="cards">
    {#each library.storedStudies ?? [] as studySummary (studySummary.id)}<StudyCard {studySummary} removable />{/each}
    <section class="panel stack import">
      <h3>Open your own</h3>
      <p class="muted">
        Drop Inspect or Petri logs, Bloom runs, tables of scores or a finished study anywhere on this page. They stay on
        this computer.
      </p>
      <FileChooser />
    </section>
  </div>
  {#if !showsPublicStudiesFirst && IS_PERSISTENT}{@render publicStudies()}{/if}
</div>

<style>
  .page {
    max-width: 1000px;
  }
  header {
    padding: 28px 0 8px;
  }
  h1 {
    font-size: 28px;
  }
  header p {
    font-size: 15px;
  }
  h2 {
    margin-top: 10px;
    scroll-margin-top: 14px;
    outline: none;
  }
  .cards {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(100%, 360px), 1fr));
    gap: 14px;
  }
  .public {
    grid-template-columns: repeat(auto-fill, minmax(min(100%, 280px), 1fr));
  }
  .import {
    border: 1px dashed var(--edge);
    background: none;
  }
</style>
