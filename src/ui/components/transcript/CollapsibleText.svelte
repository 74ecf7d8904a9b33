<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../controls/Icon.svelte";
  import { formatTextSize } from "../controls/text-ranges";
  import type { TextHighlight } from "../controls/text-segments";
  import VerbatimText from "../controls/VerbatimText.svelte";
  import { type Expansion, type TextSource, isCollapsible } from "./collapsing";

  interface Props {
    text: string;
    highlights: TextHighlight[];
    source: TextSource;
    expansion: Expansion;
    label?: Snippet;
  }
  let { text, highlights, source, expansion, label }: Props = $props();
  const canCollapse = $derived(isCollapsible(text, source));
  let isExpanded = $derived(expansion.isExpanded);
  let copyLabel = $state("Copy");

  async function copyText(): Promise<void> {
    const { copyToClipboard } = await import("../../services/session/share-link");
    copyLabel = (await copyToClipboard(text)) ? "Copied" : "Copy failed";
    setTimeout(() => (copyLabel = "Copy"), 2500);
  }
</script>

{#if canCollapse}
  <div class="row">
    {@render label?.()}
    <button class="quiet numeric" data-repeatable aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
      <Icon name={isExpanded ? "down" : "right"} />{formatTextSize(text)}
    </button>
    <button class="quiet copy" aria-live="polite" onclick={copyText}>{copyLabel}</button>
  </div>
{:else}
  {@render label?.()}
{/if}
<VerbatimText {text} {highlights} isCollapsed={canCollapse && !isExpanded} onexpand={() => (isExpanded = true)} />

<style>
  .row {
    gap: 0 8px;
    margin-bottom: 2px;
    font: 11.5px var(--sans);
    user-select: none;
  }
  .row > :global(p) {
    margin: 0;
  }
  button {
    gap: 2px;
    min-height: 24px;
    padding: 0 6px 0 0;
  }
  .copy {
    margin: 0 -8px 0 auto;
    padding-left: 6px;
    font-weight: 400;
  }
</style>
