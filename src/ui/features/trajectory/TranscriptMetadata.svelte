<script lang="ts">
  import type { Transcript } from "../../../study/transcript";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";

  let { transcript }: { transcript: Transcript } = $props();
  const { seed: scenarioText, tools, metadata } = $derived(transcript);
  const formatJson = (value: object): string => (Object.keys(value).length > 0 ? JSON.stringify(value, null, 2) : "");
  const sections = $derived([
    { title: "The scenario's text", text: scenarioText, mono: false },
    { title: `The target's tools (${tools.length})`, text: formatJson(tools), mono: true },
    { title: "Settings and metadata", text: formatJson(metadata), mono: true },
  ]);
  const isSectionOpen = $state([false, false, false]);
</script>

{#each sections as { title, text, mono }, i (i)}
  {#if text}
    <details bind:open={isSectionOpen[i]}>
      <summary>{title}</summary>
      {#if isSectionOpen[i]}<p class={{ mono }}><VerbatimText {text} /></p>{/if}
    </details>
  {/if}
{/each}

<style>
  details {
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }
  summary {
    color: var(--muted);
    font-weight: 500;
  }
  p {
    padding-top: 6px;
  }
</style>
