<script lang="ts">
  import { GRAM_METRICS } from "../../../importers/known-metrics";
  import type { TablePreview } from "../../../importers/tables/preview";
  import { getScoreColumn } from "../../../study/columns";
  import type { TableRule } from "../../../study/config-schema";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";

  interface Props {
    table: TablePreview;
    rule: TableRule;
    isJoin: boolean;
    onrole: (columnName: string, role: string) => void;
    onkey: (columnName: string, studyColumn: string) => void;
  }
  let { table, rule, isJoin, onrole, onkey }: Props = $props();

  const CORE_COLUMNS = [
    "id",
    "scenario",
    "model",
    "condition",
    "epoch",
    "status",
    "judge",
    "auditor",
    "organism",
    "simulated",
  ];
  const ROLE_LABELS = new Map([
    ["factor", "a factor"],
    ["score", "a score"],
    ...CORE_COLUMNS.map((name) => [name, name] as const),
    ...[...GRAM_METRICS.keys()].map((name) => [getScoreColumn(name), `score: ${name}`] as const),
    ["metric", "the metric's name (long table)"],
    ["value", "the metric's value (long table)"],
    ["ignore", "nothing"],
  ]);

  const countLabels = $derived(
    new Map(
      Object.entries(table.counts ?? {}).flatMap(([key, headings]) =>
        [headings].flat().map((heading) => [heading, key === "rates" ? "a rate over the trials" : `a count of ${key}`]),
      ),
    ),
  );

  /** Maps a role that is only the column's own name to the generic "score" or "factor". */
  function getDisplayedRole({ heading: columnName, role }: TablePreview["columns"][number]): string {
    return (
      rule.columns?.[columnName] ?? (ROLE_LABELS.has(role) ? role : role.startsWith("score_") ? "score" : "factor")
    );
  }
</script>

<table>
  <thead>
    <tr>
      <th scope="col">Column</th>
      <th scope="col">Read as</th>
      {#if isJoin}<th scope="col">Key: matches the study's</th>{/if}
    </tr>
  </thead>
  <tbody>
    {#each table.columns as column, i (i)}
      {const columnName = $derived(escapeInvisibleCharacters(column.heading) || "(no heading)")}
      {const role = $derived(getDisplayedRole(column))}
      <tr>
        <th scope="row">
          <div><WrappedLabel text={columnName} /></div>
          <div class="clip muted">{escapeInvisibleCharacters(column.examples.join(" · "))}</div>
        </th>
        <td>
          {#if countLabels.has(column.heading)}
            {countLabels.get(column.heading)}
          {:else}
            <select
              aria-label="Read {columnName} as"
              value={role}
              onchange={(event) => onrole(column.heading, event.currentTarget.value)}
            >
              {#each new Map([...ROLE_LABELS, [role, ROLE_LABELS.get(role) ?? role]]) as [value, label] (value)}
                <option {value}>{label}</option>
              {/each}
            </select>
          {/if}
        </td>
        {#if isJoin}
          <td>
            <select
              aria-label="Match {columnName} to"
              value={rule.on?.[column.heading] ??
                table.keys.find((key) => key.heading === column.heading)?.studyColumn ??
                ""}
              onchange={(event) => onkey(column.heading, event.currentTarget.value)}
            >
              <option value="">–</option>
              {#each table.studyColumns as name (name)}<option value={name}>{name}</option>{/each}
            </select>
          </td>
        {/if}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    table-layout: fixed;
  }
  tbody th {
    font-weight: 560;
  }
  th .muted {
    font-size: 12px;
    font-weight: 400;
  }
  select {
    width: min(220px, 100%);
  }
</style>
