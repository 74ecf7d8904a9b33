<script lang="ts">
  import { formatCsvLines, getQualificationColumn, toCsv } from "../../../exporters/csv";
  import {
    type SqlResult,
    findIdColumn,
    isNumericColumn,
    readResultRows,
    queryResultRowIndexes,
  } from "../../../query/sql-console";
  import type { Database } from "../../../query/database";
  import { encodeIdPrefixSet } from "../../../query/id-prefix-set";
  import { querySqlQualifications } from "../../../query/qualifications";
  import { formatCount, formatPlural, truncateText, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import { downloadBlob } from "../../services/download";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { formatFileName } from "../../services/file-name";

  let { sql, result, database, seconds }: { sql: string; result: SqlResult; database: Database; seconds: number } =
    $props();
  const { router } = useServices();

  // These limits bound the DOM size, whatever the size of the result.
  const MAX_DISPLAYED_COLUMNS = 100;
  const PAGE_SIZE = 50;
  const MAX_CELL_LENGTH = 300;
  const CSV_ROWS_PER_CHUNK = 2000;

  const session = useSession();
  const columns = $derived(result.columns.slice(0, MAX_DISPLAYED_COLUMNS));
  let offset = $state(0);
  let isSaving = $state(false);
  let downloadError = $state.raw<unknown>();
  const page = useAsyncResource(() =>
    readResultRows(database, columns, { offset, limit: PAGE_SIZE, maxTextLength: MAX_CELL_LENGTH + 1 }),
  );
  const trajectorySet = useAsyncResource(async () => {
    if (!findIdColumn(result)) return undefined;
    const [rows, ids] = await Promise.all([queryResultRowIndexes(database), session.readIds()]);
    return rows.length > 0
      ? { ids: new Set(rows.map((row) => ids[row])), pick: encodeIdPrefixSet(rows, ids) }
      : undefined;
  });

  async function downloadCsv(): Promise<void> {
    [isSaving, downloadError] = [true, undefined];
    try {
      const qualificationColumn = getQualificationColumn(
        await querySqlQualifications(session.queryManager, session.manifest, sql),
      );
      const parts = [
        new Blob([toCsv([...result.columns.map(({ name }) => name), ...Object.keys(qualificationColumn)], [])]),
      ];
      for (let start = 0; start < result.rows; start += CSV_ROWS_PER_CHUNK) {
        const rows = await readResultRows(database, result.columns, { offset: start, limit: CSV_ROWS_PER_CHUNK });
        parts.push(new Blob([formatCsvLines(rows.map((row) => [...row, ...Object.values(qualificationColumn)]))]));
      }
      downloadBlob(formatFileName(session.manifest, "query", "csv"), new Blob(parts, { type: "text/csv" }));
    } catch (error) {
      downloadError = error;
    }
    isSaving = false;
  }
</script>

<div class="row">
  <p class="summary numeric" role="status">
    <strong>{formatPlural(result.rows, "row")}</strong>
    <span class="muted">in {seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`}</span>
  </p>
  {#if trajectorySet.value}
    <a
      class="button"
      href={router.href({ pick: trajectorySet.value.pick, q: undefined, sql: undefined }, "trajectories")}
    >
      Open as a set ({formatCount(trajectorySet.value.ids.size)})
    </a>
  {/if}
  <button disabled={isSaving} onclick={downloadCsv}>
    <Icon name="download" />
    {isSaving ? "Saving…" : "Download CSV"}
  </button>
</div>
{#if downloadError ?? page.error}<ErrorNotice error={downloadError ?? page.error} />{/if}

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scroll container must be focusable) -->
<div class="scroll" role="group" aria-label="Rows" tabindex="0">
  <table>
    <thead>
      <tr>
        {#each columns as column, i (i)}
          <th scope="col" class={{ number: isNumericColumn(column) }} title={column.type}>
            {escapeInvisibleCharacters(truncateText(column.name, 80))}
          </th>
        {/each}
      </tr>
    </thead>
    <tbody>
      {#each page.value ?? [] as row, rowIndex (rowIndex)}
        <tr>
          {#each row as value, i (i)}
            {const text = $derived(escapeInvisibleCharacters(truncateText(String(value), MAX_CELL_LENGTH)))}
            <td class={{ number: isNumericColumn(columns[i]), muted: value === null, long: text.length > 40 }}>
              {#if columns[i] === findIdColumn(result) && trajectorySet.value?.ids.has(text)}
                <a class="mono" href={router.href({ q: undefined, pick: undefined }, "trajectory", text)}>{text}</a>
              {:else}
                {value === null ? "NULL" : text}
              {/if}
            </td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>
{#if result.columns.length > MAX_DISPLAYED_COLUMNS}
  <p class="muted">
    These are the first {MAX_DISPLAYED_COLUMNS} of {formatCount(result.columns.length)} columns. The CSV has them all.
  </p>
{/if}
{#if result.rows > PAGE_SIZE}
  <div class="row">
    <button data-repeatable disabled={offset === 0} onclick={() => (offset -= PAGE_SIZE)}>
      <Icon name="left" /> Previous
    </button>
    <button data-repeatable disabled={offset + PAGE_SIZE >= result.rows} onclick={() => (offset += PAGE_SIZE)}>
      Next <Icon name="right" />
    </button>
    <span class="muted numeric">
      Rows {formatCount(offset + 1)} to {formatCount(Math.min(result.rows, offset + PAGE_SIZE))}
    </span>
  </div>
{/if}

<style>
  .summary {
    flex: 1;
    white-space: nowrap;
  }
  .scroll {
    max-height: 65vh;
    overflow: auto;
  }
  th {
    position: sticky;
    top: 0;
    background: var(--panel);
    box-shadow: 0 1px var(--line);
  }
  th,
  td {
    padding: 5px 16px 5px 0;
    vertical-align: top;
    white-space: nowrap;
  }
  .number {
    text-align: right;
    font-variant-numeric: tabular-nums;
  }
  .long {
    min-width: 40ch;
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>
