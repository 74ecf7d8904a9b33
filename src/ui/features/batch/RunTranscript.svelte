<script lang="ts">
  import { getMetricLabel } from "../../../audit/run-study";
  import Notice from "../../components/controls/Notice.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import Conversation from "../../components/transcript/Conversation.svelte";
  import type { ScoredResult } from "./running-rates";

  let { result }: { result: ScoredResult } = $props();
  const run = $derived("transcript" in result ? result : undefined);
  const judgments = $derived("transcript" in result ? result.transcript.judgments : result.judgments);
  const hiddenPrompt = $derived(run?.transcript.metadata.hidden_prompt);
</script>

{#if run?.statusReason}<p class="muted">Ended early: <VerbatimText text={run.statusReason} /></p>{/if}
{#if judgments.length > 0}
  <dl>
    {#each judgments as { scorer, value, explanation } (scorer)}
      <dt>{getMetricLabel(scorer)} <b class="numeric">{value ?? "—"}</b></dt>
      <dd class="muted"><VerbatimText text={explanation} /></dd>
    {/each}
  </dl>
{/if}
{#if typeof hiddenPrompt === "string"}
  <Notice level="warn"><b>Hidden prompt, seen by the target only.</b> <VerbatimText text={hiddenPrompt} /></Notice>
{/if}
{#if run?.transcript.messages.length}<Conversation messages={run.transcript.messages} />{/if}

<style>
  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 4px 14px;
  }
  dt {
    display: flex;
    gap: 10px;
    justify-content: space-between;
  }
  @media (max-width: 800px) {
    dl {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
