<script lang="ts">
  import { escapeInvisibleCharacters } from "../../../util/format";

  interface Props {
    label: string;
    /** The header row first. Each other row starts with a variant and its count of flagged runs. */
    cells: string[][];
    getRunsLink: (variant: string, flagged?: boolean) => string | undefined;
  }
  let { label, cells, getRunsLink }: Props = $props();
  const [headerRow, ...rows] = $derived(cells);
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="scroll-x" tabindex="0" role="group" aria-label={label}>
  <table class="numeric">
    <thead>
      <tr>
        {#each headerRow as title (title)}<th>{title}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each rows as [variant, flagged, ...otherCells] (variant)}
        <tr>
          <th scope="row">
            <a href={getRunsLink(variant)} title="Its transcripts">{escapeInvisibleCharacters(variant)}</a>
          </th>
          <td><a href={getRunsLink(variant, true)} title="Its flagged transcripts">{flagged}</a></td>
          {#each otherCells as cell, i (i)}<td>{cell}</td>{/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  td {
    white-space: nowrap;
  }
  tbody th {
    min-width: 150px;
    font-weight: 560;
    overflow-wrap: anywhere;
  }
  a:not([href]) {
    color: inherit;
  }
</style>
