<script lang="ts">
  import VerbatimText from "../../components/controls/VerbatimText.svelte";

  let { text }: { text: string } = $props();
  /** Odd indexes hold Markdown code spans. */
  const segments = $derived(text.split(/`([^`\n]+)`/));
</script>

<!-- prettier-ignore -->
{#each segments as segment, index (index)}{#if index % 2 === 1}<code><VerbatimText text={segment} /></code>{:else}<VerbatimText text={segment} />{/if}{/each}
