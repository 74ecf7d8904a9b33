<script lang="ts">
  import workerUrl from "../../../../workers/effects?worker&url";
  import { estimateEffects } from "../../../analysis/effects/effects";
  import type { fitEffects } from "../../../analysis/effects/fit-effects";
  import { listEffectNotes, listEffectWarnings, summarizeEffects } from "../../../analysis/effects/format-effects";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import MethodDetails from "../../components/analysis/MethodDetails.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { type WorkerHandle, withWorker } from "../../services/workers/spawn-worker";
  import { readEffectsRequest } from "./effects-params";
  import EffectsControls from "./EffectsControls.svelte";
  import EffectsFigure from "./EffectsFigure.svelte";

  const MODEL_PARAMS = ["outcome", "factors", "reference", "interaction", "by", "a", "b"];

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { params } = $derived(router.route);
  // The inputs are returned with the result, so that a stale result is never rendered with new labels.
  const task = useDatabaseTask(
    () => params,
    async (database, signal) => {
      if (view.measures.length === 0) return undefined;
      const inputs = { view, request: readEffectsRequest(view, params) };
      const result = await estimateEffects(database, inputs.request, (runs, plan) =>
        withWorker(workerUrl, signal, (worker: WorkerHandle<typeof fitEffects>) =>
          worker.call((fit) => fit(runs, plan)),
        ),
      );
      return { ...inputs, result };
    },
  );
</script>

<div class="page">
  <header class="stack">
    <h1>Effects</h1>
    <p class="muted prose">What each factor changes, with the other factors and the scenario held fixed.</p>
  </header>
  {#if view.measures.length === 0}
    <p class="panel placeholder">
      This study has no numeric scores to explain. Enter a filter and save it as a metric.
    </p>
  {:else}
    <EffectsControls {view} result={task.value?.result} />
    {#if params.a && params.b}
      <Notice>
        Side A is <code>{escapeInvisibleCharacters(params.a)}</code> and side B is
        <code>{escapeInvisibleCharacters(params.b)}</code>. Only their runs count.
        <a href={router.href({ a: undefined, b: undefined })}>Remove the sides</a>
      </Notice>
    {/if}
    {#if task.error}
      <ErrorNotice error={task.error} retry={task.retry} />
      <p>
        <a href={router.href(Object.fromEntries(MODEL_PARAMS.map((name) => [name, undefined])))}>
          Use the default factors
        </a>
      </p>
    {:else if !task.value}
      <div class="panel" aria-busy="true"><QueryLoadingIndicator /></div>
    {:else}
      {const { result } = $derived(task.value)}
      {const warnings = $derived(listEffectWarnings(result))}
      <section class="panel stack" aria-label="Result" aria-busy={task.loading}>
        <p class="verdict stale" role="status">{escapeInvisibleCharacters(summarizeEffects(result))}</p>
        {#if warnings.length > 0}<Notice level="warn">{escapeInvisibleCharacters(warnings.join(" "))}</Notice>{/if}
        <p class="muted">{escapeInvisibleCharacters(listEffectNotes(result).join(" "))}</p>
        <MethodDetails>
          <p>
            An effect is the least-squares difference between a level and its reference, with an indicator for every
            level and scenario. It is an average over the other factors' levels, unless you add an interaction, which is
            a difference of differences.
          </p>
          <p>
            The fixed-scenarios CI uses the HC2 variance. The clustered CI refits without each scenario in turn. For
            rates, both allow for one more event on each side, so that no events never means no uncertainty.
          </p>
        </MethodDetails>
      </section>
      {#if result.groups.some(({ effects }) => effects.length > 0)}<EffectsFigure {...task.value} {task} />{/if}
    {/if}
  {/if}
</div>

<style>
  header {
    gap: 4px;
  }
  .verdict {
    font-size: 15px;
    overflow-wrap: anywhere;
  }
</style>
