<script lang="ts">
  import { untrack } from "svelte";
  import { MAX_SPANS } from "../../../search/hits";
  import { MAX_SEARCH_LENGTH } from "../../../search/search";
  import { type TextSpan, formatTextSpan } from "../../../study/quotes";
  import type { Message } from "../../../study/transcript";
  import { formatCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Icon from "../../components/controls/Icon.svelte";
  import { isShortcut } from "../../components/controls/shortcut";
  import { findMatches } from "./find-matches";

  interface Props {
    messages: Message[];
    /** A search starts at the first message on screen. */
    getTopMessage: () => number;
    matches: TextSpan[];
    currentMatch?: TextSpan;
  }
  let { messages, getTopMessage, matches = $bindable(), currentMatch = $bindable() }: Props = $props();
  const { router } = useServices();
  let input: HTMLInputElement;
  let phrase = $state("");
  const currentIndex = $derived(currentMatch ? matches.indexOf(currentMatch) : -1);
  const status = $derived.by(() => {
    const total = `${formatCount(matches.length)}${matches.length === MAX_SPANS ? "+" : ""}`;
    if (matches.length === 0) return phrase.trim() && "No matches";
    return currentIndex < 0 ? `${total} found` : `${formatCount(currentIndex + 1)} of ${total}`;
  });

  // The auditor's view has other messages.
  $effect(
    () =>
      void (matches = findMatches(
        messages,
        untrack(() => phrase),
      )),
  );

  /** Fixed while the phrase is typed, since each keystroke scrolls. */
  let startMessage = 1;
  function findNearestMatch(): TextSpan | undefined {
    return matches.find(({ message }) => message >= startMessage) ?? matches[0];
  }

  function setPhrase(value: string): void {
    if (!phrase || !currentMatch) startMessage = getTopMessage();
    phrase = value;
    matches = findMatches(messages, phrase);
    // Without a match the position is kept, so that a typing error does not scroll the transcript.
    currentMatch = findNearestMatch() ?? currentMatch;
  }

  function stepToMatch(offset: number): void {
    if (matches.length === 0) return;
    // A copy makes the viewer scroll back to the only match.
    if (matches.length === 1) matches = [{ ...matches[0] }];
    startMessage = getTopMessage();
    currentMatch = currentIndex < 0 ? findNearestMatch() : matches.at((currentIndex + offset) % matches.length);
    startMessage = currentMatch!.message;
  }

  /** The URL takes over the match, so that it stays visible and can be shared. */
  function closeSearch(): void {
    if (currentMatch) {
      const span = currentIndex >= 0 && currentMatch.text >= 0 ? formatTextSpan(currentMatch) : undefined;
      router.set({ m: String(currentMatch.message), span, quote: undefined });
    }
    [phrase, matches, currentMatch] = ["", [], undefined];
    input.blur();
  }

  function handleInputKeyDown({ key, shiftKey, isComposing }: KeyboardEvent): void {
    if (isComposing) return;
    if (key === "Enter") stepToMatch(shiftKey ? -1 : 1);
    else if (key === "Escape") closeSearch();
  }

  /** Ctrl+F in the box is left to the browser, whose search covers the rest of the page. */
  function handleShortcut(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, shiftKey, target } = event;
    const isFindCommand =
      (ctrlKey || metaKey) && !shiftKey && target !== input && !document.querySelector("dialog[open]");
    if (key !== "f" || !(isFindCommand || isShortcut(event))) return;
    event.preventDefault();
    input.focus();
    input.select();
  }
</script>

<svelte:window onkeydown={handleShortcut} />

{#snippet stepButton(offset: number, label: string, keys: string)}
  <button
    class="quiet"
    data-repeatable
    aria-label={label}
    title="{label} ({keys})"
    disabled={matches.length === 0}
    onclick={() => stepToMatch(offset)}
  >
    <Icon name={offset < 0 ? "up" : "down"} />
  </button>
{/snippet}

<div class={["find", { active: phrase }]}>
  <input
    bind:this={input}
    bind:value={() => phrase, setPhrase}
    data-repeatable
    aria-label="Find in transcript"
    aria-keyshortcuts="f Control+F Meta+F"
    placeholder="Find in transcript"
    title="Find in transcript (f)"
    enterkeyhint="search"
    autocapitalize="off"
    autocomplete="off"
    spellcheck="false"
    maxlength={MAX_SEARCH_LENGTH}
    onkeydown={handleInputKeyDown}
  />
  <span class="muted numeric" aria-live="polite">{status}</span>
  {#if phrase}
    {@render stepButton(-1, "Previous match", "Shift+Enter")}
    {@render stepButton(1, "Next match", "Enter")}
    <button class="quiet" aria-label="Close find" title="Close find (Escape)" onclick={closeSearch}>
      <Icon name="close" />
    </button>
  {/if}
</div>

<style>
  .find {
    display: flex;
    flex: 1 1 130px;
    align-items: center;
    min-width: 0;
  }
  input {
    flex: 1;
    width: 0;
    max-width: 300px;
  }
  span {
    font-size: 12px;
    white-space: nowrap;
  }
  .active span {
    padding: 0 4px 0 8px;
  }
  button {
    padding-inline: 7px;
  }
  @media (max-width: 520px) {
    .active {
      flex-basis: 100%;
    }
    :global(:has(> .find.active) > button) {
      display: none;
    }
  }
</style>
