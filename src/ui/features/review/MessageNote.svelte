<script lang="ts">
  import { untrack } from "svelte";
  import type { ReviewNote, Review } from "../../../analysis/review/review";
  import type { ReviewStore } from "./review-store.svelte";

  interface Props {
    reviews: ReviewStore;
    review: Review;
    trajectoryId: string;
    message: number;
    /** The reviewer's current note on this message. */
    note: ReviewNote | undefined;
  }
  let { reviews, review, trajectoryId, message, note }: Props = $props();
  let isOpen = $state(false);
  /** The entry that this field has appended. Once another tab supersedes it, typing appends a new one. */
  let entryId: string | undefined;

  function saveText(text: string): void {
    isOpen = true;
    entryId = reviews.saveNote(review, { trajectoryId, message, text }, note?.id === entryId ? entryId : undefined).id;
  }

  /** Escape moves the focus out of the textarea, which re-enables the labelling shortcuts. */
  function onkeydown({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (key === "Escape") currentTarget.closest("section")!.focus({ preventScroll: true });
  }
</script>

{#if note?.text || isOpen}
  <textarea
    aria-label="Your note on message {message}"
    rows="2"
    placeholder="Saved as you type. Escape leaves the note."
    bind:value={() => note?.text ?? "", saveText}
    {onkeydown}
    {@attach (field) => void (untrack(() => isOpen) && field.focus())}></textarea>
{:else}
  <button class="quiet" aria-label="Add a note on message {message}" onclick={() => (isOpen = true)}>Add a note</button>
{/if}

<style>
  textarea {
    background: var(--warn-wash);
    resize: vertical;
    field-sizing: content;
  }
  button {
    align-self: end;
    min-height: 24px;
    margin-block: -9px -8px;
    padding-block: 0;
    font-size: 11.5px;
  }
</style>
