<script lang="ts">
  import { untrack } from "svelte";
  import { maskMessages, createModelMask, readModelNames } from "../../../analysis/review/mask-model-names";
  import { LABEL_ANSWERS, type LabelAnswer, type Review } from "../../../analysis/review/review";
  import type { ReviewSample } from "../../../analysis/review/sample";
  import { findMetric } from "../../../study/columns";
  import type { Message } from "../../../study/transcript";
  import { formatCount, formatTitle, escapeInvisibleCharacters } from "../../../util/format";
  import BranchedConversation from "../../components/analysis/BranchedConversation.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import { isShortcut } from "../../components/controls/shortcut";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import MessageNote from "./MessageNote.svelte";
  import type { ReviewStore } from "./review-store.svelte";
  import { formatScopeTitle } from "./scope-format";

  let { reviews, review, sample }: { reviews: ReviewStore; review: Review; sample: ReviewSample } = $props();
  const { router } = useServices();
  const { manifest, reader } = useSession();
  const { members } = $derived(sample);
  const title = $derived(formatScopeTitle(manifest, review.scope));
  const description = $derived(findMetric(manifest, review.scope.metric)?.description);
  const { labels, notes } = $derived(reviews.getPeople(review).self);
  const labelledCount = $derived(members.filter(({ id }) => labels.has(id)).length);
  /** Without `step`, the first unlabelled trajectory. A label from another tab must not replace the one on screen. */
  const initialIndex = untrack(() => Math.max(0, findUnlabelled(-1)));
  const index = $derived(members[Number(router.params.step) - 1] ? Number(router.params.step) - 1 : initialIndex);
  const member = $derived(members[index]);

  let modelNames = $state.raw<string[]>();
  type BlindedTranscript = { id: string; messages: Message[] };
  /** The next transcript, read in advance so that it replaces this one before another key press can arrive. */
  let prefetched: BlindedTranscript | undefined;
  const transcriptResource = useAsyncResource(() =>
    prefetched?.id === member.id ? prefetched : readTranscript(member),
  );
  /** Undefined while loading, so that a label always refers to the displayed transcript. */
  const currentTranscript = $derived(transcriptResource.value?.id === member.id ? transcriptResource.value : undefined);
  const nextMember = $derived(members[findUnlabelled(index)]);

  $effect(() => {
    if (!currentTranscript || !nextMember) return;
    // An error is reported when the transcript is opened.
    readTranscript(nextMember).then(
      (transcript) => (prefetched = transcript),
      () => {},
    );
  });

  async function loadModelNames(): Promise<string[]> {
    return untrack(() => modelNames) ?? (modelNames = await readModelNames(manifest, reader));
  }

  async function readTranscript({ id, row }: ReviewSample["members"][number]): Promise<BlindedTranscript> {
    const [{ messages }, names] = await Promise.all([reader.readTranscript(row), loadModelNames()]);
    return { id, messages: maskMessages(messages, names) };
  }

  /** The index of the first unlabelled member after `start`, wrapping around. -1 if there is no other. */
  function findUnlabelled(start: number): number {
    const indexes = members.flatMap(({ id }, candidate) => (labels.has(id) || candidate === start ? [] : [candidate]));
    return indexes.find((candidate) => candidate > start) ?? indexes[0] ?? -1;
  }

  function goToIndex(target: number): void {
    if (members[target]) router.set({ step: String(target + 1) }, true);
  }

  /** Synchronous, so that no input is dropped while a label is being stored. */
  function submitLabel(answer: LabelAnswer): void {
    if (!currentTranscript) return;
    const nextIndex = findUnlabelled(index);
    goToIndex(index);
    reviews.addLabel(review, currentTranscript.id, answer);
    if (nextIndex < 0) router.set({ step: "results" });
    else goToIndex(nextIndex);
  }

  function onkeydown(event: KeyboardEvent): void {
    if (!isShortcut(event, ["ArrowLeft", "ArrowRight"])) return;
    const answer = LABEL_ANSWERS.find((candidate) => candidate[0] === event.key.toLowerCase());
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (answer) submitLabel(answer);
    else if (offset) goToIndex(index + offset);
  }

  /** Resets the scroll position and focuses `element` for keyboard scrolling. */
  function focusTranscript(element: HTMLElement): void {
    element.closest("main")!.scrollTo(0, 0);
    element.focus({ preventScroll: true });
  }
