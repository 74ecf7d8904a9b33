<script lang="ts">
  import { type Snippet, tick } from "svelte";
  import {
    type AnnotationTarget,
    WHOLE_TRAJECTORY,
    hasContent,
    parseTagNames,
  } from "../../../analysis/annotations/annotations";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import type { AnnotationStore } from "../../services/annotations/annotation-store.svelte";
  import type { EditorRequest } from "./editor-request";
  import AnnotationText from "./AnnotationText.svelte";

  interface Props extends AnnotationTarget {
    store: AnnotationStore;
    /** Each new value opens the editor and focuses that field. */
    request?: EditorRequest;
    /** Rendered between the tags and the note. */
    children?: Snippet;
  }
  let { store, trajectoryId, message, request, children }: Props = $props();
  const listId = $props.id();
  const target = $derived({ trajectoryId, message });
  const targetName = $derived(message === WHOLE_TRAJECTORY ? "this trajectory" : `message ${message}`);
  const annotations = $derived(
    store.annotationsById.get(trajectoryId)?.filter((item) => item.message === message) ?? [],
  );
  const own = $derived(annotations.find(({ person }) => person === store.self));
  const others = $derived(annotations.filter((item) => item !== own && hasContent(item)));
  const fields: { tag?: HTMLInputElement; note?: HTMLTextAreaElement } = $state({});
  let hasHadFocus = $state(false);
  let tagText = $state("");
  let error = $state.raw<unknown>();
  /** The entry that this editing session has appended. Once another tab supersedes it, typing appends a new one. */
  let noteId: string | undefined;

  $effect(() => {
    const field = request?.field;
    if (field) void tick().then(() => fields[field]?.focus());
  });

  function addTags(): void {
    try {
      const names = parseTagNames(tagText).filter((name) => !own?.tagNames.includes(name));
      if (names.length > 0) store.setTags(target, names);
      [tagText, error] = ["", undefined];
    } catch (cause) {
      error = cause;
    }
  }

  function removeTag(name: string): void {
    leaveField(fields.tag!);
    store.setTags(target, [name], true);
  }

  function saveNote(text: string): void {
    // Clearing a note appends an entry, so that its text stays in the history.
    noteId = store.saveNote(target, text, text && own?.note?.id === noteId ? noteId : undefined);
  }

  /** Moves the focus out of the field, which re-enables the shortcuts. */
  function leaveField(field: HTMLElement): void {
    field.closest("section")!.focus({ preventScroll: true });
  }

  function submitTags(event: SubmitEvent): void {
    event.preventDefault();
    addTags();
    if (!error) leaveField(fields.tag!);
  }

  function onkeydown({ key, isComposing, currentTarget }: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (key !== "Escape" || isComposing) return;
    [tagText, error] = ["", undefined];
    leaveField(currentTarget);
  }
</script>

{#if message === WHOLE_TRAJECTORY || request || hasHadFocus || annotations.some(hasContent)}
  <section
    class={["stack", { inline: message !== WHOLE_TRAJECTORY }]}
    aria-label="Tags and notes on {targetName}"
    data-annotated-message={message || undefined}
    tabindex="-1"
    onfocusin={() => (hasHadFocus = true)}
  >
    <form class="row" onsubmit={submitTags}>
      {#each own?.tagNames ?? [] as name (name)}
        <button type="button" class="chip" aria-label="Remove the tag {name}" onclick={() => removeTag(name)}>
          <bdi>{escapeInvisibleCharacters(name)}</bdi><Icon name="close" />
        </button>
      {/each}
      <input
        bind:this={fields.tag}
        bind:value={tagText}
        aria-label="Add a tag to {targetName}"
        placeholder="Add a tag"
        list={listId}
        autocomplete="off"
        autocapitalize="off"
        enterkeyhint="done"
        {onkeydown}
      />
      {#if tagText.trim()}<button>Add</button>{/if}
      <datalist id={listId}>
        {#each store.tagIndex.keys() as name (name)}<option value={name}></option>{/each}
      </datalist>
    </form>
    {#if error}<ErrorNotice {error} />{/if}
    {@render children?.()}
    <textarea
      bind:this={fields.note}
      bind:value={() => own?.note?.text ?? "", saveNote}
      aria-label="Your note on {targetName}"
      placeholder="A note, saved as you type"
      rows="1"
      onblur={() => (noteId = undefined)}
      {onkeydown}></textarea>
    {#each others as annotation (annotation.person.id)}<AnnotationText {annotation} />{/each}
  </section>
{/if}

<style>
  section {
    gap: 6px;
    outline: none;
  }
  .inline {
    margin: -4px 0 4px 14px;
    padding-left: 10px;
    border-left: 2px solid var(--accent);
  }
  form {
    gap: 6px;
  }
  input {
    flex: 1 1 110px;
    min-width: 0;
  }
  .chip {
    max-width: 100%;
    padding-right: 6px;
    border-color: transparent;
    border-radius: 15px;
    background: var(--accent-wash);
    color: var(--accent);
    white-space: normal;
    overflow-wrap: anywhere;
  }
  textarea {
    max-height: 50vh;
    resize: vertical;
    field-sizing: content;
  }
</style>
