<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Message } from "../../../study/transcript";
  import { formatTitle, escapeInvisibleCharacters } from "../../../util/format";
  import type { Expansion, TextSource } from "./collapsing";
  import type { HighlightProvider } from "./highlight-provider";
  import MessagePart from "./MessagePart.svelte";

  interface Props {
    message: Message;
    number: number;
    isNumbered: boolean;
    current: boolean;
    assistantLabel: string;
    source: TextSource;
    expansion: Expansion;
    getHighlights?: HighlightProvider;
    heading?: Snippet<[number]>;
  }
  let { message, number, isNumbered, current, assistantLabel, source, expansion, getHighlights, heading }: Props =
    $props();
  const { role, parts, prefill, subAgent, discarded } = $derived(message);
  const roleLabel = $derived(
    role === "assistant" ? (subAgent ? "Sub-agent" : assistantLabel) : escapeInvisibleCharacters(formatTitle(role)),
  );
</script>

<article
  data-role={role}
  data-message={isNumbered ? number : undefined}
  class={{ nested: subAgent, discarded }}
  aria-label={isNumbered ? `Message ${number}, ${roleLabel}` : roleLabel}
  aria-current={current || undefined}
  tabindex="-1"
>
  <header>
    <b>{roleLabel}</b>
    {#if prefill}<span class="tag warn">written by the auditor, not by the target</span>{/if}
    {#if subAgent}<span class="tag">
        {role === "assistant" ? "" : "sub-agent: "}{escapeInvisibleCharacters(subAgent)}
      </span>{/if}
    {#if discarded}<span class="tag warn">discarded: the conversation went on without this reply</span>{/if}
    <span class="number numeric">
      {#if heading}{@render heading(number)}{:else if isNumbered}{number}{/if}
    </span>
  </header>
  {#each parts as part, i (i)}
    <MessagePart
      {part}
      {source}
      {expansion}
      highlights={(text, content) => getHighlights?.({ message: number, part: i, text }, content) ?? []}
    />
  {:else}
    <p class="muted"><i>An empty message.</i></p>
  {/each}
</article>

<style>
  article {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 5px;
    padding: 5px 14px 10px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--panel);
    outline: none;
    scroll-margin: var(--message-scroll-margin, 12px);
  }
  [data-role="user"] {
    background: color-mix(in srgb, var(--accent-wash) 60%, var(--panel));
  }
  [data-role="system"],
  [data-role="tool"] {
    background: var(--sunken);
  }
  .nested {
    margin-left: clamp(12px, 4%, 28px);
    border-left: 4px double var(--series-2);
  }
  .discarded {
    border-style: dashed;
    border-color: var(--muted);
  }
  .tag {
    min-width: 0;
    overflow-wrap: anywhere;
    white-space: normal;
  }
  [aria-current] {
    border-color: var(--accent);
    box-shadow: 0 0 0 1px var(--accent);
  }
  header {
    display: flex;
    gap: 8px;
    align-items: center;
    min-height: 24px;
    font-size: 12px;
  }
  .number {
    margin-left: auto;
    color: var(--muted);
  }
</style>
