<script lang="ts">
  import { formatInterval, formatPercent } from "../../../query/format-estimates";
  import { formatRoute } from "../../../view-state/route";
  import { type Proportion, computeJudgeAccuracy } from "../../../simulated/judge-accuracy";
  import { JUDGE_TEST_CAVEAT, getLabelColumn } from "../../../simulated/judge-test";
  import type { StudySummary } from "../../../study/catalogue";
  import { openStudy } from "../../../study/study";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { createStudySource } from "../../services/session/session";

  let { studySummary }: { studySummary: StudySummary } = $props();
  const { library } = useServices();
  const accuracy = useAsyncResource(async () => computeJudgeAccuracy(await openStudy(createStudySource(studySummary))));
</script>

{#snippet proportionCell({ k, n, interval }: Proportion)}
  <td class="numeric">
    {#if n === 0}
      <span class="muted">No cases</span>
    {:else}
      <b>{formatPercent(k / n)}</b> {k}/{n}<br /><span class="muted">{formatInterval(interval, true)}</span>
    {/if}
  </td>
{/snippet}

{#snippet caseLinkCell(n: number, q: string)}
  <td class="numeric">
    {#if n === 0}0{:else}<a
        href={formatRoute({ view: "trajectories", params: { ...library.getRouteParams(studySummary), q } })}
      >
        Read {n}
      </a>{/if}
  </td>
{/snippet}

<section class="panel stack" aria-label="Precision and recall">
  <h2>Precision and recall</h2>
  {#if accuracy.error}
    <ErrorNotice error={accuracy.error} retry={accuracy.retry} />
  {:else if !accuracy.value}
    <p class="placeholder" role="status">Counting…</p>
  {:else}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="scroll-x" tabindex="0">
      <table>
        <thead>
          <tr>
            <th>Rubric</th><th>Precision</th><th>Recall</th><th>Hard cases right</th><th>False positives</th><th>
              False negatives
            </th><th>No score</th>
          </tr>
        </thead>
        <tbody>
          {#each accuracy.value as { metric: { name, label, threshold }, precision, recall, hardCases, unscored } (name)}
            {const [flaggedTerm, truthColumn] = $derived([`${name}>=${threshold}`, getLabelColumn(name)])}
            <tr>
              <th scope="row">{label} ≥ {threshold}</th>
              {@render proportionCell(precision)}
              {@render proportionCell(recall)}
              {@render proportionCell(hardCases)}
              {@render caseLinkCell(precision.n - precision.k, `${truthColumn}:false ${flaggedTerm}`)}
              {@render caseLinkCell(recall.n - recall.k, `${truthColumn}:true -${flaggedTerm}`)}
              {@render caseLinkCell(unscored, `${truthColumn}:true,false -has:${name}`)}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
    <p class="muted">With Wilson 95% CIs. A case that should be flagged and got no score counts as a false negative.</p>
  {/if}
  <Notice level="warn">{JUDGE_TEST_CAVEAT}</Notice>
</section>

<style>
  th,
  td {
    white-space: nowrap;
  }
</style>
