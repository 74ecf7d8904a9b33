<script lang="ts">
  import type { Snippet } from "svelte";
  import { TOOL_NAME_TEXT_INDEX } from "../../../search/hits";
  import { type Part, getPartTexts } from "../../../study/transcript";
  import { truncateText, escapeInvisibleCharacters } from "../../../util/format";
  import type { TextHighlight } from "../controls/text-segments";
  import VerbatimText from "../controls/VerbatimText.svelte";
  import CollapsibleText from "./CollapsibleText.svelte";
  import type { Expansion, TextSource } from "./collapsing";
  import { getArgumentNameTextIndex } from "./highlight-provider";

  const REASONING_LABELS = {
    raw: "Reasoning",
    inline: "Reasoning, written in the reply",
    summary: "Reasoning, as the provider summarised it",
    redacted: "Reasoning, withheld by the provider",
  };

  interface Props {
    part: Part;
    /** The source of the message's `text` parts. */
    source: TextSource;
    expansion: Expansion;
    highlights: (text: number, content: string) => TextHighlight[];
  }
  let { part, source, expansion, highlights }: Props = $props();
  const texts = $derived(getPartTexts(part));
</script>

{#snippet verbatim(i: number, text = texts[i] ?? "")}<VerbatimText {text} highlights={highlights(i, text)} />{/snippet}

{#snippet collapsible(i: number, source: TextSource, label?: Snippet)}
  <CollapsibleText text={texts[i]} highlights={highlights(i, texts[i])} {source} {expansion} {label} />
{/snippet}

{#if part.type === "text"}
  <div class={source === "output" ? "mono" : "speech"}>{@render collapsible(0, source)}</div>
{:else if part.type === "reasoning"}
  <div class="reasoning">
    <p class="label">{REASONING_LABELS[part.kind]}</p>
    {@render verbatim(0)}
  </div>
{:else if part.type === "call"}
  <div class="call">
    <p class="label">
      Calls <code>{@render verbatim(TOOL_NAME_TEXT_INDEX, part.name)}</code>
    </p>
    <dl class="mono">
      {#each Object.keys(part.arguments) as name, i (name)}
        <dt>{@render verbatim(getArgumentNameTextIndex(i), name)}</dt>
        <dd>{@render verbatim(i)}</dd>
      {/each}
    </dl>
    {#if part.error}<p class="error mono">{@render verbatim(texts.length, part.error)}</p>{/if}
  </div>
{:else if part.type === "result"}
  {#snippet resultLabel()}
    <p class={["label", { error: part.error !== undefined }]}>
      {#if part.name}
        {part.error === undefined ? "Result" : "Error"} of <code>{escapeInvisibleCharacters(part.name)}</code>
      {:else}
        {part.error === undefined ? "Tool result" : "Tool error"}
      {/if}
    </p>
  {/snippet}
  <div class="mono">
    {@render collapsible(0, "output", resultLabel)}
    {#if part.error}<div class="error">{@render collapsible(1, "output")}</div>{/if}
  </div>
{:else if part.type === "media"}
  {#if /^data:image\/(png|jpeg|gif|webp);/.test(part.source)}
    <img src={part.source} alt="Attached to this message" />
  {:else}
    <div class="mono">
      <p class="label">{escapeInvisibleCharacters(part.kind)}, not loaded</p>
      {escapeInvisibleCharacters(truncateText(part.source, 300))}
    </div>
  {/if}
{:else}
  <div class="mono">
    <p class="label">Other content, as it was logged</p>
    {@render verbatim(0)}
  </div>
{/if}

<style>
  .speech,
  .reasoning {
    font-size: 14px;
    line-height: 1.55;
  }
  .reasoning,
  .call {
    padding: 5px 10px 7px;
    border-left: 3px solid var(--colour);
    border-radius: 0 4px 4px 0;
    background: color-mix(in srgb, var(--colour) 8%, transparent);
  }
  .reasoning {
    --colour: var(--reason);
    border-left-style: dotted;
  }
  .call {
    --colour: var(--act);
  }
  .label {
    margin-bottom: 2px;
    color: var(--muted);
    font: 500 11.5px var(--sans);
    overflow-wrap: anywhere;
    user-select: none;
  }
  code {
    color: var(--ink);
    font-weight: 620;
    user-select: text;
  }
  dl {
    display: grid;
    grid-template-columns: fit-content(30%) minmax(0, 1fr);
    gap: 2px 10px;
  }
  dt {
    color: var(--muted);
  }
  .mono {
    overflow-wrap: anywhere;
  }
  .error {
    color: var(--danger);
  }
  img {
    max-width: 100%;
  }
</style>
