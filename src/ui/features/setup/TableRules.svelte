<script lang="ts">
  import { findTableRuleName } from "../../../importers/tables/rules";
  import type { StudyConfig, TableRule } from "../../../study/config-schema";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useSession } from "../../services/session/session";
  import { useConfigPreview } from "./config-preview.svelte";
  import TableRuleCard from "./TableRuleCard.svelte";

  let { config, onchange }: { config: StudyConfig; onchange: (config: StudyConfig) => void } = $props();
  const sourceTables = useSession().manifest.provenance.tables ?? [];
  const previews = sourceTables.length > 0 ? useConfigPreview(() => config, "computeTablePreviews") : undefined;
  const missingTables = $derived(
    sourceTables.filter(({ path }) => !previews?.value?.some((table) => table.path === path)),
  );

  function setTableRule(name: string, rule: TableRule): void {
    // Omit empty values from the YAML.
    const nonEmptyEntries = Object.entries(rule).filter(
      ([key, value]) =>
        value === false || (value && (key === "on" || key === "missing" || Object.keys(value).length > 0)),
    );
    const tables = { ...config.tables, [name]: Object.fromEntries(nonEmptyEntries) };
    if (nonEmptyEntries.length === 0) delete tables[name];
    onchange({ ...config, tables: Object.keys(tables).length > 0 ? tables : undefined });
  }
</script>

{#if previews}
  <section class="panel stack" aria-labelledby="tables-heading" aria-busy={previews.loading}>
    <h2 id="tables-heading">Tables</h2>
    <p class="muted">
      A join adds a table's scores and factors to the trajectories that its rows match. It never writes over a score.
    </p>
    {#if previews.error}
      <ErrorNotice error={previews.error} />
    {:else if !previews.value}
      <p class="placeholder" role="status">Reading the tables…</p>
    {:else}
      {#each previews.value as table (table.path)}
        {const name = $derived(findTableRuleName(config, table.path) ?? table.path)}
        <TableRuleCard {table} rule={config.tables?.[name] ?? {}} onchange={(rule) => setTableRule(name, rule)} />
      {/each}
      {#if missingTables.length > 0}
        <p class="muted">
          This study does not carry {escapeInvisibleCharacters(missingTables.map(({ path }) => path).join(", "))}. To
          map or join a table, add it again.
        </p>
      {/if}
    {/if}
  </section>
{/if}
