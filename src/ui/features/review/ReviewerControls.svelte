<script lang="ts">
  import { type Snippet, tick, untrack } from "svelte";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { type ReviewerFileKind, useDroppedFiles } from "../import/dropped-files.svelte";

  interface Props {
    nameLabel: string;
    name: string;
    onrename: (name: string) => Promise<void>;
    importLabel: string;
    fileKind: ReviewerFileKind;
    /** Resolves to a sentence on the result. */
    onimport: (file: File) => Promise<string>;
    children?: Snippet;
  }
  let { nameLabel, name, onrename, importLabel, fileKind, onimport, children }: Props = $props();
  let outcomes = $state.raw<{ text?: string; error?: unknown }[]>([]);
  let controls: HTMLElement;
  useDroppedFiles(
    untrack(() => fileKind),
    async (files) => {
      await importFiles(files);
      await tick();
      // The outcome is shown below these controls, which may be off screen.
      controls?.scrollIntoView({ block: "center" });
    },
  );

  async function importFiles(files: File[]): Promise<void> {
    outcomes = [];
    for (const file of files) {
      const outcome = await onimport(file).then(
        (text) => ({ text }),
        (error) => ({ error }),
      );
      outcomes = [...outcomes, outcome];
    }
  }

  function onFileChange({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    void importFiles([...input.files!]);
    input.value = "";
  }

  function renameSelf({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    input.value = input.value.trim() || name;
    onrename(input.value).catch((error) => (outcomes = [{ error }]));
  }
</script>

<div class="controls" bind:this={controls}>
  <label class="field"><span>{nameLabel}</span><input value={name} maxlength="60" onchange={renameSelf} /></label>
  <label class="button">
    {importLabel}<input class="visually-hidden" type="file" accept=".json" multiple onchange={onFileChange} />
  </label>
  {@render children?.()}
</div>
{#each outcomes as { text, error }, index (index)}
  {#if text}<p role="status">{escapeInvisibleCharacters(text)}</p>{:else}<ErrorNotice {error} />{/if}
{/each}

<style>
  label.button:focus-within {
    outline: 2px solid var(--accent);
  }
</style>
