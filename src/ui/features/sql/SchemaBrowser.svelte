<script lang="ts">
  import { quoteIdentifier } from "../../../query/sql";
  import { TRANSCRIPT_TABLES } from "../../../query/transcript-tables";
  import { getColumnTypes, isIntegerColumn } from "../../../study/columns";
  import { useSession } from "../../services/session/session";

  let { oninsert }: { oninsert: (name: string) => void } = $props();
  const SQL_TYPES = { text: "VARCHAR", number: "DOUBLE", boolean: "BOOLEAN" };
  const columns = [...getColumnTypes(useSession().manifest)].map(([name, type]) => [
    name,
    isIntegerColumn(name) ? "INTEGER" : SQL_TYPES[type],
  ]);
  const tables = [
    { name: "trajectories", description: "A row for each trajectory. A missing score is NULL.", columns },
    ...Object.entries(TRANSCRIPT_TABLES).map(([name, table]) => ({
      name,
      description: `${table.about} Loaded when a query names it.`,
      columns: Object.entries(table.columns),
    })),
  ];
</script>

<section class="panel stack" aria-label="Tables">
  <h2>Tables</h2>
  {#each tables as { name, description, columns } (name)}
    <details open={name === "trajectories"}>
      <summary class="mono">{name}</summary>
      <p class="muted">{description}</p>
      <ul>
        {#each columns as [column, type] (column)}
          <li>
            <button
              class="quiet mono"
              title="Insert {column}"
              onclick={() => oninsert(/^[a-z_]\w*$/.test(column) ? column : quoteIdentifier(column))}
            >
              <span class="clip">{column}</span> <small>{type.toLowerCase()}</small>
            </button>
          </li>
        {/each}
      </ul>
    </details>
  {/each}
  <p class="muted">To search the text: <code>WHERE id IN matching('tool:"rm -rf"')</code></p>
</section>

<style>
  summary {
    font-weight: 620;
  }
  p {
    margin: 4px 0;
    font-size: 12px;
  }
  ul {
    max-height: 420px;
    padding: 0;
    overflow-y: auto;
    list-style: none;
  }
  button {
    justify-content: space-between;
    width: 100%;
    min-height: 24px;
    padding: 0 6px;
    font-weight: 400;
    outline-offset: -2px;
  }
  .clip {
    color: var(--ink);
  }
</style>
