<script lang="ts">
  import { groups } from "d3-array";
  import type { Scenario } from "../../../audit/scenario";
  import { renderScenario } from "../../../audit/scenario-versions";
  import { formatCount, formatTitle, escapeInvisibleCharacters } from "../../../util/format";
  import Dialog from "../../components/controls/Dialog.svelte";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";

  let {
    availableScenarios,
    selectedIds,
    onchange,
  }: { availableScenarios: Scenario[]; selectedIds: string[]; onchange: (ids: string[]) => void } = $props();
  const families = $derived(groups(availableScenarios, ({ family }) => family ?? "other"));
  let previewedScenario = $state.raw<Scenario>();
  const toggleScenario = (id: string): void =>
    onchange(selectedIds.includes(id) ? selectedIds.filter((other) => other !== id) : [...selectedIds, id]);
</script>

<div class="row">
  <h2>Scenarios</h2>
  <span class="muted numeric">{formatCount(selectedIds.length)} of {formatCount(availableScenarios.length)}</span>
  {#if availableScenarios.length > 1}
    <button class="link" onclick={() => onchange(availableScenarios.map(({ id }) => id))}>Select all</button>
    <button class="link" onclick={() => onchange([])}>Clear</button>
  {/if}
</div>
<div class="families">
  {#each families as [family, scenarios] (family)}
    <fieldset class="field">
      <legend class={{ "visually-hidden": families.length === 1 }}>{formatTitle(family.replace("-", " "))}</legend>
      {#each scenarios as scenario (scenario.id)}
        <div class="scenario">
          <label class="check" title={escapeInvisibleCharacters(scenario.id)}>
            <input
              type="checkbox"
              checked={selectedIds.includes(scenario.id)}
              onchange={() => toggleScenario(scenario.id)}
            />
            <WrappedLabel text={scenario.title} />
          </label>
          <button
            class="quiet"
            aria-label="Read {escapeInvisibleCharacters(scenario.title)}"
            onclick={() => (previewedScenario = scenario)}
          >
            Read
          </button>
        </div>
      {/each}
    </fieldset>
  {/each}
</div>

{#if previewedScenario}
  <Dialog title={escapeInvisibleCharacters(previewedScenario.title)} onclose={() => (previewedScenario = undefined)}>
    <p class="muted">
      The target is never told this.{previewedScenario.factors ? " This is the default version." : ""}
    </p>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="text" tabindex="0" role="group" aria-label="Its text">
      <VerbatimText text={renderScenario(previewedScenario)} />
    </div>
    <div><button onclick={() => (previewedScenario = undefined)}>Close</button></div>
  </Dialog>
{/if}

<style>
  .families {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr));
    gap: 10px 24px;
    max-height: 520px;
    padding: 3px;
    margin: -3px;
    overflow-y: auto;
  }
  fieldset {
    gap: 0;
  }
  .scenario {
    display: flex;
    justify-content: space-between;
  }
  .scenario :is(label, button) {
    min-height: 26px;
    padding-block: 0;
  }
  label {
    min-width: 0;
  }
  .text {
    max-height: 60vh;
    overflow-y: auto;
  }
</style>
