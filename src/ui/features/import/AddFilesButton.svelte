<script lang="ts">
  import { useServices } from "../../app/service-context";
  import Dialog from "../../components/controls/Dialog.svelte";
  import type { PickedFile } from "../../services/picked-files";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import { useSession } from "../../services/session/session";
  import AddFilesDescription from "./AddFilesDescription.svelte";
  import FileChooser from "./FileChooser.svelte";

  const services = useServices();
  const session = useSession();
  let isOpen = $state(false);

  async function addPickedFiles(files: PickedFile[]): Promise<void> {
    isOpen = false;
    await (await import("./study-actions")).addFiles(services, session, files);
  }
</script>

{#if IS_PERSISTENT}<button onclick={() => (isOpen = true)}>Add logs or a table</button>{/if}
{#if isOpen}
  <Dialog title="Add logs or a table" onclose={() => (isOpen = false)}>
    <AddFilesDescription {session} />
    <p class="muted">You can also drop files on any view of the study.</p>
    <FileChooser onpick={addPickedFiles} />
    <div><button class="quiet" onclick={() => (isOpen = false)}>Cancel</button></div>
  </Dialog>
{/if}
