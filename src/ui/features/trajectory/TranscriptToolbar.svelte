<script lang="ts">
  import { tick } from "svelte";
  import { MediaQuery } from "svelte/reactivity";
  import type { TextSpan } from "../../../study/quotes";
  import type { Message } from "../../../study/transcript";
  import { formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { isShortcut } from "../../components/controls/shortcut";
  import { getTextSource, isCollapsible } from "../../components/transcript/collapsing";
  import type { CitedQuote } from "./cited-quotes";
  import FindBox from "./FindBox.svelte";
  import { buildOutline } from "./outline";
  import OutlinePanel from "./OutlinePanel.svelte";
  import { TranscriptPreferences } from "./transcript-preferences.svelte";

  interface Props {
    messages: Message[];
    branch?: number[];
    /** Undefined if there is only one branch. */
    branchNumber?: number;
    quotes: CitedQuote[];
    /** The element that holds the messages. */
    conversation: HTMLElement;
    matches: TextSpan[];
    currentMatch?: TextSpan;
    onexpand: (isExpanded: boolean) => void;
  }
  let {
    messages,
    branch,
    branchNumber,
    quotes,
    conversation,
    matches = $bindable(),
    currentMatch = $bindable(),
    onexpand,
  }: Props = $props();
  const preferences = useServices().getStore(TranscriptPreferences);
  const narrowViewport = new MediaQuery("max-width: 899px");
  let toolbar = $state<HTMLElement>();
  let outlineButton: HTMLElement;

  const entries = $derived(buildOutline(messages, branch));
  const callCount = $derived(entries.filter(({ kind }) => kind === "call").length);
  const hasCollapsibleText = $derived(
    messages.some((message) =>
      message.parts.some((part) =>
        part.type === "result"
          ? [part.text, part.error ?? ""].some((text) => isCollapsible(text, "output"))
          : part.type === "text" && isCollapsible(part.text, getTextSource(message, messages[message.parent - 1])),
      ),
    ),
  );

  function findTopCard(): HTMLElement | undefined {
    const visibleTop = toolbar!.getBoundingClientRect().bottom + 24;
    const cards = [...conversation.querySelectorAll<HTMLElement>("[data-message]")];
    return cards.find((card) => card.getBoundingClientRect().bottom > visibleTop);
  }
  const getTopMessage = (): number => Number(findTopCard()?.dataset.message ?? 1);

  /** Keeps the current highlight in view if it is on screen, and otherwise the first message on screen. */
  async function toggleAllTexts(): Promise<void> {
    const card = findTopCard();
    const markTop = conversation.querySelector("mark.current")?.getBoundingClientRect().top ?? Infinity;
    const isMarkVisible = markTop > toolbar!.getBoundingClientRect().bottom && markTop < innerHeight;
    onexpand(!preferences.expansion.isExpanded);
    await tick();
    if (isMarkVisible) conversation.querySelector("mark.current")?.scrollIntoView({ block: "center" });
    else if (card?.dataset.message !== String(branch?.[0] ?? 1)) card?.scrollIntoView({ block: "start" });
  }

  function toggleOutline(): void {
    preferences.isOutlineOpen = !preferences.isOutlineOpen;
    if (!preferences.isOutlineOpen) outlineButton.focus({ preventScroll: true });
    // The outline opens below the toolbar, which may be at the bottom of a narrow screen.
    else if (narrowViewport.current && toolbar!.getBoundingClientRect().top > innerHeight / 3)
      toolbar!.scrollIntoView();
  }

  function handleShortcut(event: KeyboardEvent): void {
    if (!isShortcut(event)) return;
    if (event.key === "o") toggleOutline();
    else if (event.key === "e") void toggleAllTexts();
  }
</script>

<svelte:window onkeydown={handleShortcut} />

<div class="row" role="group" aria-label="Transcript tools" bind:this={toolbar}>
  <button
    bind:this={outlineButton}
    aria-expanded={preferences.isOutlineOpen}
    aria-keyshortcuts="o"
    title="Outline (o)"
    onclick={toggleOutline}
  >
    Outline {#if callCount > 0}<span class="muted numeric">{formatPlural(callCount, "call")}</span>{/if}
  </button>
  <FindBox {messages} {getTopMessage} bind:matches bind:currentMatch />
  {#if hasCollapsibleText}
    <button class="quiet" aria-keyshortcuts="e" title="Long tool output and prompts (e)" onclick={toggleAllTexts}>
      {preferences.expansion.isExpanded ? "Collapse all" : "Expand all"}
    </button>
  {/if}
</div>
{#if preferences.isOutlineOpen && toolbar}
  <OutlinePanel
    {entries}
    {branchNumber}
    {quotes}
    {conversation}
    {getTopMessage}
    onnavigate={() => (preferences.isOutlineOpen = !narrowViewport.current)}
    onclose={toggleOutline}
  />
{/if}

<style>
  .row {
    grid-area: toolbar;
    flex-wrap: nowrap;
    padding: 5px 8px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  button[aria-expanded="true"] {
    border-color: var(--accent);
    background: var(--accent-wash);
  }
  .muted {
    font-weight: 400;
  }
  @media (max-width: 520px) {
    .muted {
      display: none;
    }
  }
</style>
