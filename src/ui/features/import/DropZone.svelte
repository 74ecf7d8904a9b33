<script lang="ts">
  import { formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Dialog from "../../components/controls/Dialog.svelte";
  import { type PickedFile, readDroppedFiles } from "../../services/picked-files";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import type { Session } from "../../services/session/session";
  import AddFilesDescription from "./AddFilesDescription.svelte";

  let { session }: { session?: Session } = $props();
  const services = useServices();
  /** Files dropped on an open study, pending the user's choice in the dialog. */
  let pendingFiles = $state.raw<PickedFile[]>();

  // Entering a child fires dragleave on its parent, so a counter tracks whether the pointer is in the window.
  let dragDepth = $state(0);
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;

  async function handleDrop(event: DragEvent): Promise<void> {
    dragDepth = 0;
    if (!hasFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    const files = await readDroppedFiles(event.dataTransfer!);
    const { routeReviewerFiles } = await import("./reviewer-files");
    if (await routeReviewerFiles(services, files, session !== undefined)) return;
    if (session && IS_PERSISTENT && files.length > 0) pendingFiles = files;
    else await importDroppedFiles(files);
  }

  /** Without `base`, the files open as a new study. */
  async function importDroppedFiles(files: PickedFile[], base?: Session): Promise<void> {
    pendingFiles = undefined;
    const { addFiles, openFiles } = await import("./study-actions");
    await (base ? addFiles(services, base, files) : openFiles(services, files));
  }
</script>

<svelte:window
  ondragenter={(event) => hasFiles(event) && dragDepth++}
  ondragleave={(event) => hasFiles(event) && dragDepth--}
  ondragover={(event) => hasFiles(event) && event.preventDefault()}
  ondrop={handleDrop}
/>

{#if dragDepth > 0}
  <div class="overlay">
    Drop logs, tables or a study to {session ? "add them to this study or " : ""}open them. Nothing leaves this
    computer.
  </div>
{/if}
{#if pendingFiles && session}
  {const name = $derived(
    pendingFiles.length === 1
      ? escapeInvisibleCharacters(pendingFiles[0].path)
      : formatPlural(pendingFiles.length, "file"),
  )}
  <Dialog title="Add {name} to this study?" onclose={() => (pendingFiles = undefined)}>
    <AddFilesDescription {session} />
    <div class="row">
      <button class="primary" onclick={() => importDroppedFiles(pendingFiles!, session)}>Add to this study</button>
      <button onclick={() => importDroppedFiles(pendingFiles!)}>Open as a new study</button>
      <button class="quiet" onclick={() => (pendingFiles = undefined)}>Cancel</button>
    </div>
  </Dialog>
{/if}

<style>
  .overlay {
    position: fixed;
    z-index: 40;
    inset: 12px;
    display: grid;
    place-content: center;
    padding: 20px;
    border: 2px dashed var(--accent);
    border-radius: 12px;
    background: color-mix(in srgb, var(--accent-wash) 94%, transparent);
    font-size: 18px;
    font-weight: 550;
    pointer-events: none;
  }
</style>
