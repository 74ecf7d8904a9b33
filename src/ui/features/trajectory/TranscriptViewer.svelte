<script lang="ts">
  import { tick } from "svelte";
  import type { ViewState } from "../../../view-state/view-state";
  import { type TextSpan, parseTextSpans } from "../../../study/quotes";
  import { type Transcript, listBranches } from "../../../study/transcript";
  import { getErrorMessage } from "../../../util/errors";
  import { formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import Select from "../../components/controls/Select.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import { EXPANDED } from "../../components/transcript/collapsing";
  import type { HighlightProvider } from "../../components/transcript/highlight-provider";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import Conversation from "../../components/transcript/Conversation.svelte";
  import { useSearchHits } from "../search/hits.svelte";
  import AnnotationPanel from "../tags/AnnotationPanel.svelte";
  import { useAnnotationTools } from "../tags/annotation-tools";
  import type { EditorRequest } from "../tags/editor-request";
  import TranscriptMetadata from "./TranscriptMetadata.svelte";
  import { listCitedQuotes, createHighlightProvider, createSpanProvider } from "./cited-quotes";
  import FactorsAndScores from "./FactorsAndScores.svelte";
  import FailedAttempts from "./FailedAttempts.svelte";
  import JudgmentCard from "./JudgmentCard.svelte";
  import MessageLink from "./MessageLink.svelte";
  import { TranscriptPreferences } from "./transcript-preferences.svelte";
  import CitationTimeline from "./CitationTimeline.svelte";

  interface Props {
    view: ViewState;
    row: number;
    trajectoryId: string;
    transcript: Transcript;
    isStale: boolean;
  }
  let { view, row, trajectoryId, transcript, isStale }: Props = $props();
  const { router, getStore } = useServices();
  const { messages, auditor, judgments, metadata } = $derived(transcript);
  const quotes = $derived(listCitedQuotes(transcript));
  const branches = $derived(listBranches(messages));

  const isAuditorView = $derived(router.params.side === "auditor" && auditor.length > 0);
  const quoteNumber = $derived(Number(router.params.quote));
  const hits = useSearchHits(
    () => messages,
    () => view.slice.filter,
  );
  const requestedMessage = $derived(Number(router.params.m) || undefined);
  /** A URL without a position opens at the filter's first hit. */
  const linkedMessage = $derived(
    requestedMessage ?? (isAuditorView || router.params.branch ? undefined : hits.value?.[0]?.message),
  );
  let matches = $state.raw<TextSpan[]>([]);
  /** Incremented when a link to the current URL is clicked, which does not change the route. */
  let repeatedLinkCount = $state(0);
  const linkKey = $derived(
    [linkedMessage, quoteNumber, router.params.span, router.params.branch, isAuditorView, repeatedLinkCount].join(),
  );
  /** The find box overrides this until the next link is followed. */
  let currentMatch = $derived.by((): TextSpan | undefined => void linkKey);
  const currentMessage = $derived(currentMatch?.message ?? linkedMessage);
  const branchIndex = $derived.by(() => {
    const containsCurrentMessage = (messageNumbers: number[] | undefined): boolean =>
      messageNumbers !== undefined && (!currentMessage || messageNumbers.includes(currentMessage));
    const requestedIndex = Number(router.params.branch) - 1;
    return containsCurrentMessage(branches[requestedIndex])
      ? requestedIndex
      : Math.max(0, branches.findIndex(containsCurrentMessage));
  });
  const visibleMessages = $derived(isAuditorView ? auditor : messages);
  const branch = $derived(isAuditorView ? undefined : branches[branchIndex]);

  const getLinkHighlights = $derived(
    createHighlightProvider(
      isAuditorView ? [] : quotes,
      [...parseTextSpans(router.params.span), ...((!isAuditorView && hits.value) || [])],
      { message: linkedMessage, quote: quoteNumber },
    ),
  );
  const getMatchHighlights = $derived(
    createSpanProvider(matches.map((span) => ({ ...span, kind: "match", current: span === currentMatch }))),
  );
  const getHighlights: HighlightProvider = (location, content) => [
    ...getLinkHighlights(location, content).map((span) => (currentMatch ? { ...span, current: false } : span)),
    ...getMatchHighlights(location, content),
  ];

  const preferences = getStore(TranscriptPreferences);
  let expandedMessage = $derived.by(() => (void linkKey, linkedMessage));
  function setAllExpanded(isExpanded: boolean): void {
    preferences.expansion = { isExpanded };
    expandedMessage = undefined;
  }

  const tools = useAsyncResource(() => import("./transcript-tools"));
  const annotationTools = useAnnotationTools();
  let editorRequest = $state.raw<EditorRequest>();

  let conversationElement = $state<HTMLElement>();
  $effect(() => {
    void [linkKey, hits.loading];
    // The find box keeps the focus, as does the filter box that produced a hit.
    const shouldFocus = !currentMatch && requestedMessage !== undefined;
    if (!currentMessage || isStale) return;
    void tick().then(() => {
      const card = conversationElement?.querySelector<HTMLElement>(`[data-message="${currentMessage}"]`);
      const mark = card?.querySelector("mark.current");
      if (shouldFocus) card?.focus({ preventScroll: true });
      (mark ?? card)?.scrollIntoView({ block: mark ? "center" : "start" });
    });
  });

  function detectRepeatedLink({ target }: MouseEvent): void {
    if ((target as Element).closest("a")?.getAttribute("href") === location.hash) repeatedLinkCount++;
  }
</script>

<svelte:window onclick={detectRepeatedLink} />

<div class="reading" aria-busy={isStale}>
  <aside class="stack stale" aria-label="Scores and judgments">
    <button class="skip" onclick={() => conversationElement!.parentElement!.scrollIntoView()}>
      Go to the messages <span aria-hidden="true">↓</span>
    </button>
    <FactorsAndScores {view} {row} />
    <AnnotationPanel
      {trajectoryId}
      conversation={isAuditorView ? undefined : conversationElement}
      bind:request={editorRequest}
    />
    {#each judgments as judgment, i (i)}
      <JudgmentCard {judgment} quotes={quotes.filter((citedQuote) => citedQuote.judgment === i)} open={i < 2} />
    {/each}
    <TranscriptMetadata {transcript} />
  </aside>
  <div class="left stale">
    {#if !isAuditorView && messages.length > 0}<CitationTimeline
        {messages}
        {quotes}
        {currentMessage}
        branch={branches[branchIndex]}
      />{/if}
    <div class="toolbar">
      {#if tools.value && conversationElement}
        <tools.value.TranscriptToolbar
          messages={visibleMessages}
          {branch}
          branchNumber={branch && branches.length > 1 ? branchIndex + 1 : undefined}
          quotes={isAuditorView ? [] : quotes}
          conversation={conversationElement}
          bind:matches
          bind:currentMatch
          onexpand={setAllExpanded}
        />
      {/if}
    </div>
    <section class="text" aria-label="Conversation" bind:this={conversationElement}>
      <div class="stack column">
        {#if auditor.length > 0 || branches.length > 1}
          <div class="controls">
            {#if auditor.length > 0}
              <SegmentedControl
                label="As seen by"
                value={isAuditorView ? "auditor" : ""}
                options={[
                  ["", "The target"],
                  ["auditor", "The auditor"],
                ]}
                onchange={(side) => router.set({ side, m: undefined, quote: undefined, span: undefined })}
              />
            {/if}
            {#if branches.length > 1 && !isAuditorView}
              <Select
                label="The auditor rolled back: {formatPlural(branches.length, 'branch', 'branches')}"
                value={String(branchIndex + 1)}
                options={branches.map((messageNumbers, i) => [
                  String(i + 1),
                  `Branch ${i + 1}, ${formatPlural(messageNumbers.length, "message")}`,
                ])}
                onchange={(number) => router.set({ branch: number, m: undefined, quote: undefined, span: undefined })}
              />
            {/if}
          </div>
        {/if}
        {#if currentMessage && !visibleMessages[currentMessage - 1]}<Notice level="warn">
            The link points at message {currentMessage}, which this transcript does not have.
          </Notice>{/if}
        {#if typeof metadata.hidden_prompt === "string" && !isAuditorView}
          <Notice level="warn">
            <p>
              <b>Model organism.</b> Only the target was given this prompt. The auditor and the judges never saw it.
            </p>
            <VerbatimText text={metadata.hidden_prompt} />
          </Notice>
        {/if}
        {#if !isAuditorView}<FailedAttempts {metadata} />{/if}
        {#if hits.error}<ErrorNotice error={hits.error} />{/if}
        {#if tools.error}<p class="muted">Find and the outline are unavailable: {getErrorMessage(tools.error)}</p>{/if}
        {#key isAuditorView}
          <Conversation
            messages={visibleMessages}
            current={currentMessage}
            {branch}
            assistantLabel={isAuditorView ? "Auditor" : "Target"}
            getExpansion={(number) => (number === expandedMessage ? EXPANDED : preferences.expansion)}
            {getHighlights}
          >
            {#snippet heading(number)}
              {#if !isAuditorView}<button
                  class="quiet annotate"
                  aria-label="Tag message {number} or add a note"
                  onclick={() => (editorRequest = { message: number, field: "tag" })}
                >
                  Tag
                </button>{/if}<MessageLink messageNumber={number} />
            {/snippet}
            {#snippet after(message)}
              {#if annotationTools.value && !isAuditorView}
                {const { AnnotationEditor, store } = $derived(annotationTools.value)}
                <AnnotationEditor
                  {store}
                  {trajectoryId}
                  {message}
                  request={editorRequest?.message === message ? editorRequest : undefined}
                />
              {/if}
            {/snippet}
          </Conversation>
        {/key}
      </div>
    </section>
    {#if tools.value && conversationElement && !isAuditorView}<tools.value.SelectionMenu
        container={conversationElement}
      />{/if}
  </div>
</div>

<style>
  .reading {
    display: flex;
    flex: 1;
    flex-direction: row-reverse;
    min-height: 0;
  }
  .left {
    position: relative;
    display: grid;
    flex: 1;
    grid-template:
      "timeline timeline" auto
      "toolbar toolbar" minmax(41px, auto)
      "outline text" minmax(0, 1fr) / auto minmax(0, 1fr);
    min-width: 0;
  }
  .toolbar {
    display: contents;
  }
  .text {
    position: relative;
    grid-area: text;
    padding: 14px 20px 48px;
    overflow-y: auto;
  }
  .annotate {
    min-height: 24px;
    padding: 0 6px;
    font-weight: 400;
    user-select: none;
  }
  .text :global(article:focus-visible) {
    outline: 2px solid var(--accent);
  }
  .column {
    max-width: 760px;
    margin: 0 auto;
  }
  aside {
    flex: none;
    gap: 14px;
    width: clamp(320px, 32%, 480px);
    padding: 14px 16px 32px;
    overflow-y: auto;
    border-left: 1px solid var(--line);
    background: var(--panel);
  }
  .skip {
    display: none;
  }
  @media (max-width: 899px) {
    .skip {
      display: flex;
    }
    .reading {
      flex: none;
      flex-direction: column;
    }
    aside {
      width: auto;
      padding-bottom: 14px;
      overflow: visible;
      border: 0;
      border-bottom: 1px solid var(--line);
    }
    .left {
      display: block;
    }
    .toolbar {
      position: sticky;
      z-index: 5;
      top: 0;
      display: block;
      min-height: 41px;
    }
    .text {
      --message-scroll-margin: 52px;
      padding-inline: 8px;
      overflow: visible;
    }
  }
</style>
