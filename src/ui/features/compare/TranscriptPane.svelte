<script lang="ts">
  import type { MeasuredSide } from "../../../analysis/comparison/strata";
  import { buildScoredSql } from "../../../analysis/comparison/protocol";
  import { buildScoreSql } from "../../../query/slice";
  import { toSqlLiteral } from "../../../query/sql";
  import { MISSING_TRANSCRIPT_MESSAGES } from "../../../study/reader";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import BranchedConversation from "../../components/analysis/BranchedConversation.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Select from "../../components/controls/Select.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { listCitedQuotes, createHighlightProvider } from "../trajectory/cited-quotes";
  import { loadTrajectory } from "../trajectory/load-trajectory";
  import { type SelectedSide, getSideLink } from "./sides";

  interface Props {
    side: SelectedSide;
    measuredSide: MeasuredSide;
    scenario: string | null;
    id?: string;
    onselect: (id: string) => void;
  }
  let { side, measuredSide, scenario, id, onselect }: Props = $props();
  const { library } = useServices();
  type RunRow = { id: string; score: number | null; model: string | null; condition: string | null; inSide: boolean };

  const sql = $derived.by(() => {
    const inSideCondition = `coalesce(${buildScoredSql(measuredSide.slice, measuredSide.measure)}, false)`;
    return `SELECT id, ${buildScoreSql(measuredSide.measure.metric)} AS score, model, condition, ${inSideCondition} AS "inSide" FROM trajectories
WHERE (${inSideCondition} AND scenario IS NOT DISTINCT FROM ${toSqlLiteral(scenario)}) OR id = ${toSqlLiteral(id ?? "")}
QUALIFY row_number() OVER (ORDER BY score DESC, id) <= 200 OR id = ${toSqlLiteral(id ?? "")} ORDER BY score DESC, id`;
  });
  const runs = useAsyncResource((signal) => side.session.queryManager.query(sql, signal) as Promise<RunRow[]>);
  const selectedId = $derived(id ?? runs.value?.[0]?.id);
  const trajectory = useAsyncResource(() => (selectedId ? loadTrajectory(side.session, selectedId) : undefined));
  const transcript = $derived(trajectory.value?.transcript);
  const formatRunLabel = ({ score, model, condition, inSide }: RunRow, i: number): string =>
    escapeInvisibleCharacters(
      [`${i + 1}. Score ${score ?? "missing"}`, model, condition, !inSide && "not counted in this side"]
        .filter(Boolean)
        .join(" · "),
    );
</script>

<section class="stack" aria-label="Transcript of side {side.name}" aria-busy={runs.loading || trajectory.loading}>
  {#if runs.error || trajectory.error}
    <ErrorNotice error={runs.error ?? trajectory.error} />
  {:else if runs.value?.length === 0}
    <p class="placeholder">Side {side.name} has no counted run of this scenario.</p>
  {:else if runs.value && selectedId}
    <div class="controls">
      <Select
        label="Run of side {side.name}, highest score first"
        value={selectedId}
        options={runs.value.map((run, i) => [run.id, formatRunLabel(run, i)])}
        onchange={onselect}
      />
      <a class="button" href={getSideLink(library, side, "trajectory", [], selectedId)}>Open</a>
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scroll container must be focusable) -->
    <div class="text stale" tabindex="0">
      {#if transcript}
        {#key transcript}<BranchedConversation
            messages={transcript.messages}
            getHighlights={createHighlightProvider(listCitedQuotes(transcript), [], {})}
          />{/key}
      {:else if trajectory.value?.missingReason}
        <p class="placeholder">No transcript: {MISSING_TRANSCRIPT_MESSAGES[trajectory.value.missingReason]}.</p>
      {/if}
    </div>
  {/if}
</section>

<style>
  section {
    min-width: 0;
  }
  .controls {
    flex-wrap: nowrap;
  }
  .controls :global(.field) {
    flex: 1;
  }
  .controls :global(select) {
    max-width: 100%;
  }
  .text {
    position: relative;
    height: 68vh;
    padding: 8px;
    overflow-y: auto;
    border-radius: var(--radius);
    background: var(--sunken);
  }
</style>
