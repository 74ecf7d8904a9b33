<script lang="ts">
  import type { Snippet } from "svelte";
  import { truncateText, escapeInvisibleCharacters } from "../../../util/format";

  /** `children` renders the actions for the selected text. */
  let { container, children }: { container: HTMLElement; children: Snippet<[string]> } = $props();
  let selectedText = $derived(getSelectedText());
  let toolbar = $state<HTMLElement>();
  /** The selection when the toolbar was pressed. A tap clears the selection before its click is dispatched. */
  let pressedRange: Range | undefined;

  function getSelectedRange(): Range | undefined {
    const selection = getSelection();
    return selection?.rangeCount && !selection.isCollapsed ? selection.getRangeAt(0).cloneRange() : undefined;
  }

  /** Empty unless the selection is within one text in `container`, since only such a range can be located or edited. */
  function getSelectedText(): string {
    const range = getSelectedRange();
    if (!range || !container) return "";
    // A drag across an argument's value often starts on its name.
    const texts = [...container.querySelectorAll(".verbatim:not(dt *)")]
      .filter((element) => range.intersectsNode(element))
      .map((element) => {
        const clampedRange = range.cloneRange();
        if (!element.contains(range.startContainer)) clampedRange.setStart(element, 0);
        if (!element.contains(range.endContainer)) clampedRange.setEnd(element, element.childNodes.length);
        return clampedRange.toString().trim();
      })
      // A triple click ends its selection at the start of the next text.
      .filter(Boolean);
    return texts.length === 1 ? texts[0] : "";
  }

  function handleSelectionChange(): void {
    if (pressedRange && !pressedRange.collapsed && !getSelectedRange()) {
      const { startContainer, startOffset, endContainer, endOffset } = pressedRange;
      getSelection()!.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
    }
    selectedText = getSelectedText();
  }
</script>

<svelte:document
  onselectionchange={handleSelectionChange}
  onpointerdown={({ target }) => (pressedRange = toolbar?.contains(target as Node) ? getSelectedRange() : undefined)}
  onkeydown={() => (pressedRange = undefined)}
/>

{#if selectedText}
  <div
    class="menu row"
    role="toolbar"
    aria-label="Selected text"
    tabindex="-1"
    bind:this={toolbar}
    onmousedown={(event) => event.preventDefault()}
  >
    <q class="muted">{escapeInvisibleCharacters(truncateText(selectedText, 36))}</q>
    {@render children(selectedText)}
  </div>
{/if}

<style>
  div {
    position: fixed;
    bottom: 16px;
    left: 50%;
    width: max-content;
    max-width: 96vw;
    padding-left: 12px;
    translate: -50%;
    user-select: none;
  }
  @media (max-width: 720px) {
    q {
      flex-basis: 100%;
    }
    div {
      gap: 6px;
      width: 96vw;
      padding-left: 6px;
    }
    div > :global(:is(a, button)) {
      flex: 1;
      min-height: 40px;
      padding-inline: 6px;
    }
  }
</style>
