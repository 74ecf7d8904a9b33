<script lang="ts">
  import { getMetricLabel } from "../../../audit/run-study";
  import {
    INTERVAL_NAMES,
    describeIntervals,
    formatInterval,
    formatValue,
    formatPercent,
  } from "../../../query/format-estimates";
  import { selectPrimaryInterval } from "../../../stats/interval";
  import { formatCount, escapeInvisibleCharacters } from "../../../util/format";
  import { type RunSummary, computeRunningRate, groupByArm } from "./running-rates";

  let { runs, plannedCount, isComplete }: { runs: RunSummary[]; plannedCount: number; isComplete: boolean } = $props();
  const metrics = $derived([...runs[0].scores]);
  const arms = $derived(
    groupByArm(runs).map((arm) => ({ ...arm, cells: metrics.map(([metric]) => computeRunningRate(arm.runs, metric)) })),
  );
  const cells = $derived(arms.flatMap((arm) => arm.cells));
  // One kind of interval for the whole table, so that its cells can be compared.
  const intervalKind = $derived(
    cells.every((cell) => cell.n === 0 || selectPrimaryInterval(cell, cell.scenarios) === "like") ? "like" : "these",
  );
</script>

<section class="panel stack">
  <div class="row">
    <h2>{isComplete ? "Rates" : "Rates so far"}</h2>
    {#if !isComplete}<span class="tag warn numeric">
        Incomplete: {formatCount(runs.length)} of {formatCount(Math.max(runs.length, plannedCount))} runs
      </span>{/if}
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="scroll-x" tabindex="0" role="group" aria-label="Rates">
    <table class="numeric">
      <thead>
        <tr>
          <th>Runs</th>
          {#each metrics as [metric, { threshold }] (metric)}<th>{getMetricLabel(metric)} ≥ {threshold}</th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each arms as { key, name, cells } (key)}
          <tr>
            <th scope="row">{escapeInvisibleCharacters(name)}</th>
            {#each cells as cell, i (i)}
              <td title={describeIntervals(cell, formatPercent).join("\n")}>
                <b>{formatValue(cell.estimate, true)}</b>
                {formatCount(cell.k)}/{formatCount(cell.n)}
                {#if cell.n > 0}<div class="muted">{formatInterval(cell[intervalKind], true)}</div>{/if}
                {#if cell.excludedCount > 0}<div class="muted">{formatCount(cell.excludedCount)} excluded</div>{/if}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  <p class="muted">
    Intervals are {INTERVAL_NAMES[intervalKind]}. A run is excluded if it failed, was blocked or has no score.
    {#if !isComplete}Short runs finish first, and stopping when a rate looks right biases it.{/if}
  </p>
</section>

<style>
  th,
  td {
    vertical-align: top;
    white-space: nowrap;
  }
  tbody th {
    font-weight: 500;
  }
</style>
