<script lang="ts">
  import { formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Menu from "../../components/controls/Menu.svelte";
  import { useSession } from "../../services/session/session";
  import type { ReportStore } from "../../services/storage/report-store.svelte";
  import { useDroppedFiles } from "../import/dropped-files.svelte";
  import IncludeWorkspaceCheckbox from "../offline/IncludeWorkspaceCheckbox.svelte";
  import { addDraftBlocks, importReportFile } from "./report-actions";
  import { type ReportFormat, exportReport } from "./report-export";

  const FORMAT_OPTIONS: [ReportFormat, name: string, description: string][] = [
    ["clipboard", "Copy as Markdown", "Text and tables, to paste into a review form"],
    ["markdown", "Markdown", "A file, with the charts as images"],
    ["json", "JSON", "For a colleague to import and continue"],
    ["html", "One HTML file", "Works offline, with the cited transcripts"],
  ];

  let { store, onprint }: { store: ReportStore; onprint: () => void } = $props();
  const services = useServices();
  const session = useSession();
  const isEmpty = $derived(store.toReport().blocks.length === 0);
  let status = $state("");
  let includesAllTranscripts = $state(false);
  let fileInput: HTMLInputElement;
  useDroppedFiles("report", importFiles);

  async function addDraft(): Promise<void> {
    const addedCount = await addDraftBlocks(services, session, store);
    if (addedCount !== undefined)
      status = addedCount > 0 ? `Added ${formatPlural(addedCount, "block")}.` : "The checks have nothing to add.";
  }

  async function importFiles(files: File[]): Promise<void> {
    const outcomes: string[] = [];
    for (const file of files) {
      const outcome = await importReportFile(services, session, store, file);
      if (outcome === undefined) break;
      outcomes.push(outcome);
    }
    status = outcomes.join(" ");
  }

  function onFileChange(): void {
    void importFiles([...fileInput.files!]);
    fileInput.value = "";
  }

  async function exportAs(format: ReportFormat): Promise<void> {
    status = (await exportReport(services, session, store, format, includesAllTranscripts)) ?? "";
  }
</script>

<div class="row toolbar">
  <button class={{ primary: isEmpty }} onclick={addDraft}>Start from the checks</button>
  <button onclick={() => fileInput.click()}>Import</button>
  <input type="file" accept=".json" aria-label="Report file" hidden bind:this={fileInput} onchange={onFileChange} />
  <span class="muted" role="status">{status}</span>
  {#if !isEmpty}
    <Menu label="Export">
      <button class="quiet format" onclick={onprint}><b>Print</b> <span>On paper, or as a PDF</span></button>
      {#each FORMAT_OPTIONS as [format, name, description] (format)}
        <button class="quiet format" onclick={() => exportAs(format)}><b>{name}</b> <span>{description}</span></button>
      {/each}
      <div class="options">
        <label class="check">
          <input type="checkbox" bind:checked={includesAllTranscripts} />Include every transcript
        </label>
        <IncludeWorkspaceCheckbox />
      </div>
    </Menu>
  {/if}
</div>

<style>
  [role="status"] {
    flex: 1;
  }
  .toolbar > :global(.anchor) {
    margin-left: auto;
  }
  .format {
    flex-direction: column;
    gap: 0;
    align-items: start;
    width: min(350px, 76vw);
    font-weight: 400;
    text-align: left;
    white-space: normal;
  }
  b {
    color: var(--ink);
    font-weight: 560;
  }
  .options {
    padding: 0 10px 4px;
  }
  @media print {
    .toolbar {
      display: none;
    }
  }
</style>
