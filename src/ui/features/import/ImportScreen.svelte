<script lang="ts">
  import { untrack } from "svelte";
  import { escapeInvisibleCharacters, formatPlural } from "../../../util/format";
  import { decodeTextFile } from "../../../util/text";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import Select from "../../components/controls/Select.svelte";
  import { downloadBlob } from "../../services/download";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import type { StoredStudy } from "../../services/storage/study-record";
  import DirectoryTree from "./DirectoryTree.svelte";
  import FileGroupList from "./FileGroupList.svelte";
  import { ImportEditor } from "./import-editor.svelte";
  import ImportQuestions from "./ImportQuestions.svelte";
  import MappingEditor from "./MappingEditor.svelte";
  import MappingResult from "./MappingResult.svelte";
  import type { ImportRequest } from "./pending-import.svelte";
  import { usePreviewWorker } from "./preview-worker.svelte";

  const props: { request: ImportRequest; onclose: (study?: StoredStudy) => void } = $props();
  const { request, onclose } = untrack(() => ({ ...props }));
  const { survey, parentDirectories } = request;
  const id = $props.id();
  const isLooseFiles = request.hasNamedRoots && request.files.length > 1;
  const name = isLooseFiles ? formatPlural(request.files.length, "file") : request.title;
  const editor = new ImportEditor(request);
  const { setup, selectedMapping, mappedFileCount, recognizedFileCount, unmappedFileCount } = $derived(editor);
  const unansweredCount = $derived(editor.countQuestions.filter(({ answer }) => answer === undefined).length);
  let previewPanel: HTMLElement;
  let loadError = $state.raw<unknown>();

  const runTask = usePreviewWorker(
    (api) => api.initializeMappingPreview(request.files, request.hasNamedRoots),
    "The mapping takes too long",
  );
  const preview = useAsyncResource(() => {
    const [currentSetup, focusPaths] = [setup, selectedMapping && survey.groups[selectedMapping.groupIndex].paths];
    if (!currentSetup?.sources) return undefined;
    return runTask((api) => api.computeMappingPreview(currentSetup, { focusPaths, parentDirectories }));
  });
  const error = $derived(loadError ?? editor.error ?? preview.error);
  const summary = $derived(
    [
      recognizedFileCount > 0 && `${formatPlural(recognizedFileCount, "file")} recognised`,
      mappedFileCount > 0 && `${formatPlural(mappedFileCount, "file")} mapped`,
      unmappedFileCount > 0 && `${formatPlural(unmappedFileCount, "file")} of data not recognised`,
      unansweredCount > 0 && `${formatPlural(unansweredCount, "question")} to answer`,
    ].filter(Boolean),
  );

  async function importStudy(): Promise<void> {
    const study = await request.importWithSetup(setup!);
    if (!study) return;
    editor.deleteDraft();
    onclose(study);
  }

  function setYaml(yaml: string | undefined): void {
    [editor.manualYaml, loadError] = [yaml, undefined];
  }

  async function loadSetupFile({ currentTarget: input }: { currentTarget: HTMLInputElement }): Promise<void> {
    const [file] = input.files!;
    input.value = "";
    try {
      setYaml(decodeTextFile(new Uint8Array(await file.arrayBuffer()), file.name));
    } catch (cause) {
      loadError = cause;
    }
  }
</script>

