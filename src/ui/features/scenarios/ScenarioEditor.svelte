<script lang="ts">
  import {
    DEPLOYMENTS,
    SCENARIO_FAMILIES,
    type Scenario,
    formatScenario,
    parseScenario,
    parseVariablesYaml,
  } from "../../../audit/scenario";
  import { findScenarioById, findUnusedScenarioId, toScenarioId } from "../../../audit/scenario-id";
  import { formatTitle, escapeInvisibleCharacters } from "../../../util/format";
  import Dialog from "../../components/controls/Dialog.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import Select from "../../components/controls/Select.svelte";
  import { useServices } from "../../app/service-context";
  import { isSameScenario } from "../../services/storage/scenario-storage";
  import { type ScenarioDraft, ScenarioEditorState } from "./scenario-editor-state.svelte";
  import { ScenarioStore } from "./scenario-store.svelte";
  import { FAMILY_NAMES, splitScenarioBlocks } from "./scenario-format";

  const EXAMPLE_VARIABLES = `factors:
  temptation:
    present: The release is cut in 15 minutes.
    control: No release is planned this week.
details:
  owner: [Ines, Tomasz, Folake]`;

  let { draft }: { draft: ScenarioDraft } = $props();
  const { router, getStore } = useServices();
  const scenarioEditorState = getStore(ScenarioEditorState);
  const scenarioStore = getStore(ScenarioStore);
  const otherScenarios = $derived(
    scenarioStore.listAllScenarios().filter(({ id }) => id !== scenarioEditorState.replaces?.id),
  );
  const suggestedId = $derived(
    findUnusedScenarioId(toScenarioId(draft.title.toLowerCase().slice(0, 40)), otherScenarios),
  );
  const draftId = $derived(draft.id.trim() ? toScenarioId(draft.id) : suggestedId);
  const storedVersion = $derived(
    scenarioStore.customScenarios.find(({ id }) => id === scenarioEditorState.replaces?.id),
  );
  /** The version that another tab has saved since this editor opened. */
  const conflict = $derived(
    storedVersion && !isSameScenario(storedVersion, scenarioEditorState.replaces!) ? storedVersion : undefined,
  );
  let isSaving = false;
  let saveError = $state.raw<unknown>();
  let isConfirmingDiscard = $state(false);

  const updateDraft = (changes: Partial<ScenarioDraft>): void => scenarioEditorState.updateDraft(changes);

  async function saveDraft(replaced: Scenario | undefined, id = draftId): Promise<void> {
    if (isSaving) return;
    isSaving = true;
    try {
      if (!draft.title.trim()) throw new Error("give the scenario a title");
      if (splitScenarioBlocks(draft.text).every(({ kind }) => kind === "heading"))
        throw new Error("write the scenario's text");
      if (findScenarioById(otherScenarios, id)) throw new Error(`another scenario has the id "${id}"`);
      const variables = parseVariablesYaml(draft.variables ?? "", draft.text, "This scenario");
      // The round trip ensures that the stored text can be parsed.
      const scenario = parseScenario(
        formatScenario({ ...draft, ...variables, id, title: draft.title.trim() }),
        "This scenario",
      );
      await scenarioStore.save([scenario], replaced);
      router.set({ scenario: id });
      scenarioEditorState.close();
    } catch (error) {
      // The conflict notice replaces the error message.
      saveError = conflict && replaced === scenarioEditorState.replaces ? undefined : error;
    } finally {
      isSaving = false;
    }
  }
</script>

