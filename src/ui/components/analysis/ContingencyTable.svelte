<script lang="ts">
  import { formatCount } from "../../../util/format";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { buildRowsLink } from "./row-links";
  import { useServices } from "../../app/service-context";

  /** A cross-tabulation of two verdicts on the same trajectories. Each count links to its trajectories. */
  interface Props {
    caption: string;
    columns: string[];
    rows: { label: string; cells: { row: number }[][] }[];
  }
  let { caption, columns, rows }: Props = $props();
  const { router } = useServices();
  const ids = useAsyncResource(useSession().readIds);
</script>

<table aria-label={caption}>
  <thead>
    <tr>
      <td></td>{#each columns as column (column)}<th scope="col">{column}</th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each rows as { label, cells }, i (i)}
      <tr>
        <th scope="row">{label}</th>
        {#each cells as cellRows, j (j)}
          <td class={["numeric", { differs: j === 1 - i && cellRows.length > 0 }]}>
            <a
              href={buildRowsLink(
                router,
                cellRows.map(({ row }) => row),
                ids.value,
              )}
              class={{ muted: cellRows.length === 0 }}
            >
              {formatCount(cellRows.length)}
            </a>
          </td>
        {/each}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    max-width: 560px;
  }
  td,
  thead th {
    padding: 8px;
    text-align: center;
  }
  tbody th {
    font-weight: 500;
  }
  td {
    font-size: 15px;
  }
  .differs {
    background: var(--warn-wash);
    font-weight: 620;
  }
</style>
