<script lang="ts">
  import { failedAttemptsSchema } from "../../../study/transcript-schema";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Conversation from "../../components/transcript/Conversation.svelte";

  let { metadata }: { metadata: Record<string, unknown> } = $props();
  const attempts = $derived(failedAttemptsSchema.safeParse(metadata.failed_sample_attempts).data ?? []);
</script>

{#each attempts as { error, messages }, i (i)}
  <details>
    <summary><b>Failed attempt {i + 1}:</b> {escapeInvisibleCharacters(error)}</summary>
    <p class="muted">
      {messages.length > 0 ? "The log keeps only its last turn" : "The log keeps none of its messages"}, and it was not
      scored.
    </p>
    {#if messages.length > 0}<Conversation {messages} isNumbered={false} />{/if}
  </details>
{/each}

<style>
  details {
    padding: 8px 14px;
    border: 1px dashed var(--muted);
    border-radius: 8px;
    overflow-wrap: anywhere;
  }
  p {
    margin: 6px 0;
  }
</style>
