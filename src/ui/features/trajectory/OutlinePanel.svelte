<script lang="ts">
  import { untrack } from "svelte";
  import { VList, type VListHandle } from "virtua/svelte";
  import { formatTextSpan } from "../../../study/quotes";
  import { escapeInvisibleCharacters, formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import type { CitedQuote } from "./cited-quotes";
  import type { OutlineEntry } from "./outline";

  interface Props {
    entries: OutlineEntry[];
    /** Links keep to this branch, since other branches share its first messages. */
    branchNumber?: number;
    quotes: CitedQuote[];
    conversation: HTMLElement;
    getTopMessage: () => number;
    onnavigate: () => void;
    onclose: () => void;
  }
  let { entries, branchNumber, quotes, conversation, getTopMessage, onnavigate, onclose }: Props = $props();
  const { router } = useServices();
  let list = $state<VListHandle>();

  const filters = $derived.by(() => {
    const calls = entries.filter(({ kind }) => kind === "call");
    const entriesByFilter: [string, OutlineEntry[]][] = [
      ["Everything", entries],
      ["Errors", calls.filter(({ error }) => error)],
      ["Sub-agents", entries.filter(({ kind }) => kind === "sub-agent")],
      ["Compactions", entries.filter(({ kind }) => kind === "compaction")],
      ...Map.groupBy(calls, ({ title }) => `Tool: ${escapeInvisibleCharacters(title)}`),
    ];
    return new Map(entriesByFilter.filter(([, filteredEntries]) => filteredEntries.length > 0));
  });
  let filterName = $derived(filters.keys().next().value ?? "");
  const visibleEntries = $derived(filters.get(filterName) ?? []);
  const citedMessages = $derived(new Set(quotes.flatMap(({ spans }) => spans.map(({ message }) => message))));

  let topMessage = $state(untrack(() => getTopMessage()));
  /** It remains the current entry while its message is on screen. */
  let clickedEntry = $state.raw<OutlineEntry>();
  const currentEntry = $derived(
    clickedEntry ?? visibleEntries.find(({ message }) => message >= topMessage) ?? visibleEntries.at(-1),
  );

  function updatePosition(): void {
    topMessage = getTopMessage();
    const cardBounds = conversation.querySelector(`[data-message="${clickedEntry?.message}"]`)?.getBoundingClientRect();
    if (!cardBounds || clickedEntry!.message < topMessage || cardBounds.top > innerHeight) clickedEntry = undefined;
  }

  $effect(() => {
    const index = visibleEntries.indexOf(currentEntry!);
    if (list && index >= 0) untrack(() => list!.scrollToIndex(index, { align: clickedEntry ? "nearest" : "center" }));
  });

  function getEntryLink({ message, span }: OutlineEntry): string {
    return router.href({
      m: String(message),
      span: span && formatTextSpan(span),
      quote: undefined,
      branch: branchNumber?.toString(),
    });
  }

  function handleKeyDown({ key, target }: KeyboardEvent): void {
    if (key === "Escape" && (target as Element).closest(".outline")) onclose();
  }
</script>

<svelte:window
  onkeydown={handleKeyDown}
  onscrollcapture={({ target }) => (target as Node).contains(conversation) && updatePosition()}
/>

<nav class="outline" aria-label="Outline">
  {#if entries.length === 0}
    <p class="placeholder">This transcript has no tool calls or user messages.</p>
  {:else}
    <select aria-label="Show in the outline" bind:value={filterName}>
      {#each filters as [name, { length }] (name)}<option value={name}>{name} ({formatCount(length)})</option>{/each}
    </select>
    {#key visibleEntries}
      <VList bind:this={list} data={visibleEntries} style="flex: 1; height: auto">
        {#snippet children(entry)}
          <a
            class={[entry.kind, { nested: entry.isInSubAgent }]}
            href={getEntryLink(entry)}
            aria-current={entry === currentEntry ? "location" : undefined}
            onclick={() => {
              clickedEntry = entry;
              onnavigate();
            }}
          >
            <span class="heading">
              <b>{escapeInvisibleCharacters(entry.title)}</b>
              {#if entry.error}<span class="tag danger">{entry.error}</span>{/if}
              {#if citedMessages.has(entry.message)}<span class="tag warn">cited</span>{/if}
              <span class="muted numeric position">#{entry.message}</span>
            </span>
            {#if entry.detail}<span class="detail muted">{escapeInvisibleCharacters(entry.detail)}</span>{/if}
          </a>
        {/snippet}
      </VList>
    {/key}
  {/if}
</nav>

<style>
  nav {
    display: flex;
    flex-direction: column;
    grid-area: outline;
    width: clamp(200px, 21vw, 340px);
    border-right: 1px solid var(--line);
    background: var(--panel);
  }
  select {
    margin: 8px;
  }
  a {
    display: block;
    padding: 6px 10px;
    border-top: 1px solid var(--line);
    color: inherit;
    font-size: 12px;
    text-decoration: none;
    overflow-wrap: anywhere;
    outline-offset: -2px;
  }
  a:hover {
    background: var(--hover);
  }
  .heading {
    display: flex;
    gap: 6px;
    align-items: baseline;
  }
  .tag,
  .position {
    flex: none;
  }
  .position {
    margin-left: auto;
  }
  .detail {
    --line-count: 4;
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: var(--line-count);
    line-clamp: var(--line-count);
  }
  .call b,
  .call .detail {
    font-family: var(--mono);
    font-size: 11.5px;
  }
  .user .detail {
    --line-count: 2;
  }
  .nested {
    margin-left: 10px;
    border-left: 4px double var(--series-2);
  }
  .compaction {
    border-block: 2px dashed var(--warn);
    background: var(--warn-wash);
    color: var(--warn);
  }
  a[aria-current] {
    background: var(--accent-wash);
    box-shadow: inset 3px 0 var(--accent);
  }
  @media (max-width: 899px) {
    nav {
      position: absolute;
      width: 100%;
      height: 55dvh;
      border-right: 0;
      border-bottom: 1px solid var(--edge);
      box-shadow: var(--shadow);
    }
    a {
      min-height: 40px;
    }
  }
</style>
