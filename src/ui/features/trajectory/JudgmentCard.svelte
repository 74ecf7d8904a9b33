<script lang="ts">
  import { findMetric } from "../../../study/columns";
  import type { Judgment } from "../../../study/transcript";
  import { formatTitle, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import { useSession } from "../../services/session/session";
  import type { CitedQuote } from "./cited-quotes";
  import ScoreHistory from "./ScoreHistory.svelte";

  let { judgment, quotes, open }: { judgment: Judgment; quotes: CitedQuote[]; open: boolean } = $props();
  const { router } = useServices();
  const { manifest } = useSession();
  const { scorer, judge, value, summary, explanation, highlights, cites, history } = $derived(judgment);
  const paragraphs = $derived(
    [
      ...new Set([explanation.includes(summary) ? "" : summary, explanation, quotes.length > 0 ? "" : highlights]),
    ].filter(Boolean),
  );

  const getMessageLink = (message: number, quote?: number): string =>
    router.href({ m: String(message), quote: quote?.toString(), side: undefined, span: undefined });
  const getQuoteLink = ({ spans: [span], number }: CitedQuote): string | undefined =>
    span && getMessageLink(span.message, number);

  /** Judges write [3] for their third quote, and M3 for a message. */
  function getCitationLink(citation: string): string | undefined {
    const quote = quotes.find(({ label }) => `[${label}]` === citation);
    return quote ? getQuoteLink(quote) : Object.hasOwn(cites, citation) ? getMessageLink(cites[citation]) : undefined;
  }
</script>

<details open={open || history !== undefined}>
  <summary>
    <b>
      {escapeInvisibleCharacters(findMetric(manifest, scorer)?.label ?? formatTitle(scorer))}{typeof value === "number"
        ? `: ${value}`
        : ""}
    </b>
    {#if judge}<span class="muted">by {escapeInvisibleCharacters(judge)}</span>{/if}
    {#if history}<span class="tag warn">edited</span>{/if}
  </summary>
  <div class="stack">
    {#if history}<ScoreHistory {history} />{/if}
    {#each paragraphs as text, i (i)}
      <!-- prettier-ignore -->
      <p>{#each text.split(/(\[\d+\]|\bM\d+\b)/) as segment, j (j)}{const href = $derived(j % 2 ? getCitationLink(segment) : undefined)}{#if href}<a {href}>{segment}</a>{:else}<VerbatimText text={segment} />{/if}{/each}</p>
    {:else}
      <p class="muted">The judge gave no explanation.</p>
    {/each}
    {#each quotes as quote (quote.number)}
      {const href = $derived(getQuoteLink(quote))}
      <blockquote class={{ unmatched: !href }}>
        {#if quote.note}<p class="muted">{escapeInvisibleCharacters(quote.note)}</p>{/if}
        <q><VerbatimText text={quote.text} /></q>
        <p class="location">
          {quote.label ? `[${escapeInvisibleCharacters(quote.label)}]` : ""}
          {#if href}
            <a {href}>Show in message {quote.spans[0].message}</a>
            {#if !quote.exact}<span class="muted">(differs in case, spacing or markup)</span>{/if}
          {:else}
            <span class="tag danger">not found in the transcript</span>
          {/if}
        </p>
      </blockquote>
    {/each}
  </div>
</details>

<style>
  details {
    padding-top: 10px;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  .stack {
    padding-top: 6px;
    line-height: 1.5;
  }
  blockquote {
    margin: 0;
    padding-left: 10px;
    border-left: 3px solid var(--highlight);
  }
  .unmatched {
    border-color: var(--danger);
  }
  .location {
    font-size: 12px;
  }
</style>
