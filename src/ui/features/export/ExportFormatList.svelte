<script lang="ts">
  import { runQuery } from "../../../query/database";
  import { selectRows } from "../../../query/qualifications";
  import { buildRowListQuery } from "../../../query/row-list";
  import { createSlice } from "../../../query/slice";
  import { readViewState } from "../../../view-state/view-state";
  import type { RowSelection } from "../../../study/subset";
  import { formatTrajectoryCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import IncludeWorkspaceCheckbox from "../offline/IncludeWorkspaceCheckbox.svelte";
  import { useSession } from "../../services/session/session";
  import { useFilteredRows } from "../../services/session/filtered-rows.svelte";
  import { useRowSelection } from "../../services/session/row-selection";
  import type { DownloadFormat } from "./export-tasks";

  const FORMAT_OPTIONS: [DownloadFormat | "html", name: string, contents: string][] = [
    ["html", "One HTML file", "This app and these runs, to open offline"],
    ["csv", "CSV", "Factors and scores, for a spreadsheet"],
    ["jsonl", "JSON Lines", "Conversations in Chat Completions form"],
    ["eval", "Inspect log", "An .eval file with transcripts and scores"],
    ["zip", "Study", "A zip of Parquet files that opens here"],
  ];

  const services = useServices();
  const { router, foregroundJob } = services;
  const session = useSession();
  const { manifest } = session;
  const selectedRows = useRowSelection().rows;
  const view = $derived(readViewState(manifest, router.params));
  const filteredRows = useFilteredRows(() => view);
  // Until the query completes, `filteredRows.rows` may hold only the first page or the previous filter's rows.
  const resolvedRows = $derived(
    filteredRows.isComplete && !filteredRows.loading && !filteredRows.error ? filteredRows.rows : undefined,
  );
  const rows = $derived(selectedRows.size > 0 ? [...selectedRows] : resolvedRows);

  /** Selected rows are in click order and may be outside the filter, and a link's rows are in its sender's order. */
  async function sortAsListed(selection: RowSelection): Promise<RowSelection> {
    const exportedRows = new Set(selection.rows);
    const sortedRows = await runQuery(session.queryManager, buildRowListQuery(createSlice(manifest), view.order));
    return { ...selection, rows: sortedRows.filter((row) => exportedRows.has(row)) };
  }

  async function exportAs(format: DownloadFormat | "html", rowIndexes: number[]): Promise<void> {
    const selection: RowSelection =
      selectedRows.size > 0
        ? { rows: rowIndexes, filter: "", manual: true, unsearched: [] }
        : await selectRows(session.queryManager, view.slice, rowIndexes);
    if (format === "html") {
      const { saveHtmlFile } = await import("../offline/save-html-file");
      // Without a selection, no shard is rewritten.
      await saveHtmlFile(services, session, rowIndexes.length < manifest.trajectories ? selection : undefined);
    } else
      await foregroundJob.run("Exporting", async (signal) => {
        const { downloadExport } = await import("./download-export");
        const exported = format === "csv" ? await sortAsListed(selection) : selection;
        await downloadExport(foregroundJob, session, exported, format, signal);
      });
  }
</script>

<p class="muted" role="status">
  {rows
    ? `${formatTrajectoryCount(rows.length)}${selectedRows.size > 0 ? " selected" : ""}`
    : filteredRows.error
      ? "This set could not be counted"
      : "Counting the set…"}
</p>
{#each FORMAT_OPTIONS as [format, name, description] (format)}
  <button class="quiet" disabled={!rows?.length} onclick={() => exportAs(format, rows!)}>
    <b>{name}</b>
    <span>{description}</span>
  </button>
{/each}
<div><IncludeWorkspaceCheckbox /></div>

<style>
  p,
  div {
    padding: 4px 10px;
  }
  button {
    flex-direction: column;
    gap: 0;
    align-items: start;
    font-weight: 400;
  }
  b {
    color: var(--ink);
    font-weight: 560;
  }
</style>
