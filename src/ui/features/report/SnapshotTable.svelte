<script lang="ts">
  import type { SnapshotTable } from "../../../analysis/report/report";
  import { escapeInvisibleCharacters, formatPlural } from "../../../util/format";
  import { useBlockHref } from "./block-href";

  const INITIAL_ROW_COUNT = 12;

  let { table }: { table: SnapshotTable } = $props();
  const getHref = useBlockHref();
  let isExpanded = $state(false);
  const rows = $derived(isExpanded ? table.rows : table.rows.slice(0, INITIAL_ROW_COUNT));
</script>

{#if rows.length > 0}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be reachable by keyboard) -->
  <div class="scroll-x" tabindex="0">
    <table class="numeric">
      <thead>
        <tr>
          {#each table.columns as column, i (i)}<th>{escapeInvisibleCharacters(column)}</th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each rows as { cells, link }, rowIndex (rowIndex)}
          <tr>
            {#each cells as cell, i (i)}
              {const text = $derived(escapeInvisibleCharacters(cell))}
              <td class={{ short: cell.length <= 18 }}>
                {#if i === 0 && link}<a href={getHref(link)}>{text}</a>{:else}{text}{/if}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
{/if}
{#if table.rowCount > rows.length}
  <p class="muted">
    {formatPlural(table.rowCount - rows.length, "further row")} not shown.
    {#if rows.length < table.rows.length}<button class="link" onclick={() => (isExpanded = true)}>
        Show more
      </button>{/if}
  </p>
{/if}

<style>
  table,
  p {
    font-size: 12px;
  }
  th,
  td {
    padding-block: 4px;
    vertical-align: top;
    /* Not `anywhere`: a number that breaks across lines reads as another number. */
    overflow-wrap: break-word;
  }
  td {
    min-width: 14ch;
  }
  td.short {
    min-width: 0;
    white-space: nowrap;
  }
  @media print {
    .scroll-x {
      overflow: visible;
    }
    tr {
      break-inside: avoid;
    }
    table {
      font-size: 10px;
    }
    td.short {
      white-space: normal;
    }
    a {
      color: inherit;
      text-decoration: none;
    }
    button {
      display: none;
    }
  }
</style>
