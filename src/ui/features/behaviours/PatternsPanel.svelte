<script lang="ts">
  import { proxy } from "comlink";
  import { searchPatterns } from "../../../analysis/patterns/patterns";
  import type { PatternScan } from "../../../analysis/patterns/find-patterns";
  import type { PatternRun } from "../../../analysis/patterns/runs";
  import { formatFlagTerm } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import FilterField from "../../components/analysis/FilterField.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { runInSearchWorker } from "../../services/search/search-worker";
  import { useSession } from "../../services/session/session";
  import { createFileSourceProxy, toTransferredStudy } from "../../services/workers/send-study";
  import PatternTable from "./PatternTable.svelte";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { study, manifest } = useSession();
  const { a = "", b = "" } = $derived(router.params);
  const measure = $derived([view.focus, ...view.measures].find((each) => each && each.threshold !== null));
  const hasSides = $derived(Boolean(a || b || measure));
  let progress = $state(0);

  async function scanInWorker(runs: PatternRun[], signal: AbortSignal): Promise<PatternScan> {
    const transferredStudy = await toTransferredStudy(study);
    const onProgress = proxy((fraction: number) => void (progress = fraction));
    return runInSearchWorker(signal, (api) =>
      api.runPatternScan(transferredStudy, createFileSourceProxy(study.source), runs, onProgress),
    );
  }

  const task = useDatabaseTask(
    () => [view.slice.where, view.slice.allStatuses, view.slice.stratifyBy, a, b, measure],
    (database, signal) => {
      progress = 0;
      if (!hasSides) return undefined;
      return searchPatterns(database, { slice: view.slice, measure, a, b }, (runs) => scanInWorker(runs, signal));
    },
  );
  const getPlaceholder = (isFlagged: boolean): string =>
    a || b || !measure ? "All the others" : formatFlagTerm(measure, isFlagged);
</script>

<div class="panel controls">
  <FilterField
    label="Side A"
    {manifest}
    value={a}
    placeholder={getPlaceholder(true)}
    onchange={(a) => router.set({ a })}
  />
  <FilterField
    label="Side B"
    {manifest}
    value={b}
    placeholder={getPlaceholder(false)}
    onchange={(b) => router.set({ b })}
  />
</div>
{#if !hasSides}
  <p class="panel placeholder">No score flags any run here. Enter a filter for side A, such as a model or a tag.</p>
{:else if task.error}
  <ErrorNotice error={task.error} retry={task.retry} />
{:else if task.loading || !task.value}
  <p class="panel placeholder" role="status">
    Reading the transcripts… <progress value={progress} aria-label="Progress"></progress>
  </p>
{:else}
  <PatternTable result={task.value} />
{/if}
