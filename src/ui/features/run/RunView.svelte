<script lang="ts">
  import type { ViewState } from "../../../view-state/view-state";
  import BatchList from "../batch/BatchList.svelte";
  import { useServices } from "../../app/service-context";
  import { hasSession, useSession } from "../../services/session/session";
  import AuditForm from "./AuditForm.svelte";
  import BatchPage from "./BatchPage.svelte";
  import JudgeForm from "./JudgeForm.svelte";
  import { getRunViewLink } from "./links";
  import RerunForm from "./RerunForm.svelte";
  import RubricTrialForm from "./RubricTrialForm.svelte";

  const MODES = {
    audit: {
      title: "New audit",
      description:
        "An auditor stages each scenario for the target, and judges score what both of them did. Nothing is executed.",
    },
    rerun: {
      title: "Rerun",
      description: "Stages the same scenarios afresh, on your own key, and sets the result beside this study's.",
    },
    judge: {
      title: "Second judge",
      description: "Scores the current set again, as new metrics in a copy of this study. No score is overwritten.",
    },
    try: {
      title: "Try a rubric",
      description: "Scores ten transcripts with your own rubric, so that you can revise it before paying for all.",
    },
  };

  let { view }: { view?: ViewState } = $props();
  const { router } = useServices();
  const hasRows = hasSession() && useSession().manifest.trajectories > 0;
  const { from, rerun, judge } = $derived(router.params);
  const requestedMode = $derived(judge ? "judge" : router.params.try ? "try" : from || rerun ? "rerun" : "audit");
  const mode = $derived(hasRows ? requestedMode : "audit");
</script>

<div class="page">
  {#if router.route.id}
    <BatchPage id={router.route.id} />
  {:else}
    <header class="stack">
      <h1>Run</h1>
      {#if hasRows}
        <nav class="row" aria-label="What to run">
          {#each Object.entries(MODES) as [name, { title }] (name)}
            <a
              class="button"
              aria-current={name === mode ? "page" : undefined}
              href={getRunViewLink(router, name === "audit" ? {} : { [name]: "1" })}
            >
              {title}
            </a>
          {/each}
        </nav>
      {/if}
      <p class="muted prose">
        {MODES[mode].description}
        {#if requestedMode !== mode}To rerun or judge trajectories, first <a href="#/studies">open a study</a> that has some.{/if}
      </p>
    </header>
    {#if mode !== "try"}<BatchList kinds={["audit", "judge"]} href={({ id }) => getRunViewLink(router, {}, id)} />{/if}
    {#if mode === "try"}
      <RubricTrialForm view={view!} />
    {:else if mode === "judge"}
      <JudgeForm view={view!} />
    {:else if mode === "rerun"}
      <RerunForm view={view!} />
    {:else}
      <AuditForm />
    {/if}
  {/if}
</div>

<style>
  .button[aria-current] {
    border-color: var(--accent);
    background: var(--accent-wash);
    color: var(--accent);
  }
  .page :global(.form) {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 340px;
    gap: 14px;
    align-items: start;
  }
  .page :global(.form > .stack) {
    gap: 14px;
  }
  .page :global(.form > aside) {
    position: sticky;
    top: 14px;
  }
  @media (max-width: 900px) {
    .page :global(.form) {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
