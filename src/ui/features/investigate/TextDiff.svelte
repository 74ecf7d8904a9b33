<script lang="ts">
  import { diffWordsWithSpace } from "diff";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import type { TextHighlight } from "../../components/controls/text-segments";

  let { diff }: { diff: string } = $props();
  /** Above this edit distance, word-level highlights are omitted. */
  const MAX_CHANGED_WORDS = 300;

  /** Consecutive lines with the same diff prefix. */
  const blocks = $derived(
    (diff.match(/^([-+ @])[^\n]*(\n\1[^\n]*)*/gm) ?? []).map((lines) => ({
      sign: lines[0],
      text: lines[0] === "@" ? "⋯" : lines.slice(1).replace(/\n[^]/g, "\n"),
    })),
  );

  function getChangedWordHighlights(blockIndex: number): TextHighlight[] {
    const { sign } = blocks[blockIndex];
    const [before, after] = sign === "-" ? blocks.slice(blockIndex) : blocks.slice(Math.max(0, blockIndex - 1));
    if (!"+-".includes(sign) || before.sign !== "-" || after?.sign !== "+") return [];
    const highlights: TextHighlight[] = [];
    let end = 0;
    for (const part of diffWordsWithSpace(before.text, after.text, { maxEditLength: MAX_CHANGED_WORDS }) ?? []) {
      if (sign === "-" ? part.added : part.removed) continue;
      const start = end;
      end += part.value.length;
      if (!part.added && !part.removed) continue;
      // Merges highlights that are at most one character apart.
      highlights.push({
        start: start - (highlights.at(-1)?.end ?? -2) <= 1 ? highlights.pop()!.start : start,
        end,
        kind: "quote",
      });
    }
    return highlights;
  }
</script>

<div class="diff mono">
  {#each blocks as { sign, text }, i (i)}
    {const tag = $derived(sign === "-" ? "del" : sign === "+" ? "ins" : "span")}
    <svelte:element this={tag} class="lines" data-sign={{ "-": "−", "+": "+" }[sign]}>
      <VerbatimText {text} highlights={getChangedWordHighlights(i)} />
    </svelte:element>
  {/each}
</div>

<style>
  .diff {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  .lines {
    position: relative;
    display: block;
    padding: 1px 8px 1px 24px;
    text-decoration: none;
  }
  .lines::before {
    position: absolute;
    left: 8px;
    content: attr(data-sign);
  }
  span.lines {
    color: var(--muted);
  }
  del {
    --highlight: color-mix(in srgb, var(--both) 28%, transparent);
    background: var(--danger-wash);
  }
  ins {
    --highlight: color-mix(in srgb, var(--good) 28%, transparent);
    background: color-mix(in srgb, var(--good) 11%, transparent);
  }
</style>
