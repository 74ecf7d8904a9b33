<script lang="ts">
  import {
    type CostEstimate,
    formatApproximateDollars,
    roundToTwoSignificantDigits,
  } from "../../../audit/cost-estimate";
  import { type ModelConfig, isHostedModel, isSimulatedModel } from "../../../models/model-config";
  import { formatCount, escapeInvisibleCharacters } from "../../../util/format";

  interface Props {
    estimate: CostEstimate;
    models: ModelConfig[];
    /** Those of `models` that are not simulated and have no known price. */
    unpricedModels: ModelConfig[];
  }
  let { estimate, models, unpricedModels }: Props = $props();
  const tokenCount = $derived(formatCount(roundToTwoSignificantDigits(estimate.tokens)));
  const unpricedNames = $derived([...new Set(unpricedModels.map(({ name }) => escapeInvisibleCharacters(name)))]);
</script>

<div class="stale">
  {#if models.every(isSimulatedModel)}
    <p class="figure">No charge</p>
    <p class="muted">Simulated models follow scripts, so their results say nothing about any real model.</p>
  {:else}
    <p class="figure numeric">
      Roughly {unpricedNames.length > 0 ? `${tokenCount} tokens` : formatApproximateDollars(estimate.dollars)}
    </p>
    <p class="muted prose">
      {#if unpricedNames.length === 0}
        For {tokenCount} tokens at {models.some(({ price }) => price) ? "the prices shown" : "list prices"}, with no
        discount for caching.
      {:else}
        The price of {new Intl.ListFormat("en").format(unpricedNames)} is unknown.
        {#if estimate.dollars > 0}The rest comes to roughly {formatApproximateDollars(estimate.dollars)}.{/if}
        {#if !unpricedModels.every(isHostedModel)}If your server forwards calls to a paid provider, set a cap.{/if}
      {/if}
      Real use can be several times more or less. A cap holds either way, calls in flight included.
    </p>
  {/if}
</div>

<style>
  .figure {
    font-size: 20px;
    font-weight: 650;
    letter-spacing: -0.01em;
  }
</style>
