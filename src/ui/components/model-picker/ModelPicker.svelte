<script lang="ts">
  import { getSupportedEfforts } from "../../../models/capabilities";
  import { type ModelConfig, SIMULATED_PROVIDER } from "../../../models/model-config";
  import { PROVIDER_PRESETS, PROVIDERS } from "../../../models/presets";
  import { SIMULATED_MODELS, type SimulatedRole, type SimulatedModelName } from "../../../simulated/model-registry";
  import { formatTitle } from "../../../util/format";
  import Notice from "../controls/Notice.svelte";
  import ConnectionCheck from "./ConnectionCheck.svelte";
  import {
    type ModelDraft,
    ModelDraftHistory,
    toModelDraft,
    createModelDraft,
    parseServerDraft,
    parseModelDraft,
    listSuggestedModels,
    updateModelDraft,
  } from "./model-draft";
  import ApiKeyField from "./ApiKeyField.svelte";
  import { useModelList } from "./model-list.svelte";
  import PriceFields from "./PriceFields.svelte";
  import { useServices } from "../../app/service-context";

  interface Props {
    label: string;
    role: SimulatedRole;
    /** Undefined while a field is empty or invalid. */
    modelConfig: ModelConfig | undefined;
    /** Disables the provider, model and effort, for a role that has stored replies. */
    isModelLocked?: boolean;
  }
  let { label, role, modelConfig = $bindable(), isModelLocked = false }: Props = $props();
  const id = $props.id();
  const draftHistory = useServices().getStore(ModelDraftHistory);

  let editedDraft = $state.raw<ModelDraft>();
  // The typed text is preserved until the parent sets a different `modelConfig`.
  const draft = $derived.by(() => {
    if (
      editedDraft &&
      (!modelConfig || JSON.stringify(parseModelDraft(editedDraft).modelConfig) === JSON.stringify(modelConfig))
    )
      return editedDraft;
    return modelConfig
      ? toModelDraft(modelConfig)
      : { ...createModelDraft(draftHistory, SIMULATED_PROVIDER, role), model: "" };
  });
  const preset = $derived(draft.provider === SIMULATED_PROVIDER ? undefined : PROVIDER_PRESETS[draft.provider]);
  const server = $derived(parseServerDraft(draft));
  const validationError = $derived(server.validationError ?? parseModelDraft(draft).validationError);
  const modelList = useModelList(() => (preset ? server.modelConfig : undefined));
  const models = $derived(modelList.models ?? listSuggestedModels(draft.provider, role));
  const modelName = $derived(draft.model.trim());
  const isUnlisted = $derived(!!modelName && !!modelList.models?.length && !modelList.models.includes(modelName));
  const efforts: string[] = $derived(getSupportedEfforts(`${draft.provider}/${modelName}`));

  function editDraft(changes: Partial<ModelDraft>): void {
    editedDraft = updateModelDraft(draftHistory, draft, changes);
    modelConfig = parseModelDraft(editedDraft).modelConfig;
  }
</script>

<fieldset>
  <legend>{label}</legend>
  <div class="fields">
    <div class="field">
      <label for="{id}-provider">Provider</label>
      <select
        id="{id}-provider"
        disabled={isModelLocked}
        bind:value={() => draft.provider, (provider) => editDraft(createModelDraft(draftHistory, provider, role))}
      >
        <option value={SIMULATED_PROVIDER}>Simulated (no key)</option>
        {#each [true, false] as isHostedProvider (isHostedProvider)}
          <optgroup label={isHostedProvider ? "Hosted" : "Your own server"}>
            {#each PROVIDERS.filter((name) => !!PROVIDER_PRESETS[name].service === isHostedProvider) as name (name)}
              <option value={name}>{PROVIDER_PRESETS[name].label}</option>
            {/each}
          </optgroup>
        {/each}
      </select>
    </div>
    {#if preset && !preset.service}
      <div class="field">
        <label for="{id}-url">Server URL</label>
        <input
          id="{id}-url"
          inputmode="url"
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          placeholder={preset.baseUrl ?? "https://…/v1"}
          aria-invalid={!!server.validationError}
          bind:value={() => draft.baseUrl, (baseUrl) => editDraft({ baseUrl })}
        />
      </div>
    {/if}
    <div class="field">
      <label for="{id}-model">Model</label>
      {#if preset}
        <input
          id="{id}-model"
          list="{id}-models"
          disabled={isModelLocked}
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          bind:value={() => draft.model, (model) => editDraft({ model })}
        />
        <datalist id="{id}-models">
          {#each models as model (model)}<option value={model}></option>{/each}
        </datalist>
      {:else}
        <select
          id="{id}-model"
          disabled={isModelLocked}
          value={draft.model}
          onchange={(event) => editDraft({ model: event.currentTarget.value })}
        >
          {#if !models.includes(draft.model)}<option value={draft.model}>{draft.model || "Choose…"}</option>{/if}
          {#each models as model (model)}<option>{model}</option>{/each}
        </select>
      {/if}
    </div>
    {#if preset}
      <div class="field">
        <label for="{id}-effort">Reasoning effort</label>
        <select
          id="{id}-effort"
          disabled={isModelLocked}
          bind:value={() => draft.effort, (effort) => editDraft({ effort })}
        >
          <option value="">The model's default</option>
          {#if draft.effort && !efforts.includes(draft.effort)}
            <option value={draft.effort}>{formatTitle(draft.effort)} (not supported)</option>
          {/if}
          {#each efforts as effort (effort)}<option value={effort}>{formatTitle(effort)}</option>{/each}
        </select>
      </div>
    {/if}
  </div>

  {#if !preset}
    {#if modelConfig && modelConfig.name in SIMULATED_MODELS}<p class="muted">
        {SIMULATED_MODELS[modelConfig.name as SimulatedModelName].about}.
      </p>{/if}
  {:else if server.modelConfig}
    <ApiKeyField modelConfig={server.modelConfig} />
    {#if isUnlisted}<p class="muted">{modelName} is not in the server's model list.</p>{/if}
    <PriceFields {draft} server={server.modelConfig} {modelConfig} onedit={editDraft} />
    <ConnectionCheck
      modelConfig={modelConfig ?? server.modelConfig}
      hasModelName={!!modelConfig}
      needsTools={role !== "judge"}
      onlist={(names) => {
        modelList.models = names;
        if (!modelName && names.length > 0) editDraft({ model: names[0] });
      }}
    />
  {/if}
  {#if validationError}<Notice level="warn">{validationError}</Notice>{/if}
</fieldset>

<style>
  fieldset {
    display: flex;
    flex-direction: column;
    gap: 8px;
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }
  legend {
    margin-bottom: 6px;
    padding: 0;
    font-weight: 620;
  }
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(150px, 1fr));
    gap: 8px;
  }
  p {
    overflow-wrap: anywhere;
  }
  input {
    min-width: 0;
  }
</style>
