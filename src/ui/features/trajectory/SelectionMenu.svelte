<script lang="ts">
  import { MAX_SEARCH_LENGTH, formatSearchTerm } from "../../../search/search";
  import { useServices } from "../../app/service-context";
  import TextSelectionToolbar from "../../components/controls/TextSelectionToolbar.svelte";
  import AddToReportButton from "../../components/report/AddToReportButton.svelte";

  let { container }: { container: HTMLElement } = $props();
  const { router } = useServices();

  /** Back then returns to the selected message. */
  function savePosition(): void {
    const card = getSelection()?.anchorNode?.parentElement?.closest<HTMLElement>("[data-message]");
    if (card) router.set({ m: card.dataset.message, quote: undefined, span: undefined }, true);
  }
</script>

<TextSelectionToolbar {container}>
  {#snippet children(selectedText)}
    {#if selectedText.length <= MAX_SEARCH_LENGTH && !selectedText.includes("\0")}
      {const q = $derived(
        formatSearchTerm({ scope: "text", pattern: selectedText.replace(/\s+/g, " "), regex: false }),
      )}
      <a class="button" href={router.href({ q, pick: undefined }, "trajectories")} onclick={savePosition}>
        Find everywhere
      </a>
    {/if}
    <a
      class="button"
      href={router.href({ from: router.route.id, remove: selectedText }, "investigate")}
      onclick={savePosition}
    >
      Test without it
    </a>
    <AddToReportButton variant="button" getItem={() => ({ kind: "quote", text: selectedText })} />
  {/snippet}
</TextSelectionToolbar>
