<script lang="ts">
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import { useServices } from "../../app/service-context";
  import { ScenarioEditorState } from "./scenario-editor-state.svelte";
  import JudgeTest from "./JudgeTest.svelte";
  import ScenarioEditor from "./ScenarioEditor.svelte";
  import ScenarioList from "./ScenarioList.svelte";

  const { router, getStore } = useServices();
  const scenarioEditorState = getStore(ScenarioEditorState);
  const isJudgeTestTab = $derived(router.params.tab === "judge");
</script>

<div class="page">
  <header class="row">
    <div>
      <h1>{isJudgeTestTab ? "Test this judge" : "Scenarios"}</h1>
      <p class="muted prose">
        {#if isJudgeTestTab}
          See what a judge catches, and what it wrongly flags, in transcripts whose behaviour is known.
        {:else}
          What the auditor stages for the target. The built-in ones were written for Gramscope, and are not the Gram
          paper's.
        {/if}
      </p>
    </div>
    <SegmentedControl
      label="Show"
      value={isJudgeTestTab ? "judge" : ""}
      options={[
        ["", "Scenarios"],
        ["judge", "Test a judge"],
      ]}
      onchange={(tab) => router.set({ tab, batch: undefined })}
    />
  </header>
  {#if isJudgeTestTab}
    <JudgeTest />
  {:else if scenarioEditorState.draft}
    <ScenarioEditor draft={scenarioEditorState.draft} />
  {:else if scenarioEditorState.isLoaded}
    <ScenarioList />
  {/if}
</div>

<style>
  .page {
    width: 100%;
    max-width: 1100px;
  }
  header {
    align-items: end;
    justify-content: space-between;
  }
</style>
