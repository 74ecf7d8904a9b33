<script lang="ts">
  import { readRerunConfig } from "../../../audit/rerun";
  import { listPlannedLevels } from "../../../audit/scenario-versions";
  import type { ModelConfig } from "../../../models/model-config";
  import type { RouteParams } from "../../../view-state/route";
  import type { ViewState } from "../../../view-state/view-state";
  import type { Table } from "../../../study/columns";
  import { formatPlural, truncateText, formatTrajectoryCount, escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import { useFilteredRows } from "../../services/session/filtered-rows.svelte";
  import { type AuditFormValues, countPlannedRuns, listSelectedScenarios } from "./audit-form-values";
  import AuditForm from "./AuditForm.svelte";
  import { buildBaselineFilter, listDesignFactors } from "./baseline-filter";
  import RerunDetectionProbability from "./RerunDetectionProbability.svelte";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { reader, manifest, studySummary, readIds } = useSession();
  const sourceTrajectoryId = $derived(router.params.from);
  const filteredSet = useFilteredRows(() => view);
  const setRows = $derived(!sourceTrajectoryId && filteredSet.isComplete ? filteredSet.rows : undefined);

  const source = useAsyncResource(async () => {
    const [id, filteredRows] = [sourceTrajectoryId, setRows];
    const rows = id ? [(await readIds()).indexOf(id)] : filteredRows;
    if (!rows) return undefined;
    if (rows[0] < 0) throw new Error(`this study has no trajectory "${id}"`);
    const [rerun, factorTable] = await Promise.all([
      readRerunConfig(reader, manifest, rows),
      reader.readTable(listDesignFactors(manifest)),
    ]);
    const designTable: Table = new Map(
      [...factorTable].map(([name, values]) => [name, rows.map((row) => values[row])]),
    );
    return { rerun, designTable, trajectoryCount: rows.length };
  });

  const getBaselineFilter = (formValues: AuditFormValues, target: ModelConfig): string => {
    const { rerun, designTable } = source.value!;
    const scenarios = listSelectedScenarios(formValues, rerun.scenarios);
    const plannedLevels = listPlannedLevels(scenarios, formValues.variedFactors, rerun.fixedLevels);
    return buildBaselineFilter(manifest, designTable, formValues, target.name, plannedLevels);
  };
  function getRouteParams(formValues: AuditFormValues, target: ModelConfig): RouteParams {
    const b = getBaselineFilter(formValues, target);
    return { with: studySummary.id, ...(b && { b }), ...(sourceTrajectoryId && { tb: sourceTrajectoryId }) };
  }
</script>

{#if source.error || (!sourceTrajectoryId && filteredSet.error)}
  <ErrorNotice error={source.error ?? filteredSet.error} />
{:else if !source.value}
  <div class="panel"><QueryLoadingIndicator /></div>
{:else}
  {const { rerun, trajectoryCount } = $derived(source.value)}
  {#if rerun.scenarios.length === 0}
    <div class="panel placeholder">
      {#if trajectoryCount === 0}
        No trajectories match the filter.
      {:else}
        <p>
          The study holds no auditor's scenario for {trajectoryCount === 1 ? "this trajectory" : "these trajectories"},
          so there is nothing to stage again.
        </p>
        {#if sourceTrajectoryId}<p>
            A transcript can still be <a href={router.href({ from: sourceTrajectoryId }, "investigate")}>
              replayed as a static environment
            </a>.
          </p>{/if}
      {/if}
    </div>
  {:else}
    <Notice>
      From {#if sourceTrajectoryId}<a href={router.href({}, "trajectory", sourceTrajectoryId)}>
          one trajectory
        </a>{:else}<a href={router.href({}, "trajectories")}>
          {formatTrajectoryCount(trajectoryCount)}
        </a>{/if}. The auditor improvises, so no run will repeat a transcript.
      {#if rerun.settings.turns === undefined}The study was made with other prompts than Gramscope's, so its rates may
        differ for that reason alone.{/if}
      {#if rerun.missingScenarioIds.length > 0}
        It has no text for {formatPlural(rerun.missingScenarioIds.length, "scenario")}, excluded here: {escapeInvisibleCharacters(
          truncateText(rerun.missingScenarioIds.join(", "), 200),
        )}.
      {/if}
    </Notice>
    <AuditForm {rerun} {getRouteParams} description="A rerun of scenarios from “{manifest.title}”.">
      {#snippet detectionProbability(formValues, target)}
        <RerunDetectionProbability
          {view}
          runCount={countPlannedRuns(formValues, rerun.scenarios)}
          q={getBaselineFilter(formValues, target)}
        />
      {/snippet}
    </AuditForm>
  {/if}
{/if}
