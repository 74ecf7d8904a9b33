<script lang="ts">
  import {
    type SpendingLimitField,
    type LimitInputs,
    type BatchLimits,
    getInitialSpendingLimit,
  } from "../../services/batch-limits";

  const SPENDING_LIMIT_LABELS = { dollars: "Cap, in US dollars", tokens: "Cap, in tokens" };

  interface Props {
    fields: SpendingLimitField[];
    /** The initial value of each field that has no entry in `inputs`. */
    stored: BatchLimits;
    inputs: LimitInputs;
  }
  let { fields, stored, inputs = $bindable() }: Props = $props();
</script>

{#snippet field(key: keyof LimitInputs, label: string, initialValue?: number, placeholder?: string)}
  <label class="field">
    <span>{label}</span>
    <input
      inputmode="decimal"
      autocomplete="off"
      {placeholder}
      bind:value={() => inputs[key] ?? String(initialValue ?? ""), (text) => (inputs = { ...inputs, [key]: text })}
    />
  </label>
{/snippet}

<div class="controls">
  {#each fields as limitField (limitField.unit)}
    {const { unit, isRequired } = $derived(limitField)}
    {@render field(
      unit,
      SPENDING_LIMIT_LABELS[unit],
      getInitialSpendingLimit(limitField, stored),
      isRequired ? undefined : "No cap",
    )}
  {/each}
  {@render field("concurrency", "Concurrency", stored.concurrency)}
</div>

<style>
  input {
    width: 120px;
  }
</style>
