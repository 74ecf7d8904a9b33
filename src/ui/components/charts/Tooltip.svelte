<script lang="ts">
  import { escapeInvisibleCharacters } from "../../../util/format";

  let tooltip = $state.raw<{ target: Element; lines: string[]; x: number; top: number; bottom: number }>();
  let [width, height] = $state([0, 0]);
  /** Set from a press until the next key. `previousTarget` had the tooltip before the press. */
  let lastPress: { isTouch: boolean; previousTarget?: Element } | undefined;

  const findAncestor = ({ target }: Event, selector: string): Element | null | undefined =>
    (target as Element).closest?.(selector);

  function getMarkLines(mark: Element): string[] {
    const labelLines = (mark.ariaLabel ?? "").split("\n");
    // In a heat map, the last line repeats what the mark shows.
    return mark instanceof HTMLElement ? labelLines.slice(0, -1) : labelLines;
  }

  function showTooltip(event: MouseEvent | FocusEvent, target: Element, lines: string[]): void {
    const { x, width, top, bottom } = target.getBoundingClientRect();
    const anchorX = "clientX" in event ? event.clientX : x + width / 2;
    tooltip = { target, lines: lines.map(escapeInvisibleCharacters), x: anchorX, top, bottom };
  }

  function hideTooltip(): void {
    tooltip = undefined;
  }

  function updateMarkTooltip(event: PointerEvent | FocusEvent): void {
    const mark = findAncestor(event, ".mark");
    if (!mark || ("buttons" in event && event.buttons)) hideTooltip();
    else showTooltip(event, mark, getMarkLines(mark));
  }

  function handlePointerDown({ pointerType }: PointerEvent): void {
    lastPress = { isTouch: pointerType === "touch", previousTarget: tooltip?.target };
    hideTooltip();
  }

  function handleKeyDown({ key }: KeyboardEvent): void {
    lastPress = undefined;
    if (key === "Escape") hideTooltip();
  }

  /** A finger cannot hover, so its first tap shows the tooltip and its second follows the link. */
  function handleTap(event: MouseEvent): void {
    // Assistive technology clicks with a `detail` of 0.
    if (!lastPress?.isTouch || event.detail === 0) return;
    const target = findAncestor(event, "a, button, label, summary") ?? findAncestor(event, "[title]");
    if (!target || target === lastPress.previousTarget) return;
    if (target.matches(".mark")) {
      event.preventDefault();
      showTooltip(event, target, [...getMarkLines(target), target.role === "img" ? "" : "Tap again to open"]);
    } else if (!target.matches("a, button, label, summary, [title='']")) {
      showTooltip(event, target, target.getAttribute("title")!.split("\n"));
    }
  }
</script>

<svelte:window
  onpointerover={(event) => event.pointerType === "touch" || updateMarkTooltip(event)}
  onfocusin={(event) => lastPress || updateMarkTooltip(event)}
  onpointerdown={handlePointerDown}
  onclickcapture={handleTap}
  onhashchange={hideTooltip}
  onwheel={hideTooltip}
  onkeydowncapture={handleKeyDown}
/>

{#if tooltip}
  <div
    aria-hidden="true"
    class="tooltip numeric"
    bind:offsetWidth={width}
    bind:offsetHeight={height}
    style:left="{Math.max(6, Math.min(tooltip.x - width / 2, innerWidth - width - 6))}px"
    style:top="{tooltip.bottom + height + 12 > innerHeight
      ? Math.max(6, tooltip.top - height - 6)
      : tooltip.bottom + 6}px"
  >
    {#each tooltip.lines as line, i (i)}<p>{line}</p>{/each}
  </div>
{/if}

<style>
  div {
    position: fixed;
    z-index: 30;
    width: max-content;
    max-width: min(420px, 100vw - 12px);
    padding: 7px 10px;
    border-radius: var(--radius);
    background: var(--ink);
    color: var(--panel);
    font-size: 12px;
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
    pointer-events: none;
  }
  p:first-child {
    font-weight: 620;
  }
</style>
