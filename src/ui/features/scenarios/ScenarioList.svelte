<script lang="ts">
  import { BUILT_IN_SCENARIOS } from "../../../audit/built-in";
  import { SCENARIO_FAMILIES } from "../../../audit/scenario";
  import { type ScenarioImportResult, importScenarios } from "../../../audit/scenario-import";
  import { formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import Select from "../../components/controls/Select.svelte";
  import { downloadBlob } from "../../services/download";
  import { type PickedFile, fromFileList, toInputFile } from "../../services/picked-files";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { BLANK_SCENARIO, ScenarioEditorState } from "./scenario-editor-state.svelte";
  import { createScenarioZip, createSeedZip } from "./scenario-files";
  import ScenarioCard from "./ScenarioCard.svelte";
  import { ScenarioStore } from "./scenario-store.svelte";
  import UnsavedDrafts from "./UnsavedDrafts.svelte";
  import { FAMILY_NAMES } from "./scenario-format";

  const { router, getStore } = useServices();
  const scenarioEditorState = getStore(ScenarioEditorState);
  const scenarioStore = getStore(ScenarioStore);
  const storeLoad = useAsyncResource(() => scenarioStore.loaded);
  const groups = $derived(
    [
      { name: "Yours", scenarios: scenarioStore.customScenarios },
      ...SCENARIO_FAMILIES.map((family) => ({
        name: FAMILY_NAMES[family],
        scenarios: BUILT_IN_SCENARIOS.filter((scenario) => scenario.family === family),
      })),
    ].filter(({ scenarios }) => scenarios.length > 0),
  );
  const listedScenarios = $derived(groups.flatMap(({ scenarios }) => scenarios));
  const requestedId = $derived(router.params.scenario);
  const selectedScenario = $derived(
    requestedId ? listedScenarios.find(({ id }) => id === requestedId) : listedScenarios[0],
  );
  let importResult = $state.raw<ScenarioImportResult>();
  let importError = $state.raw<unknown>();

  async function importFiles(files: PickedFile[]): Promise<void> {
    importResult = importError = undefined;
    try {
      const result = await importScenarios(files.map(toInputFile), { existing: scenarioStore.listAllScenarios() });
      await scenarioStore.save(result.scenarios);
      importResult = result;
      if (result.scenarios.length > 0) router.set({ scenario: result.scenarios[0].id });
    } catch (error) {
      importError = error;
    }
  }

  function onFileChange({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    void importFiles(fromFileList(input.files!));
    // Otherwise selecting the same file again would fire no change event.
    input.value = "";
  }

  /** Other files go on to the study importer. */
  function ondrop(event: DragEvent): void {
    const files = fromFileList(event.dataTransfer!.files);
    if (files.length === 0 || !files.every(({ path }) => /\.(md|markdown)$/i.test(path))) return;
    event.preventDefault();
    void importFiles(files);
  }
</script>

<svelte:document {ondrop} />

<UnsavedDrafts />
<div class="row">
  <button onclick={() => scenarioEditorState.open(BLANK_SCENARIO)}>New scenario</button>
  <label class="button">
    Import<input
      class="visually-hidden"
      type="file"
      multiple
      accept=".md,.markdown,.txt,.zip"
      onchange={onFileChange}
    />
  </label>
  <button onclick={() => downloadBlob("scenarios.zip", createScenarioZip(listedScenarios))}>
    <Icon name="download" />Download all
  </button>
  <button
    title="One seed for every version"
    onclick={() => downloadBlob("petri-seeds.zip", createSeedZip(listedScenarios))}
  >
    <Icon name="download" />Petri seeds
  </button>
</div>

{#each [...scenarioStore.readErrors, importError].filter(Boolean) as error, i (i)}<ErrorNotice {error} />{/each}
{#if importResult}
  <div role="status">
    <Notice level={importResult.warnings.length > 0 ? "warn" : "note"}>
      <b>Imported {formatPlural(importResult.scenarios.length, "scenario")}.</b>
      {#each importResult.warnings as note, i (i)}<p>{escapeInvisibleCharacters(note)}</p>{/each}
    </Notice>
  </div>
{/if}

<div class="columns">
  <nav class="panel" aria-label="Scenarios">
    {#each groups as { name, scenarios } (name)}
      <h2>{name}</h2>
      <ul>
        {#each scenarios as scenario (scenario.id)}
          <li>
            <a href={router.href({ scenario: scenario.id })} aria-current={scenario === selectedScenario}>
              {escapeInvisibleCharacters(scenario.title)}
            </a>
          </li>
        {/each}
      </ul>
    {/each}
  </nav>
  <div class="narrow">
    <Select
      label="Scenario"
      value={selectedScenario?.id ?? ""}
      options={listedScenarios.map(({ id, title }) => [id, escapeInvisibleCharacters(title)])}
      onchange={(scenario) => router.set({ scenario })}
    />
  </div>
  {#if storeLoad.loading}
    <p class="panel placeholder" role="status">Reading your scenarios…</p>
  {:else if selectedScenario}
    {#key selectedScenario}<ScenarioCard scenario={selectedScenario} />{/key}
  {:else}
    <p class="panel placeholder">
      There is no scenario "{escapeInvisibleCharacters(requestedId)}" in this browser. If a colleague wrote it, ask for
      its file and import it.
    </p>
  {/if}
</div>

<style>
  label {
    position: relative;
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
  .columns {
    display: grid;
    grid-template-columns: 300px minmax(0, 1fr);
    gap: 14px;
    align-items: start;
  }
  nav {
    max-height: 80vh;
    padding: 4px 8px 8px;
    overflow-y: auto;
  }
  h2 {
    padding: 10px 8px 4px;
    color: var(--muted);
    font-size: 11.5px;
  }
  ul {
    padding: 0;
    list-style: none;
  }
  a {
    display: block;
    padding: 5px 8px;
    overflow-wrap: anywhere;
    border-radius: var(--radius);
    color: inherit;
    text-decoration: none;
    outline-offset: -2px;
  }
  a:hover {
    background: var(--hover);
  }
  a[aria-current="true"] {
    background: var(--accent-wash);
    color: var(--accent);
    font-weight: 550;
  }
  .narrow {
    display: none;
  }
  @media (max-width: 720px) {
    .columns {
      grid-template-columns: minmax(0, 1fr);
    }
    nav {
      display: none;
    }
    .narrow {
      display: block;
    }
  }
</style>
