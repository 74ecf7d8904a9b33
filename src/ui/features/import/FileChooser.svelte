<script lang="ts">
  import { useServices } from "../../app/service-context";
  import { type PickedFile, fromFileList } from "../../services/picked-files";

  /** By default, the files open as a new study. */
  let { onpick = openAsStudy }: { onpick?: (files: PickedFile[]) => Promise<void> } = $props();
  const services = useServices();

  async function openAsStudy(files: PickedFile[]): Promise<void> {
    await (await import("./study-actions")).openFiles(services, files);
  }

  async function handleFileInput({ currentTarget: input }: { currentTarget: HTMLInputElement }): Promise<void> {
    const files = fromFileList(input.files!);
    // Reset the input, or selecting the same file again fires no change event.
    input.value = "";
    if (files.length > 0) await onpick(files);
  }
</script>

<div class="row">
  <label class="button primary">
    Choose files<input class="visually-hidden" type="file" multiple onchange={handleFileInput} />
  </label>
  <label class="button">
    Choose a folder<input class="visually-hidden" type="file" webkitdirectory onchange={handleFileInput} />
  </label>
</div>

<style>
  label {
    position: relative;
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
</style>
