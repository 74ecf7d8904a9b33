<script lang="ts">
  import { hasChangedSources } from "../../../importers/mapping/stored-sources";
  import type { StudyConfig } from "../../../study/config-schema";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import AddFilesButton from "../import/AddFilesButton.svelte";
  import FileChooser from "../import/FileChooser.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import type { PickedFile } from "../../services/picked-files";
  import { downloadBlob } from "../../services/download";
  import { canReplaceStudy, useSession } from "../../services/session/session";
  import { applyConfigToSession, openFiles } from "../import/study-actions";
  import DraftNotices from "./DraftNotices.svelte";
  import { StudyConfigEditor } from "./config-editor.svelte";
  import FactorRules from "./FactorRules.svelte";
  import MetricRules from "./MetricRules.svelte";
  import { useConfigPreview } from "./config-preview.svelte";
  import Provenance from "./Provenance.svelte";
  import TableRules from "./TableRules.svelte";

  const services = useServices();
  const { library } = services;
  const session = useSession();
  const { manifest } = session;
  const editor = new StudyConfigEditor(manifest.setup);
  const { config, yaml, parseError } = $derived(editor);
  const preview = useConfigPreview(() => config);
  const needsFiles = $derived(!parseError && hasChangedSources(manifest.setup, config));
  // The preview has only the old mapping's columns.
  const error = $derived(parseError ?? (needsFiles ? undefined : preview.error));
  /** Some fields commit on blur, so Apply must be enabled before the click that blurs them. */
  let hasUncommittedInput = $state(false);
  const canApply = $derived(
    hasUncommittedInput || (editor.isChanged && !needsFiles && !parseError && (preview.loading || !preview.error)),
  );

  function updateConfig(nextConfig: StudyConfig): void {
    hasUncommittedInput = false;
    editor.setConfig(nextConfig);
  }

  async function importAgain(files: PickedFile[]): Promise<void> {
    await openFiles(services, files, { setup: config });
  }

  async function applyConfig(): Promise<void> {
    // A tap on a button does not blur the field in Safari.
    if (hasUncommittedInput) (document.activeElement as HTMLElement).blur();
    if (editor.isChanged && !needsFiles && (await applyConfigToSession(services, session, config)))
      editor.deleteDraft();
  }
</script>

<div class="page">
  <header class="row">
    <div>
      <h1>Set-up</h1>
      <p class="muted">
        Say where this study keeps its conditions and what its metrics mean. The imported values are never changed.
      </p>
    </div>
    <AddFilesButton />
    <button onclick={() => downloadBlob("gramscope.yaml", new Blob([yaml]))}>Download the file</button>
    <button class="primary" disabled={!canApply} onclick={applyConfig}>
      {canReplaceStudy(library, session) ? "Apply" : "Apply to a copy"}
    </button>
  </header>
  <DraftNotices {editor} />
  {#if error}<div class="error"><ErrorNotice {error} /></div>{/if}
  {#if needsFiles}
    <Notice level="warn">
      <div class="stack">
        <p>
          <b><code>sources</code> has changed.</b> It applies while files are read, and a study does not keep its files. Choose
          the original files to import them with this set-up, as a new study.
        </p>
        <FileChooser onpick={importAgain} />
      </div>
    </Notice>
  {/if}
  <div class="columns">
    <fieldset
      class="field"
      disabled={parseError !== undefined || !editor.draft.isLoaded}
      oninputcapture={() => (hasUncommittedInput = true)}
      onfocusout={() => (hasUncommittedInput = false)}
    >
      <section class="panel stack">
        <h2>Study</h2>
        <label class="field">
          <span>Title</span>
          <input
            value={config.title ?? manifest.title}
            oninput={(event) => updateConfig({ ...config, title: event.currentTarget.value || undefined })}
          />
        </label>
        <label class="field">
          <span>Description</span>
          <textarea
            rows="2"
            value={config.description ?? ""}
            oninput={(event) => updateConfig({ ...config, description: event.currentTarget.value || undefined })}
          ></textarea>
        </label>
      </section>
      <TableRules {config} onchange={updateConfig} />
      <FactorRules {config} preview={error ? undefined : preview.value} onchange={updateConfig} />
      <MetricRules {config} onchange={updateConfig} />
    </fieldset>
    <section class="panel stack file">
      <h2><label for="setup-file">The same, as a file</label></h2>
      <p class="muted">For <code>gramscope build --config</code>. Claims and saved views are written here.</p>
      <textarea
        id="setup-file"
        class="mono"
        rows="22"
        spellcheck="false"
        disabled={!editor.draft.isLoaded}
        value={yaml}
        oninput={(event) => editor.setYaml(event.currentTarget.value)}></textarea>
    </section>
  </div>
  <Provenance />
</div>

<style>
  header > div {
    flex: 1 1 320px;
  }
  .error {
    position: sticky;
    z-index: 3;
    top: 8px;
  }
  .columns {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 1fr);
    gap: 14px;
    align-items: start;
  }
  fieldset {
    gap: 14px;
  }
  textarea {
    resize: vertical;
  }
  .file textarea {
    font: 12px/1.5 var(--mono);
    white-space: pre;
  }
  @media (max-width: 1000px) {
    .columns {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
