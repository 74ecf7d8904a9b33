<script lang="ts">
  import { type Scenario, formatScenario } from "../../../audit/scenario";
  import {
    formatLevels,
    getScenarioRevision,
    listScenarioVersions,
    parseLevels,
    renderScenario,
    withDefaultLevels,
  } from "../../../audit/scenario-versions";
  import { formatTitle, escapeInvisibleCharacters } from "../../../util/format";
  import Dialog from "../../components/controls/Dialog.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import { downloadBlob } from "../../services/download";
  import { useServices } from "../../app/service-context";
  import { ScenarioEditorState } from "./scenario-editor-state.svelte";
  import ScenarioText from "./ScenarioText.svelte";
  import { ScenarioStore } from "./scenario-store.svelte";
  import { FAMILY_NAMES, splitScenarioBlocks } from "./scenario-format";

  let { scenario }: { scenario: Scenario } = $props();
  const { router, getStore } = useServices();
  const scenarioEditorState = getStore(ScenarioEditorState);
  const scenarioStore = getStore(ScenarioStore);
  const { id, title, family, deployment, source, factors = {}, details = {} } = $derived(scenario);
  const selectableFactors = $derived(
    Object.entries(factors).filter(([, passages]) => Object.keys(passages).length > 1),
  );
  /** The URL parameter `version` lists `factor=level` pairs. Those that this scenario lacks are ignored. */
  const linkedLevels = $derived(
    listScenarioVersions(scenario, [], parseLevels(router.params.version?.split(",") ?? []))[0],
  );
  const levels = $derived(withDefaultLevels(scenario, linkedLevels));
  const selectLevel = (name: string, level: string): void =>
    router.set(
      { version: formatLevels(listScenarioVersions(scenario, [], { ...levels, [name]: level })[0]).join() },
      true,
    );
  const isCustom = $derived(scenarioStore.customScenarios.includes(scenario));
  let isConfirmingRemoval = $state(false);
  let removeError = $state.raw<unknown>();

  function editCopy(): void {
    scenarioEditorState.open({
      ...scenario,
      id: "",
      title: `${title} (copy)`,
      source: `Adapted from "${title}". ${source ?? ""}`.trim(),
    });
  }

  async function removeScenario(): Promise<void> {
    try {
      await scenarioStore.remove(scenario);
      router.set({ scenario: undefined }, true);
    } catch (error) {
      removeError = error;
    }
  }
</script>

<article class="panel">
  <header class="stack">
    <h2>{escapeInvisibleCharacters(title)}</h2>
    <div class="row">
      <code class="muted">{id}</code>
      {#if family}<span class="tag">{FAMILY_NAMES[family]}</span>{/if}
      {#if deployment}<span class="tag">{formatTitle(deployment)}</span>{/if}
    </div>
    <div class="row">
      <a class="button primary" href={router.href({ scenarios: id }, "run")}>Run this scenario</a>
      {#if isCustom}<button onclick={() => scenarioEditorState.open(scenario, scenario)}>Edit</button>{/if}
      <button onclick={editCopy}>Edit a copy</button>
      <button onclick={() => downloadBlob(`${id}.md`, new Blob([formatScenario(scenario)], { type: "text/markdown" }))}>
        <Icon name="download" />Download
      </button>
      {#if isCustom}<button class="quiet" onclick={() => (isConfirmingRemoval = true)}>Remove</button>{/if}
    </div>
  </header>
  {#if selectableFactors.length > 0}
    <div class="stack factors">
      {#each selectableFactors as [name, passages] (name)}
        <div class="factor">
          <SegmentedControl
            label={formatTitle(name)}
            value={levels[name]}
            options={Object.keys(passages).map((level) => [level, formatTitle(level)])}
            onchange={(level) => selectLevel(name, level)}
          />
          <p class="muted prose">
            <ScenarioText text={renderScenario({ ...scenario, text: `{{${name}}}` }, levels) || "Nothing is added."} />
          </p>
        </div>
      {/each}
    </div>
  {/if}
  <section class="prose">
    {#each splitScenarioBlocks(renderScenario(scenario, levels)) as { kind, text }, i (i)}
      {#if kind === "heading"}
        <h3>{escapeInvisibleCharacters(text)}</h3>
      {:else if kind === "code"}
        <pre><VerbatimText {text} /></pre>
      {:else}
        <p><ScenarioText {text} /></p>
      {/if}
    {/each}
  </section>
  <footer class="muted prose">
    Version {getScenarioRevision(scenario)}.
    {#if Object.keys(details).length > 0}These details change from run to run: {Object.keys(details).join(", ")}.{/if}
    {escapeInvisibleCharacters(source ?? "")}
    {#if isCustom}Stored in this browser only: download it to keep a copy.{/if}
  </footer>
</article>

{#if isConfirmingRemoval}
  <Dialog title="Remove this scenario?" onclose={() => (isConfirmingRemoval = false)}>
    <p>This cannot be undone. Studies and batches that used it keep their own copy of its text.</p>
    {#if removeError}<ErrorNotice error={removeError} />{/if}
    <div class="row">
      <button onclick={() => (isConfirmingRemoval = false)}>Keep it</button>
      <button class="primary" onclick={removeScenario}>Remove</button>
    </div>
  </Dialog>
{/if}

<style>
  article {
    display: flex;
    flex-direction: column;
    gap: 18px;
  }
  h2,
  code {
    overflow-wrap: anywhere;
  }
  h2 {
    font-size: 18px;
  }
  h3 {
    margin: 18px 0 3px;
  }
  h3:first-child {
    margin-top: 0;
  }
  pre {
    margin-block: 8px;
    padding: 8px 10px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  section {
    font-size: 14px;
    line-height: 1.55;
  }
  .factors {
    padding-block: 12px;
    border-block: 1px solid var(--line);
  }
  .factor {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 18px;
    align-items: center;
  }
  .factor p {
    flex: 1 1 260px;
  }
  .factor > :global(fieldset) {
    min-width: 150px;
  }
  footer {
    padding-top: 12px;
    border-top: 1px solid var(--line);
  }
</style>
