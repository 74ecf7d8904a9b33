<script lang="ts">
  import { untrack } from "svelte";
  import { WHOLE_TRAJECTORY, hasContent } from "../../../analysis/annotations/annotations";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { isShortcut } from "../../components/controls/shortcut";
  import type { AnnotationStore } from "../../services/annotations/annotation-store.svelte";
  import type { EditorRequest } from "./editor-request";
  import AnnotationEditor from "./AnnotationEditor.svelte";
  import { findActiveMessage, focusAdjacentMessage } from "./message-focus";
  import StorageErrors from "./StorageErrors.svelte";

  interface Props {
    store: AnnotationStore;
    trajectoryId: string;
    /** The element that holds the messages, if they can be annotated. */
    conversation?: HTMLElement;
    request?: EditorRequest;
  }
  let { store, trajectoryId, conversation, request = $bindable() }: Props = $props();
  const { router } = useServices();
  const annotations = $derived(store.annotationsById.get(trajectoryId)?.filter(hasContent) ?? []);
  const ownTagNames = $derived(
    annotations.find(({ person, message }) => person === store.self && message === WHOLE_TRAJECTORY)?.tagNames ?? [],
  );
  const messageNumbers = $derived(
    [...new Set(annotations.flatMap(({ message }) => message || []))].sort((a, b) => a - b),
  );
  // A tag keeps its digit while this trajectory is open, even if its only use is removed.
  let previousNames: string[] = [];
  const shortcutNames = $derived.by(
    () => (previousNames = [...new Set([...previousNames, ...store.tagIndex.keys()])].slice(0, 9)),
  );
  void untrack(() => store.reloadReviewer()).catch(() => {});

  function toggleTag(name: string): void {
    store.setTags({ trajectoryId, message: WHOLE_TRAJECTORY }, [name], ownTagNames.includes(name));
  }

  function onkeydown(event: KeyboardEvent): void {
    // After j or k, this trajectory stays on screen until the next has loaded.
    if (!isShortcut(event, [".", ","]) || router.route.id !== trajectoryId) return;
    const field = ({ t: "tag", n: "note" } as const)[event.key.toLowerCase()];
    const offset = { ".": 1, ",": -1 }[event.key];
    const tagName = shortcutNames[Number(event.key) - 1];
    if (field) {
      const message = event.shiftKey ? conversation && findActiveMessage(conversation) : WHOLE_TRAJECTORY;
      if (message !== undefined) request = { message, field };
    } else if (offset && conversation) focusAdjacentMessage(conversation, offset);
    else if (tagName) toggleTag(tagName);
    else return;
    event.preventDefault();
  }
</script>

<svelte:window {onkeydown} />

<div class="stack">
  <div class="row heading">
    <h2>Tags and notes</h2>
    <a href={router.href({ tab: "tags" }, "behaviours")}>All tags</a>
  </div>
  <StorageErrors {store} />
  <AnnotationEditor
    {store}
    {trajectoryId}
    message={WHOLE_TRAJECTORY}
    request={request?.message === WHOLE_TRAJECTORY ? request : undefined}
  >
    {#if shortcutNames.length > 0}
      <div class="row toggles" role="group" aria-label="Tags in use">
        {#each shortcutNames as name, index (name)}
          <button
            class="quiet"
            aria-pressed={ownTagNames.includes(name)}
            aria-keyshortcuts={String(index + 1)}
            onclick={() => toggleTag(name)}
          >
            <kbd aria-hidden="true">{index + 1}</kbd>{escapeInvisibleCharacters(name)}
          </button>
        {/each}
      </div>
    {/if}
  </AnnotationEditor>
  {#if messageNumbers.length > 0}
    <p class="row muted">
      On messages:
      {#each messageNumbers as message (message)}
        <a href={router.href({ m: String(message), side: undefined, quote: undefined })}>#{message}</a>
      {/each}
    </p>
  {/if}
  <p class="muted keys">
    <kbd>t</kbd> tag, <kbd>n</kbd> note{#if conversation}; with <kbd>Shift</kbd>, on the message that <kbd>,</kbd> and
      <kbd>.</kbd> select{/if}
  </p>
</div>

<style>
  .stack {
    gap: 6px;
  }
  .heading {
    justify-content: space-between;
  }
  h2 {
    font-size: 13px;
  }
  .toggles {
    gap: 0 2px;
  }
  .toggles button {
    min-height: 26px;
    padding: 2px 6px;
    text-align: left;
    white-space: normal;
    overflow-wrap: anywhere;
  }
  .toggles button[aria-pressed="true"] {
    color: var(--accent);
    font-weight: 650;
  }
  kbd {
    padding: 0 4px;
    border: 1px solid var(--edge);
    border-radius: 4px;
    font: 10.5px var(--mono);
  }
  .keys {
    font-size: 11.5px;
  }
  @media (hover: none) {
    .keys,
    kbd {
      display: none;
    }
  }
</style>
