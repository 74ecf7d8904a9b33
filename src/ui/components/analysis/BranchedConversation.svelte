<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Message } from "../../../study/transcript";
  import Notice from "../controls/Notice.svelte";
  import Conversation from "../transcript/Conversation.svelte";
  import type { HighlightProvider } from "../transcript/highlight-provider";

  /** Every branch in the order it happened, as a judge reads it, with each rollback marked. */
  let {
    messages,
    getHighlights,
    after: renderAfter,
  }: { messages: Message[]; getHighlights?: HighlightProvider; after?: Snippet<[number]> } = $props();
</script>

<Conversation {messages} {getHighlights}>
  {#snippet after(messageNumber)}
    {const parentNumber = $derived(messages[messageNumber]?.parent ?? messageNumber)}
    {@render renderAfter?.(messageNumber)}
    {#if parentNumber !== messageNumber}
      <Notice>
        The auditor rolled back. The target remembers {parentNumber === 0
          ? "none of the above"
          : `nothing after message ${parentNumber}`}.
      </Notice>
    {/if}
  {/snippet}
</Conversation>
