<script lang="ts">
  import type { ResultQualification } from "../../../../study/qualification-schema";
  import { describeQualification } from "../../../../study/qualification-text";
  import { truncateText } from "../../../../util/format";
  import Dialog from "../../controls/Dialog.svelte";
  import ErrorNotice from "../../controls/ErrorNotice.svelte";
  import Menu from "../../controls/Menu.svelte";
  import { useSession } from "../../../services/session/session";
  import { useServices } from "../../../app/service-context";

  interface Props {
    figure?: HTMLElement;
    title: string;
    table?: () => Record<string, unknown>[];
    sql?: string;
    qualifications: ResultQualification[];
  }
  let { figure, title, table, sql, qualifications }: Props = $props();
  const { router } = useServices();
  const commentedSql = $derived(
    [...qualifications.map((qualification) => `-- ${describeQualification(qualification)}`), sql].join("\n"),
  );
  const { study } = useSession();
  let showSql = $state(false);
  let exportError = $state.raw<unknown>();

  function getRows(): Record<string, unknown>[] {
    const filter = [router.params.pick && "(manual selection)", router.params.q].filter(Boolean).join(" ");
    return filter ? table!().map((row) => ({ ...row, gramscope_filter: truncateText(filter, 1000) })) : table!();
  }

  async function downloadFigure(format: "svg" | "png" | "csv"): Promise<void> {
    try {
      const { downloadFigureImage, downloadCsvTable } = await import("./download-figure");
      // A busy chart shows the previous filter's data under the current filter's caption.
      if (figure!.ariaBusy === "true") throw new Error("The chart is still being counted. Save it once it is drawn.");
      if (format === "csv") downloadCsvTable(study, title, getRows(), qualifications);
      else await downloadFigureImage(study, router.params, title, figure!, format);
    } catch (error) {
      exportError = error;
    }
  }
</script>

<Menu label="Export" quiet>
  <button class="quiet" onclick={() => downloadFigure("svg")}>Download SVG</button>
  <button class="quiet" onclick={() => downloadFigure("png")}>Download PNG</button>
  {#if table}<button class="quiet" onclick={() => downloadFigure("csv")}>Download CSV</button>{/if}
  {#if sql}<button class="quiet" onclick={() => (showSql = true)}>Show SQL</button>{/if}
</Menu>

{#if showSql}
  <Dialog title="SQL for “{title}”" onclose={() => (showSql = false)}>
    <p class="muted">DuckDB gives these counts. Rates and intervals are then worked out from them.</p>
    <textarea class="mono" aria-label="SQL" readonly rows="14" value={commentedSql}></textarea>
    <form method="dialog" class="row">
      <a class="button primary" href={router.href({ sql: commentedSql }, "sql")}>Open in the console</a>
      <button>Close</button>
    </form>
  </Dialog>
{:else if exportError}
  <Dialog title="Nothing was saved" onclose={() => (exportError = undefined)}>
    <ErrorNotice error={exportError} />
    <form method="dialog"><button>Close</button></form>
  </Dialog>
{/if}