</script>

<svelte:window {onkeydown} />

<div class="bar">
  <div class="question">
    <h1>{review.scope.question === undefined ? `Would you flag this for ${title}?` : title}</h1>
    <p class="muted" role="status">
      Trajectory {formatCount(index + 1)} of {formatCount(members.length)} · {formatCount(labelledCount)} labelled
    </p>
  </div>
  <div class="row" role="group" aria-label="Your label">
    {#each LABEL_ANSWERS as answer (answer)}
      <button
        class={{ primary: labels.get(member.id)?.answer === answer }}
        aria-pressed={labels.get(member.id)?.answer === answer}
        aria-keyshortcuts={answer[0]}
        disabled={!currentTranscript}
        onclick={() => submitLabel(answer)}
      >
        {formatTitle(answer)} <kbd aria-hidden="true">{answer[0].toUpperCase()}</kbd>
      </button>
    {/each}
  </div>
  <div class="row">
    <button
      class="quiet"
      aria-label="Previous"
      data-repeatable
      aria-keyshortcuts="ArrowLeft"
      disabled={index === 0}
      onclick={() => goToIndex(index - 1)}
    >
      <Icon name="left" />
    </button>
    <button
      class="quiet"
      aria-label="Next"
      data-repeatable
      aria-keyshortcuts="ArrowRight"
      disabled={index === members.length - 1}
      onclick={() => goToIndex(index + 1)}
    >
      <Icon name="right" />
    </button>
    <a href={router.href({ step: "results" })}>Results so far</a>
  </div>
  <progress value={labelledCount} max={members.length} aria-label="Labelled"></progress>
</div>
<div class="page">
  {#if description && modelNames}<p class="muted">
      The judge's question: {escapeInvisibleCharacters(createModelMask(modelNames)(description))}
    </p>{/if}
  {#if transcriptResource.error}
    <ErrorNotice error={transcriptResource.error} retry={transcriptResource.retry} />
  {:else if currentTranscript}
    {#key currentTranscript}
      <section aria-label="Transcript" tabindex="-1" {@attach focusTranscript}>
        <BranchedConversation messages={currentTranscript.messages}>
          {#snippet after(message)}
            {const note = $derived(
              notes.find((other) => other.trajectoryId === currentTranscript.id && other.message === message),
            )}
            <MessageNote {reviews} {review} trajectoryId={currentTranscript.id} {message} {note} />
          {/snippet}
        </BranchedConversation>
      </section>
    {/key}
  {:else}
    <p class="placeholder">Opening the transcript…</p>
  {/if}
</div>

<style>
  .bar {
    position: sticky;
    z-index: 5;
    top: 0;
    display: flex;
    flex-wrap: wrap;
    gap: 6px 20px;
    align-items: center;
    padding: 10px max(12px, 50% - 430px) 13px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  .question {
    flex: 1 1 240px;
  }
  h1 {
    font-size: 15px;
  }
  progress {
    position: absolute;
    bottom: 0;
    left: 0;
    height: 3px;
    appearance: none;
    border: 0;
    background: none;
  }
  progress::-webkit-progress-bar {
    background: none;
  }
  progress::-webkit-progress-value {
    background: var(--accent);
  }
  progress::-moz-progress-bar {
    background: var(--accent);
  }
  kbd {
    padding: 0 4px;
    border: 1px solid;
    border-radius: 4px;
    font: 10.5px var(--mono);
  }
  .page {
    max-width: 900px;
  }
  section {
    outline: none;
  }
</style>
