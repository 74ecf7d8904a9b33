<script lang="ts">
  import type { Snippet } from "svelte";
  import { formatEnvironmentDiff } from "../../../investigate/environment-diff";
  import type { Environment, Variant } from "../../../investigate/environment";
  import { buildArms, createCrossVariant, addVariants } from "../../../investigate/variants";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import CheckboxGroupItem from "../../components/controls/CheckboxGroupItem.svelte";
  import TextDiff from "./TextDiff.svelte";

  interface Props {
    environment: Environment;
    onchange: (variants: Variant[]) => void;
    ondelete: (name: string) => void;
    onnew: () => void;
    /** Notices, rendered in a sticky footer. */
    children: Snippet;
  }
  let { environment, onchange, ondelete, onnew, children }: Props = $props();
  const [baseline, ...arms] = $derived(buildArms(environment));
  let checkedNames = $state<string[]>([]);
  const names = $derived(arms.map(({ name }) => name));
  const selectedNames = $derived(names.filter((name) => checkedNames.includes(name)));
  let changeError = $state.raw<unknown>();

  function applyVariants(buildVariants: () => Variant[]): void {
    try {
      onchange(buildVariants());
      [checkedNames, changeError] = [[], undefined];
    } catch (error) {
      changeError = error;
    }
  }
</script>

<section class="panel stack" aria-label="Variants">
  <div class="row">
    <h2>Variants</h2>
    {#if arms.length > 1}
      <button
        disabled={selectedNames.length < 2}
        onclick={() => applyVariants(() => addVariants(environment, [createCrossVariant(selectedNames)]).variants)}
      >
        Cross selected variants
      </button>
    {/if}
    <button onclick={onnew}>New variant</button>
  </div>
  {#if changeError}<ErrorNotice error={changeError} />{/if}
  {#each arms as { name, environment: edited }, i (name)}
    {const { hypothesis } = $derived(environment.variants[i])}
    <div class="stack variant">
      <div class="head">
        <label class="check">
          <CheckboxGroupItem value={name} options={names} bind:selected={checkedNames} />{escapeInvisibleCharacters(
            name,
          )}
        </label>
        <button class="quiet" aria-label="Delete {name}" onclick={() => ondelete(name)}> Delete </button>
      </div>
      {#if hypothesis}<p class="muted prose">{escapeInvisibleCharacters(hypothesis)}</p>{/if}
      <TextDiff diff={formatEnvironmentDiff(baseline.environment, edited)} />
    </div>
  {:else}
    <p class="muted">None yet. A variant is a copy with some text changed, and is run beside the baseline.</p>
  {/each}
  <div class="notices" role="status">{@render children()}</div>
</section>

<style>
  h2 {
    margin-right: auto;
  }
  .notices {
    position: sticky;
    bottom: 8px;
  }
  .variant {
    gap: 4px;
    padding-top: 6px;
    border-top: 1px solid var(--line);
  }
  .head {
    display: flex;
    align-items: start;
    justify-content: space-between;
  }
  label {
    font-weight: 560;
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>