<dialog aria-labelledby={id} onclose={() => onclose()} {@attach (dialog) => dialog.showModal()}>
  <header>
    <div class="title">
      <!-- svelte-ignore a11y_autofocus (else Enter would cancel) -->
      <h1 {id} tabindex="-1" autofocus>Import {escapeInvisibleCharacters(name)}</h1>
      <p class="muted" role="status">{summary.join(", ") || "No file is recognised or mapped yet"}.</p>
    </div>
    <div class="row">
      <button class="quiet" onclick={() => onclose()}>Cancel</button>
      <button onclick={() => downloadBlob("gramscope.yaml", new Blob([editor.yaml]))}>Download the set-up</button>
      <button
        class="primary"
        disabled={!setup || unansweredCount > 0 || recognizedFileCount + mappedFileCount === 0}
        onclick={importStudy}
      >
        {unmappedFileCount > 0 ? `Import without ${formatPlural(unmappedFileCount, "file")}` : "Import"}
      </button>
    </div>
    {#if error}<div class="error"><ErrorNotice {error} /></div>{/if}
  </header>
  <div class="columns">
    <div class="stack choices">
      {#if survey.copyQuestion && editor.isManual}<Notice>
          {escapeInvisibleCharacters(survey.copyQuestion)}.
        </Notice>{/if}
      {#if editor.earlierYaml !== undefined}
        <Notice>
          You edited a set-up for these files earlier.
          <button class="link" onclick={() => setYaml(editor.earlierYaml)}>Restore it</button>
        </Notice>
      {/if}
      <section class="panel stack" aria-label="Files">
        <h2>Files</h2>
        <FileGroupList {editor} />
      </section>
      {#if !editor.isManual}
        <section class="panel stack" aria-label="Included directories">
          <h2>Included directories</h2>
          <DirectoryTree
            files={survey.files}
            setup={editor.choices.baseSetup}
            onchange={(baseSetup) => (editor.choices.baseSetup = baseSetup)}
          />
        </section>
        <ImportQuestions {editor} />
      {/if}
      {#if selectedMapping}
        <section class="panel stack" aria-label="Mapping">
          <h2>Mapping</h2>
          <p class="muted">
            These uses are proposed from the shape of the data. Check them against the <button
              class="link"
              onclick={() => previewPanel.focus()}
            >
              preview
            </button>.
          </p>
          {#if editor.activeMappings.length > 1}
            <Select
              label="Files to map"
              value={String(selectedMapping.groupIndex)}
              options={editor.activeMappings.map(
                ({ groupIndex }) => [String(groupIndex), survey.groups[groupIndex].glob] as const,
              )}
              onchange={(value) => (editor.selectedGroupIndex = Number(value))}
            />
          {/if}
          <MappingEditor mapping={selectedMapping} onlayout={(index) => (selectedMapping.layoutIndex = index)} />
        </section>
      {/if}
      <section class="panel stack">
        <h2><label for="{id}-yaml">The set-up</label></h2>
        <p class="muted">
          <code>gramscope build --config</code> builds the same study from this file.
          {#if editor.isManual}
            It replaces the controls.
            <button class="link" onclick={() => confirm("Discard the typed set-up?") && setYaml(undefined)}>
              Return to the controls
            </button>
          {:else}
            Edit it for anything that the controls cannot express.
          {/if}
        </p>
        <textarea
          id="{id}-yaml"
          class="mono"
          rows="14"
          spellcheck="false"
          value={editor.yaml}
          oninput={(event) => setYaml(event.currentTarget.value)}></textarea>
        <div>
          <label class="button">
            Load a set-up<input class="visually-hidden" type="file" accept=".yaml,.yml" onchange={loadSetupFile} />
          </label>
        </div>
      </section>
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls) -->
    <section
      class="panel stack result"
      bind:this={previewPanel}
      aria-label="Preview"
      aria-busy={preview.loading}
      tabindex="0"
    >
      <h2>Preview</h2>
      {#if preview.value?.mappedFileCount}
        <MappingResult preview={preview.value} />
      {:else}
        <p class="placeholder">
          {#if error}Correct the set-up to see its trajectories.
          {:else if preview.loading}Reading a sample…
          {:else}No files are mapped. Select "Map" beside a group to see its trajectories here.{/if}
        </p>
      {/if}
    </section>
  </div>
</dialog>

<style>
  dialog[open] {
    display: flex;
    flex-direction: column;
    width: 100vw;
    max-width: none;
    height: 100dvh;
    max-height: none;
    padding: 0;
    border: 0;
    border-radius: 0;
    background: var(--page);
  }
  header {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 16px;
    align-items: center;
    padding: 12px 20px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  h1:focus {
    outline: none;
  }
  .title {
    flex: 1 1 260px;
  }
  .error {
    flex: 1 0 100%;
  }
  .columns {
    display: grid;
    flex: 1;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    min-height: 0;
  }
  .choices {
    position: relative;
    gap: 14px;
    padding: 14px 7px 14px 20px;
    overflow-y: auto;
  }
  .result {
    position: relative;
    margin: 14px 20px 14px 7px;
    overflow-y: auto;
  }
  textarea {
    font: 12px/1.5 var(--mono);
    white-space: pre;
    resize: vertical;
  }
  label.button {
    position: relative;
  }
  label.button:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
  @media (max-width: 900px) {
    header {
      padding: 10px 8px;
    }
    .columns {
      display: block;
      overflow-y: auto;
    }
    .choices {
      padding: 12px 8px 0;
    }
    .result {
      margin: 14px 8px;
    }
  }
</style>
