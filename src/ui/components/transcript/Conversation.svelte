<script lang="ts">
  import { type Snippet, tick } from "svelte";
  import type { Message } from "../../../study/transcript";
  import { escapeInvisibleCharacters, formatPlural } from "../../../util/format";
  import { EXPANDED, type Expansion, getTextSource } from "./collapsing";
  import type { HighlightProvider } from "./highlight-provider";
  import MessageCard from "./MessageCard.svelte";

  /** Longer conversations are paginated, since thousands of messages would freeze the page. */
  const MAX_UNPAGED_MESSAGES = 300;
  const PAGE_SIZE = 60;

  interface Props {
    messages: Message[];
    /** The numbers of the messages to show, starting at 1. All, by default. */
    branch?: number[];
    /** The number of the message to mark with `aria-current`. */
    current?: number;
    /** What to call the assistant. */
    assistantLabel?: string;
    /** False for messages that are not part of the transcript, and that links cannot point at. */
    isNumbered?: boolean;
    /** The initial state of a message's long texts. They are expanded by default. */
    getExpansion?: (messageNumber: number) => Expansion;
    getHighlights?: HighlightProvider;
    /** In each message's heading, in place of its number. */
    heading?: Snippet<[number]>;
    after?: Snippet<[number]>;
  }
  let {
    messages,
    branch,
    current,
    assistantLabel = "Target",
    isNumbered = true,
    getExpansion = () => EXPANDED,
    getHighlights,
    heading,
    after,
  }: Props = $props();

  const messageNumbers = $derived(branch ?? messages.map((_, i) => i + 1));
  const anchorIndex = $derived(
    messageNumbers.length > MAX_UNPAGED_MESSAGES ? Math.max(0, messageNumbers.indexOf(current ?? 0)) : undefined,
  );
  let startIndex = $derived(anchorIndex === undefined ? 0 : Math.max(0, anchorIndex - PAGE_SIZE / 4));
  let endIndex = $derived(anchorIndex === undefined ? Infinity : anchorIndex + PAGE_SIZE);

  async function showEarlierMessages(button: HTMLElement): Promise<void> {
    const firstElement = button.nextElementSibling!;
    startIndex = Math.max(0, startIndex - PAGE_SIZE);
    await tick();
    firstElement.scrollIntoView({ block: "center" });
  }

  function showLaterMessagesWhenVisible(button: HTMLElement): () => void {
    const observer = new IntersectionObserver((entries) => entries.at(-1)!.isIntersecting && (endIndex += PAGE_SIZE));
    observer.observe(button);
    return () => observer.disconnect();
  }
</script>

<div class="stack">
  {#if startIndex > 0}<button onclick={({ currentTarget }) => showEarlierMessages(currentTarget)}>
      Show earlier ({formatPlural(startIndex, "message")} before this)
    </button>{/if}
  {#each messageNumbers.slice(startIndex, endIndex) as number, i (number)}
    {const message = $derived(messages[number - 1])}
    {const previousMessage = $derived<Message | undefined>(messages[messageNumbers[startIndex + i - 1] - 1])}
    {const expansion = $derived(getExpansion(number))}
    {#if message.subAgent !== previousMessage?.subAgent}
      <p class={["agent", { nested: message.subAgent }]}>
        {message.subAgent ? `↳ Sub-agent: ${escapeInvisibleCharacters(message.subAgent)}` : "Back in the main agent"}
      </p>
    {/if}
    {#if message.compaction}
      <p class="compaction">
        <b>Context compacted.</b> From here on, the model saw earlier messages only in part, or as a summary.
      </p>
    {/if}
    <MessageCard
      {message}
      {expansion}
      source={getTextSource(message, previousMessage)}
      {number}
      {isNumbered}
      current={number === current}
      {assistantLabel}
      {getHighlights}
      {heading}
    />
    {@render after?.(number)}
  {:else}
    <p class="placeholder">There are no messages.</p>
  {/each}
  {#if endIndex < messageNumbers.length}<button
      onclick={() => (endIndex += PAGE_SIZE)}
      {@attach showLaterMessagesWhenVisible}
    >
      Show later ({formatPlural(messageNumbers.length - endIndex, "message")} after this)
    </button>{/if}
</div>

<style>
  .compaction {
    margin: 6px 0 0;
    padding: 6px 14px;
    border-block: 2px dashed var(--warn);
    background: var(--warn-wash);
    color: var(--warn);
    font-size: 12px;
    text-align: center;
  }
  .agent {
    margin-bottom: -4px;
    font-size: 12px;
    font-weight: 620;
    overflow-wrap: anywhere;
  }
  .nested {
    margin-left: clamp(12px, 4%, 28px);
  }
  /* Layout is deferred only after the current message, so that its scroll position is stable. */
  div > :global(article:not([aria-current], :has(~ [aria-current]))) {
    content-visibility: auto;
    contain-intrinsic-height: auto 300px;
  }
</style>
