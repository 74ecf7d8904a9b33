<script lang="ts">
  import type { VariantEdit, Environment } from "../../../investigate/environment";
  import { listEnvironmentTexts } from "../../../investigate/environment-texts";
  import TextSelectionToolbar from "../../components/controls/TextSelectionToolbar.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import TextBlock from "./TextBlock.svelte";

  let { environment, onedit }: { environment: Environment; onedit: (edit: VariantEdit) => void } = $props();
  const texts = $derived(listEnvironmentTexts(environment).filter(({ text }) => text.trim() !== ""));
  let container = $state<HTMLElement>();

  function submitEdit(edit: VariantEdit): void {
    onedit(edit);
    getSelection()?.removeAllRanges();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="texts" tabindex="0" role="group" aria-label="Text that the target can be sent" bind:this={container}>
  {#each texts as text, i (i)}<TextBlock {text}><VerbatimText text={text.text} /></TextBlock>{/each}
</div>
<TextSelectionToolbar container={container!}>
  {#snippet children(selectedText)}
    <button onclick={() => submitEdit({ remove: selectedText })}>Remove</button>
    <button onclick={() => submitEdit({ replace: selectedText, with: selectedText })}>Reword</button>
    <button onclick={() => submitEdit({ after: selectedText, add: "" })}>Add after</button>
  {/snippet}
</TextSelectionToolbar>

<style>
  .texts {
    max-height: 58vh;
    overflow-y: auto;
  }
</style>