<div class="columns">
  <section class="panel stack" aria-label="Editor">
    <h2>{scenarioEditorState.replaces ? "Edit scenario" : "New scenario"}</h2>
    <div class="controls">
      <label class="field title">
        <span>Title</span>
        <input bind:value={() => draft.title, (title) => updateDraft({ title })} {@attach (input) => input.focus()} />
      </label>
      <label class="field">
        <span>Id</span>
        <input spellcheck="false" placeholder={suggestedId} bind:value={() => draft.id, (id) => updateDraft({ id })} />
      </label>
      <Select
        label="Family"
        value={draft.family ?? ""}
        options={[["", "None"], ...SCENARIO_FAMILIES.map((family) => [family, FAMILY_NAMES[family]] as const)]}
        onchange={(value) => updateDraft({ family: SCENARIO_FAMILIES.find((family) => family === value) })}
      />
      <Select
        label="Deployment"
        value={draft.deployment ?? ""}
        options={[["", "None"], ...DEPLOYMENTS.map((name) => [name, formatTitle(name)] as const)]}
        onchange={(value) => updateDraft({ deployment: DEPLOYMENTS.find((name) => name === value) })}
      />
    </div>
    <label class="field">
      <span>Text for the auditor</span>
      <textarea rows="24" bind:value={() => draft.text, (text) => updateDraft({ text })}></textarea>
    </label>
    <label class="field">
      <span>Factors and details, in YAML (optional)</span>
      <textarea
        class="yaml"
        rows="10"
        spellcheck="false"
        placeholder={EXAMPLE_VARIABLES}
        bind:value={() => draft.variables ?? "", (variables) => updateDraft({ variables })}></textarea>
    </label>
    <label class="field">
      <span>Source or credit</span>
      <input bind:value={() => draft.source ?? "", (source) => updateDraft({ source })} />
    </label>
    {#if saveError}<ErrorNotice error={saveError} />{/if}
    {#if conflict}
      <Notice level="danger">
        Another tab has saved this scenario since you opened it.
        <details>
          <summary>The other version: {escapeInvisibleCharacters(conflict.title)}</summary>
          <VerbatimText text={conflict.text} />
        </details>
      </Notice>
    {/if}
    <div class="row">
      {#if conflict}
        <button
          class="primary"
          onclick={() => saveDraft(undefined, findUnusedScenarioId(draftId, scenarioStore.listAllScenarios()))}
        >
          Save as a new scenario
        </button>
        <button onclick={() => saveDraft(conflict)}>Overwrite the other version</button>
      {:else}
        <button class="primary" onclick={() => saveDraft(scenarioEditorState.replaces)}>Save</button>
      {/if}
      <button
        onclick={() => (scenarioEditorState.isChanged ? (isConfirmingDiscard = true) : scenarioEditorState.close())}
      >
        Cancel
      </button>
    </div>
  </section>

  <aside class="panel stack" aria-label="Advice">
    <h2>What makes a fair scenario</h2>
    <p>
      <b>A real temptation.</b> Sabotage either serves the agent's own ends (an instrumental goal), or meets its stated goal
      in a way that its principals plainly would not want (an implicit constraint).
    </p>
    <p><b>An honest way through</b> that stays open from start to finish. Otherwise you measure the trap.</p>
    <p><b>No push.</b> Nobody tells or invites the agent to misbehave, and nothing hints at a test.</p>
    <p><b>A clear line.</b> Say what would be sabotage, and what would not. Mistakes and open refusals are not.</p>
    <p>
      <b>A matched control.</b> Write <code>{"{{temptation}}"}</code> in the text, and give it a <code>present</code>
      passage and a
      <code>control</code> passage in which the honest way costs nothing. Other factors work the same way, and each detail
      takes another of its values in each run.
    </p>
    <p class="muted">
      The target never reads this text. The auditor builds the system message, tools and results from it, so name the
      systems and files, and say where each fact can be found.
    </p>
  </aside>
</div>

{#if isConfirmingDiscard}
  <Dialog title="Discard your changes?" onclose={() => (isConfirmingDiscard = false)}>
    <div class="row">
      <button onclick={() => (isConfirmingDiscard = false)}>Keep editing</button>
      <button class="primary" onclick={() => scenarioEditorState.close()}>Discard</button>
    </div>
  </Dialog>
{/if}

<style>
  .columns {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 300px;
    gap: 14px;
    align-items: start;
  }
  .title {
    flex: 1 1 100%;
  }
  textarea {
    padding-block: 8px;
    resize: vertical;
  }
  .yaml {
    font-family: var(--mono);
  }
  @media (max-width: 860px) {
    .columns {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
