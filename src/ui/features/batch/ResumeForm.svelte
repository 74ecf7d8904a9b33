<!-- Resumes a batch or retries its failures, with corrected models, keys and limits. -->
<script lang="ts">
  import type { ModelConfig } from "../../../models/model-config";
  import type { BatchState } from "../../../runner/batch-state";
  import { formatPlural, formatTitle } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import ApiKeyFields from "../../components/model-picker/ApiKeyFields.svelte";
  import ModelPicker from "../../components/model-picker/ModelPicker.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import type { BatchController } from "./batch-controller.svelte";
  import LimitFields from "./LimitFields.svelte";
  import { type LimitInputs, listSpendingLimitFields, parseLimitInputs } from "../../services/batch-limits";

  interface Props {
    batch: BatchController;
    /** Undefined until the journal has been read. */
    roles: BatchState["roles"] | undefined;
    failedCount: number;
  }
  let { batch, roles, failedCount }: Props = $props();
  const { apiKeys } = useServices();

  /** The pickers' values, in the order of `roles`. Undefined while they are closed. */
  let editedModels = $state.raw<(ModelConfig | undefined)[]>();
  let limitInputs = $state.raw<LimitInputs>({});
  const models = $derived(editedModels ?? batch.stored.models);
  const spendingLimitFields = useAsyncResource(() =>
    listSpendingLimitFields(
      models.filter((model) => model !== undefined),
      batch.stored.limits.cap,
    ),
  );
  const parsedLimits = $derived(parseLimitInputs(limitInputs, spendingLimitFields.value ?? []));
  const validationError = $derived(apiKeys.findModelConfigError(models) ?? parsedLimits.error);
  const isDisabled = $derived(!!validationError || !spendingLimitFields.value);

  function resumeBatch(retriesFailedJobs: boolean): void {
    const modelChanges = (roles ?? []).flatMap(({ role, model: previous }, index) => {
      const model = editedModels?.[index] ?? previous;
      return JSON.stringify(model) === JSON.stringify(previous) ? [] : [{ role, previousName: previous.name, model }];
    });
    void batch.run({ limitChanges: parsedLimits.changes, modelChanges, retriesFailedJobs });
  }
</script>

{#if editedModels && roles}
  <div class="stack pickers">
    {#each roles as { role, hasReplies }, index (index)}
      <div class="stack">
        <ModelPicker
          label={formatTitle(role)}
          {role}
          isModelLocked={hasReplies}
          bind:modelConfig={() => editedModels?.[index], (model) => (editedModels = editedModels!.with(index, model))}
        />
        {#if hasReplies}<p class="muted">This role has stored replies, so its model cannot change.</p>{/if}
      </div>
    {/each}
  </div>
{:else}
  <div class="stack keys"><ApiKeyFields modelConfigs={batch.stored.models} /></div>
{/if}
{#if spendingLimitFields.error}<ErrorNotice error={spendingLimitFields.error} retry={spendingLimitFields.retry} />{/if}
<div class="controls">
  <LimitFields fields={spendingLimitFields.value ?? []} stored={batch.stored.limits} bind:inputs={limitInputs} />
  <div class="row">
    {#if !batch.isFinished}
      <button class="primary" disabled={isDisabled} onclick={() => resumeBatch(false)}>Resume</button>
    {/if}
    {#if failedCount > 0}
      <button disabled={isDisabled} onclick={() => resumeBatch(true)}>
        Retry {formatPlural(failedCount, "run")}{batch.isFinished ? "" : " and resume"}
      </button>
    {/if}
    <button
      class="quiet"
      disabled={!roles}
      onclick={() => (editedModels = editedModels ? undefined : roles!.map(({ model }) => model))}
    >
      {editedModels ? "Discard the changes" : "Change a model or URL"}
    </button>
  </div>
</div>
{#if validationError}<p class="muted">{validationError}</p>{/if}

<style>
  .keys {
    max-width: 480px;
  }
  .keys:not(:has(:global(input))) {
    display: none;
  }
  .pickers :global(input:disabled) {
    color: var(--muted);
  }
  .pickers {
    gap: 18px;
    max-width: 760px;
    margin-block: 6px;
  }
</style>
