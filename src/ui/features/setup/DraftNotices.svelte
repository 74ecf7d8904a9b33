<script lang="ts">
  import { getErrorMessage } from "../../../util/errors";
  import Dialog from "../../components/controls/Dialog.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import type { StudyConfigDraft, StudyConfigEditor } from "./config-editor.svelte";

  let { editor }: { editor: StudyConfigEditor } = $props();
  /** The target of the confirmation dialog. Without `draft`, the current edits. */
  let pendingDiscard = $state.raw<{ draft?: StudyConfigDraft }>();

  function discardDraft(): void {
    editor.deleteDraft(pendingDiscard?.draft?.baseYaml);
    pendingDiscard = undefined;
  }
</script>

{#if editor.draft.error}
  <Notice level="warn">Your edits are not being saved: {getErrorMessage(editor.draft.error)}</Notice>
{/if}
<p class="muted">
  Edits are saved as a draft until you apply them.
  {#if editor.hasDraft}<button class="link" onclick={() => (pendingDiscard = {})}>Discard edits</button>{/if}
</p>
{#each editor.otherDrafts as draft (draft.baseYaml)}
  <Notice level="warn">
    <div class="row">
      <b>You have unapplied edits to another version of this set-up.</b>
      <button class="link" onclick={() => editor.mergeDraft(draft)}>Merge them into the editor</button>
      <button class="link" onclick={() => (pendingDiscard = { draft })}>Discard them</button>
    </div>
    <details>
      <summary>Show that draft</summary>
      <pre class="mono scroll-x">{draft.yaml}</pre>
    </details>
  </Notice>
{/each}
{#if pendingDiscard}
  <Dialog title="Discard these edits?" onclose={() => (pendingDiscard = undefined)}>
    <p>The set-up that is applied to the study does not change.</p>
    <div class="row">
      <button onclick={() => (pendingDiscard = undefined)}>Keep them</button>
      <button class="primary" onclick={discardDraft}>Discard</button>
    </div>
  </Dialog>
{/if}
