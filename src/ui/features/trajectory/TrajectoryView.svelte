<script lang="ts">
  import type { ViewState } from "../../../view-state/view-state";
  import { MISSING_TRANSCRIPT_MESSAGES } from "../../../study/reader";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useFileResource } from "../../services/session/file-resource.svelte";
  import { useSession } from "../../services/session/session";
  import FactorsAndScores from "./FactorsAndScores.svelte";
  import { loadTrajectory } from "./load-trajectory";
  import TranscriptViewer from "./TranscriptViewer.svelte";
  import TrajectoryNavigation from "./TrajectoryNavigation.svelte";
  import AnnotationPanel from "../tags/AnnotationPanel.svelte";
  import Notice from "../../components/controls/Notice.svelte";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const session = useSession();
  const id = $derived(router.route.id ?? "");

  const trajectory = useFileResource(() => loadTrajectory(session, id));
  $effect(() => void (trajectory.value && (session.lastOpenedRow = trajectory.value.row)));
</script>

<h1 class="visually-hidden">Transcript</h1>
<TrajectoryNavigation {view} row={trajectory.value?.row} hasTranscript={trajectory.value?.transcript !== undefined} />
{#if trajectory.error}
  <div class="page"><ErrorNotice error={trajectory.error} retry={trajectory.retry} /></div>
{:else if !trajectory.value}
  <p class="placeholder" role="status">Opening the transcript…</p>
{:else}
  {const { id: trajectoryId, row, transcript, missingReason } = $derived(trajectory.value)}
  {#key trajectory.value}
    {#if transcript}
      <TranscriptViewer {view} {row} {trajectoryId} {transcript} isStale={trajectory.loading} />
    {:else}
      <div class="page">
        <Notice>No transcript: {MISSING_TRANSCRIPT_MESSAGES[missingReason!]}.</Notice>
        <div class="panel stack"><FactorsAndScores {view} {row} /><AnnotationPanel {trajectoryId} /></div>
      </div>
    {/if}
  {/key}
{/if}
