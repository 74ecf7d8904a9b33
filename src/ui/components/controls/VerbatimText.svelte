<script lang="ts">
  import { formatCodePoint } from "../../../util/format";
  import { type TextRange, formatTextSize, listVisibleRanges } from "./text-ranges";
  import { type TextHighlight, splitIntoSegments } from "./text-segments";

  const LENGTH_INCREMENT = 200_000;

  interface Props {
    text: string;
    highlights?: TextHighlight[];
    /** Renders only the first and last lines, and those around `highlights`. */
    isCollapsed?: boolean;
    onexpand?: () => void;
  }
  let { text, highlights = [], isCollapsed = false, onexpand }: Props = $props();
  let requestedRanges = $state.raw<TextRange[]>([]);
  const ranges = $derived(listVisibleRanges(text, highlights, isCollapsed, requestedRanges));

  function showGap({ start, end }: TextRange): void {
    if (isCollapsed) onexpand?.();
    requestedRanges = [...requestedRanges, { start, end: Math.min(end, start + LENGTH_INCREMENT) }];
  }

  /** Undefined for a position outside `root`'s text. */
  function getTextOffset(root: Element, node: Node, offset: number): number | undefined {
    const index = [...root.querySelectorAll(".verbatim")].findIndex((element) => element.contains(node));
    if (index < 0) return undefined;
    const prefix = new Range();
    prefix.setStart(root.querySelectorAll(".verbatim")[index], 0);
    prefix.setEnd(node, offset);
    return ranges[index].start + prefix.toString().length;
  }

  /** The browser's own copy would omit the gaps, and replace no-break spaces. */
  function copyExactText(event: ClipboardEvent & { currentTarget: Element }): void {
    const { startContainer, startOffset, endContainer, endOffset } = getSelection()!.getRangeAt(0);
    const start = getTextOffset(event.currentTarget, startContainer, startOffset);
    const end = getTextOffset(event.currentTarget, endContainer, endOffset);
    if (start === undefined || end === undefined || start === end) return;
    event.clipboardData!.setData("text/plain", text.slice(start, end));
    event.preventDefault();
  }
</script>

{#snippet gapButton(gap: TextRange)}
  <button class="quiet" onclick={() => showGap(gap)}>
    Show more ({formatTextSize(text.slice(gap.start, gap.end))} hidden)
  </button>
{/snippet}

<!-- prettier-ignore -->
<span oncopy={copyExactText}>{#each ranges as range, i (range.start)}{#if i > 0}{@render gapButton({ start: ranges[i - 1].end, end: range.start })}{/if}<span class="verbatim">{#each splitIntoSegments(text, highlights, range) as segment, j (j)}{#if segment.invisible}<span class="invisible" data-name={formatCodePoint(segment.text)}><span>{segment.text}</span></span>{:else if segment.highlights.length > 0}<mark class={segment.highlights.flatMap(({ kind, current }) => [kind, { current }])}>{segment.text}</mark>{:else}{segment.text}{/if}{/each}</span>{/each}</span>

<style>
  .verbatim {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  button {
    display: flex;
    width: 100%;
    min-height: 26px;
    margin: 4px 0;
    padding: 0;
    font: 500 11.5px var(--sans);
    /* A copy of several messages then shows where text is omitted. */
    user-select: text;
  }
  button::before,
  button::after {
    content: "";
    flex: 1;
    border-top: 1px dashed var(--edge);
  }
  mark {
    background: var(--highlight);
    color: inherit;
    scroll-margin: 30vh;
  }
  mark.hit {
    background: var(--accent-wash);
    box-shadow: 0 2px var(--accent);
  }
  mark.match {
    background: color-mix(in srgb, var(--good) 28%, var(--panel));
    box-shadow: 0 2px var(--good);
  }
  mark.current {
    outline: 2px solid var(--reason);
  }
  mark.match.current {
    outline-color: var(--ink);
  }
  .invisible::before {
    content: attr(data-name);
    padding: 0 3px;
    border-radius: 3px;
    background: var(--danger-wash);
    color: var(--danger);
    font: 10px var(--mono);
  }
  /* The character stays, so that selected text is the evidence itself, but it cannot reorder its neighbours. */
  .invisible > span {
    display: inline-block;
    width: 0;
    height: 0;
    overflow: hidden;
    unicode-bidi: isolate;
  }
</style>
