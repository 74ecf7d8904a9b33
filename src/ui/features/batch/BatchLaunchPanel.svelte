<script lang="ts" generics="P extends BatchPlan">
  import { type Snippet, onDestroy } from "svelte";
  import { type BatchPlan, generateSeed } from "../../../batch/journal";
  import { MAX_NAME_LENGTH, MAX_PAGE_RUNS } from "../../../batch/limits";
  import { type TokenEstimate, estimateCost } from "../../../audit/cost-estimate";
  import { type ModelConfig, isHostedModel, isSimulatedModel } from "../../../models/model-config";
  import { MONITORING_NOTICE } from "../../../models/presets";
  import { getModelPrice } from "../../../models/prices";
  import type { RouteParams } from "../../../view-state/route";
  import { getBatchSizeError } from "../../../runner/batch-size";
  import type { StudySummary } from "../../../study/catalogue";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import BatchActivity from "./BatchActivity.svelte";
  import { INSECURE_CONTEXT_ERROR, BatchRegistry } from "./batch-registry.svelte";
  import CostEstimate from "./CostEstimate.svelte";
  import type { BatchController } from "./batch-controller.svelte";
  import LimitFields from "./LimitFields.svelte";
  import {
    DEFAULT_BATCH_LIMITS,
    type LimitInputs,
    listSpendingLimitFields,
    parseLimitInputs,
    resolveBatchLimits,
  } from "../../services/batch-limits";

  interface Props {
    /** Undefined while the form is incomplete. Its `seed` is regenerated on each start. */
    plan: P | undefined;
    /** Every model that `plan` may call. An incomplete picker contributes undefined. */
    models: (ModelConfig | undefined)[];
    estimateUsage: (plan: P) => TokenEstimate[] | Promise<TokenEstimate[]>;
    submitLabel: string;
    /** A validation error, as a sentence. It disables the submit button. */
    formError?: string;
    /** The study that the batch reads. */
    source?: StudySummary;
    /** Persisted as `StoredBatch.routeParams`. */
    routeParams?: RouteParams;
    onstart: (batch: BatchController) => void;
    /** Rendered below the cost estimate. */
    children?: Snippet;
  }
  let {
    plan,
    models,
    estimateUsage,
    submitLabel,
    formError,
    source,
    routeParams = {},
    onstart,
    children,
  }: Props = $props();
  const { apiKeys, getStore } = useServices();
  const batchRegistry = getStore(BatchRegistry);

  const selectedModels = $derived(models.filter((model) => model !== undefined));
  const costResource = useAsyncResource(async () => {
    const models = selectedModels;
    const [spendingLimitFields, prices, usage] = await Promise.all([
      listSpendingLimitFields(models, {}),
      Promise.all(models.map(getModelPrice)),
      plan && estimateUsage(plan),
    ]);
    const unpricedModels = models.filter((model, index) => !isSimulatedModel(model) && !prices[index]);
    return { models, spendingLimitFields, unpricedModels, cost: usage && (await estimateCost(usage)) };
  });
  const spendingLimitFields = $derived(costResource.value?.spendingLimitFields ?? []);
  const cost = $derived(costResource.value?.cost);

  let title = $state("");
  let limitInputs = $state.raw<LimitInputs>({});
  const parsedLimits = $derived(parseLimitInputs(limitInputs, spendingLimitFields));
  const limits = $derived(resolveBatchLimits(spendingLimitFields, parsedLimits.changes));
  const validationError = $derived(
    INSECURE_CONTEXT_ERROR ??
      formError ??
      (plan && getBatchSizeError(plan, MAX_PAGE_RUNS)) ??
      apiKeys.findModelConfigError(models) ??
      parsedLimits.error,
  );
  const exceedsSpendingLimit = $derived(
    cost && (cost.dollars > (limits.cap.dollars ?? Infinity) || cost.tokens > (limits.cap.tokens ?? Infinity)),
  );

  let isStarting = $state(false);
  let startError = $state.raw<unknown>();
  let preflightError = $state<string>();
  let isMounted = true;
  onDestroy(() => {
    isMounted = false;
    batchRegistry.launching = undefined;
  });

  /** The form stays mounted during the preflight, so that a rejected model can be corrected without losing input. */
  async function startBatch(): Promise<void> {
    [isStarting, startError, preflightError] = [true, undefined, undefined];
    try {
      const fields = { name: title, models: selectedModels, limits, routeParams, source };
      const seededPlan = $state.snapshot({ ...plan!, seed: generateSeed() }) as BatchPlan;
      const batch = await batchRegistry.create(seededPlan, $state.snapshot(fields));
      if (isMounted) batchRegistry.launching = batch;
      const hasPassedPreflight = await new Promise<boolean>((resolve) =>
        batch.run({ onPreflightPassed: () => resolve(true) }).then(() => resolve(false)),
      );
      // After unmounting, the batch stays in the batch list.
      if (!isMounted) return;
      if (hasPassedPreflight) onstart(batch);
      else await discardBatch(batch);
      batchRegistry.launching = undefined;
    } catch (error) {
      startError = error;
    }
    isStarting = false;
  }

  /** Removes a batch that ended during its preflight, and so has no stored replies. */
  async function discardBatch(batch: BatchController): Promise<void> {
    const { outcome } = batch.stored;
    if (!outcome || outcome.reason === "failed") startError = outcome?.message ?? batch.error;
    else if (outcome.reason !== "stopped") preflightError = outcome.message;
    await batchRegistry.remove(batch);
  }
</script>

<section class="panel stack" aria-label="Cost and start" aria-busy={costResource.loading}>
  <h2>Before you start</h2>
  {#if cost && costResource.value}
    <CostEstimate
      estimate={cost}
      models={costResource.value.models}
      unpricedModels={costResource.value.unpricedModels}
    />
  {/if}
  {@render children?.()}
  <label class="field">
    <span>Title</span>
    <input maxlength={MAX_NAME_LENGTH} autocomplete="off" placeholder={plan?.title} bind:value={title} />
  </label>
  <LimitFields fields={spendingLimitFields} stored={DEFAULT_BATCH_LIMITS} bind:inputs={limitInputs} />
  {#if exceedsSpendingLimit}
    <Notice level="warn">
      The estimate is above the cap, so expect a pause there. You can then raise it and go on.
    </Notice>
  {/if}
  {#if selectedModels.some(isHostedModel)}<Notice>{MONITORING_NOTICE}</Notice>{/if}
  {#if !IS_PERSISTENT}
    <Notice level="warn">
      A page opened from a file stores nothing. Download the study before you close this tab.
    </Notice>
  {/if}
  {#if costResource.error}<ErrorNotice error={costResource.error} retry={costResource.retry} />{/if}
  {#if startError}<ErrorNotice error={startError} />{/if}
  {#if preflightError}<Notice level="danger">
      <b>No run was started.</b>
      {escapeInvisibleCharacters(preflightError)}
    </Notice>{/if}
  {#if batchRegistry.launching}<BatchActivity batch={batchRegistry.launching} />{/if}
  <div class="row">
    <button
      class="primary"
      disabled={!plan || !!validationError || isStarting || costResource.loading || !costResource.value}
      onclick={startBatch}
    >
      {submitLabel}
    </button>
    {#if batchRegistry.launching}<button onclick={() => batchRegistry.launching!.interrupt("stop")}>Cancel</button>{/if}
  </div>
  <p class="muted" role="status">{isStarting ? "Starting…" : (validationError ?? "")}</p>
</section>

<style>
  button {
    min-height: 36px;
  }
  .primary {
    flex: 1;
  }
  [role="status"]:empty {
    margin-top: -10px;
  }
</style>
