<script lang="ts">
  import type { Comparison } from "../../../analysis/comparison/comparison";
  import { buildFirstRunsQuery, listSettingDifferences } from "../../../analysis/comparison/protocol";
  import { runQuery } from "../../../query/database";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import type { SelectedSide } from "./sides";

  let { sides, comparison }: { sides: SelectedSide[]; comparison: Comparison } = $props();

  const settings = useAsyncResource(async () => {
    const sessions = sides.map(({ session }) => session);
    const runs = await Promise.all(
      comparison.sides.map(({ slice, measure }, i) =>
        runQuery(sessions[i].queryManager, buildFirstRunsQuery(slice, measure)),
      ),
    );
    if (runs.some(({ size }) => size === 0)) return [];
    const sharedCellKey = [...runs[0].keys()].find((key) => runs[1].has(key));
    const transcriptReads = runs.map((rows, i) =>
      sessions[i].reader.readTranscript(sharedCellKey ? rows.get(sharedCellKey)! : [...rows.values()][0]),
    );
    return listSettingDifferences(
      (await Promise.all(transcriptReads)).map(({ metadata }) => metadata),
      sharedCellKey !== undefined,
    );
  });
  const runDifferences = $derived(settings.loading ? [] : (settings.value ?? []));
  const rows = $derived([...comparison.differences, ...runDifferences]);
</script>

<section class="panel stack stale" aria-label="Differences in protocol">
  <h2>Differences in protocol</h2>
  {#if rows.length > 0}
    <table>
      <thead><tr><td></td><th>A</th><th>B</th></tr></thead>
      <tbody>
        {#each rows as { name, a, b }, i (i)}<tr>
            <th scope="row">{escapeInvisibleCharacters(name)}</th><td>{escapeInvisibleCharacters(a)}</td><td>
              {escapeInvisibleCharacters(b)}
            </td>
          </tr>{/each}
      </tbody>
    </table>
  {/if}
  {#if settings.error}<ErrorNotice error={settings.error} retry={settings.retry} />{/if}
  <p class="muted">
    {rows.length > 0 ? "Nothing else" : "Nothing"} that is recorded differs. Models, conditions and judges are compared over
    all runs; settings and prompts on one run from each side.
  </p>
</section>

<style>
  table {
    table-layout: fixed;
    overflow-wrap: anywhere;
  }
  thead td {
    width: 22%;
  }
  tbody :is(th, td) {
    font-weight: 400;
    vertical-align: top;
  }
  tbody th {
    color: var(--muted);
  }
</style>
