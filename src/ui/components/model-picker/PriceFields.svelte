<script lang="ts">
  import { DEFAULT_IDLE_TIMEOUT_SECONDS, type ModelConfig, isHostedModel } from "../../../models/model-config";
  import { getModelPrice } from "../../../models/prices";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import type { ModelDraft, PriceDraft } from "./model-draft";

  interface Props {
    draft: ModelDraft;
    /** The model and URL alone, which stay valid while a price is being typed. */
    server: ModelConfig;
    /** Undefined while any field is invalid. */
    modelConfig: ModelConfig | undefined;
    onedit: (changes: Partial<ModelDraft>) => void;
  }
  let { draft, server, modelConfig, onedit }: Props = $props();
  const id = $props.id();

  const PRICE_LABELS: [keyof PriceDraft, string][] = [
    ["input", "Input price"],
    ["output", "Output price"],
    ["cacheRead", "Cached input price"],
  ];
  const formatDollars = new Intl.NumberFormat("en-US", {
    style: "currency",
    currency: "USD",
    maximumSignificantDigits: 3,
  }).format;

  const price = useAsyncResource(() => getModelPrice({ name: server.name, price: modelConfig?.price }));
</script>

{#if !price.loading && modelConfig}
  {#if price.value}
    {const { input, output } = $derived(price.value.perMillion)}
    <p class="muted">
      {formatDollars(input)} in and {formatDollars(output)} out, per million tokens{modelConfig.price
        ? ", as entered"
        : ""}.
    </p>
  {:else if isHostedModel(server)}
    <p class="muted">Its price is unknown, so a run is capped in tokens. Enter a price below to cap it in dollars.</p>
  {/if}
{/if}
<details>
  <summary>Price and timeout</summary>
  <div class="fields">
    {#each PRICE_LABELS as [field, label] (field)}
      <div class="field">
        <label for="{id}-{field}">{label}</label>
        <input
          id="{id}-{field}"
          inputmode="decimal"
          autocomplete="off"
          aria-describedby="{id}-help"
          placeholder={field === "cacheRead" ? "Same as input" : undefined}
          bind:value={() => draft.price[field], (text) => onedit({ price: { ...draft.price, [field]: text } })}
        />
      </div>
    {/each}
    <div class="field">
      <label for="{id}-timeout">Idle timeout (s)</label>
      <input
        id="{id}-timeout"
        inputmode="decimal"
        autocomplete="off"
        aria-describedby="{id}-help"
        placeholder={String(DEFAULT_IDLE_TIMEOUT_SECONDS)}
        bind:value={() => draft.idleTimeout, (idleTimeout) => onedit({ idleTimeout })}
      />
    </div>
  </div>
  <small id="{id}-help" class="muted">
    Prices are US dollars per million tokens, and override the price list. A call is retried if the server sends nothing
    for the idle timeout.
  </small>
</details>

<style>
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(115px, 1fr));
    gap: 8px;
    margin: 8px 0 4px;
  }
  input {
    min-width: 0;
  }
  small {
    font-size: 11.5px;
  }
</style>
