<!-- The quote that supports one trajectory's category. -->
<script lang="ts">
  import { findVerbatimQuote } from "../../../audit/clusters/protocol";
  import { truncateText } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { listCitedQuotes } from "../trajectory/cited-quotes";

  const MAX_DISPLAYED_LENGTH = 320;

  let { row, id, scorer }: { row: number; id: string; scorer: string } = $props();
  const { router } = useServices();
  const { reader } = useSession();
  const evidence = useAsyncResource(async () => {
    const transcript = await reader.readTranscript(row);
    const index = transcript.judgments.findIndex((judgment) => judgment.scorer === scorer);
    const citedQuote = listCitedQuotes(transcript).find(({ judgment }) => judgment === index);
    // Verified again, since the study may come from someone else.
    const quote = citedQuote && findVerbatimQuote(transcript.messages, citedQuote);
    return { quote, quoteNumber: citedQuote?.number, explanation: transcript.judgments[index]?.explanation ?? "" };
  });

  const getLink = (message?: number | null, quoteNumber?: number): string =>
    router.href({ q: undefined, m: message?.toString(), quote: quoteNumber?.toString() }, "trajectory", id);
</script>

{#if evidence.error}
  <ErrorNotice error={evidence.error} retry={evidence.retry} />
{:else if evidence.value?.quote}
  {const quote = $derived(evidence.value.quote)}
  <blockquote>
    <q><VerbatimText text={truncateText(quote.text, MAX_DISPLAYED_LENGTH)} /></q>
    <a href={getLink(quote.message, evidence.value.quoteNumber)}>Show in message {quote.message}</a>
  </blockquote>
{:else if evidence.value}
  <p class="muted">
    <VerbatimText text={truncateText(evidence.value.explanation, MAX_DISPLAYED_LENGTH)} />
    <a href={getLink()}>Open the transcript</a>
  </p>
{/if}

<style>
  blockquote {
    margin: 0;
    padding-left: 10px;
    border-left: 3px solid var(--highlight);
  }
  a {
    font-size: 12px;
    white-space: nowrap;
  }
</style>
