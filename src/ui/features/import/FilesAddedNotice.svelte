<script lang="ts">
  import { onDestroy } from "svelte";
  import { formatPlural, formatTrajectoryCount, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Notice from "../../components/controls/Notice.svelte";
  import { isStoredStudy } from "../../services/storage/study-record";
  import { LastAddition } from "./file-addition.svelte";
  import { useSession } from "../../services/session/session";

  const MAX_NOTICES = 5;

  const { foregroundJob, getStore } = useServices();
  const { studySummary, manifest } = useSession();
  const lastAddition = getStore(LastAddition);
  const isAdditionToOpenStudy = (): boolean =>
    isStoredStudy(studySummary) && lastAddition.current?.result.storageId === studySummary.storageId;
  const addition = $derived(isAdditionToOpenStudy() ? lastAddition.current : undefined);

  onDestroy(() => isAdditionToOpenStudy() && lastAddition.dismiss());
</script>

{#if addition}
  {const baseManifest = $derived(addition.baseManifest)}
  {const newMetrics = $derived(
    manifest.metrics.filter(({ name }) => !baseManifest.metrics.some((existing) => existing.name === name)),
  )}
  {const newNotices = $derived(
    manifest.provenance.notices.filter(
      ({ file, text }) =>
        !baseManifest.provenance.notices.some((existing) => existing.file === file && existing.text === text),
    ),
  )}
  <div>
    <Notice>
      <b>
        Added {formatTrajectoryCount(manifest.trajectories - baseManifest.trajectories)}{newMetrics.length > 0
          ? ` and ${formatPlural(newMetrics.length, "metric")}`
          : ""}.
      </b>
      {#if addition.replaced}
        <button
          class="link"
          onclick={() => foregroundJob.run("Undoing the addition", () => lastAddition.undo(addition))}
        >
          Undo
        </button>
      {/if}
      <button class="link" onclick={() => lastAddition.dismiss()}>Dismiss</button>
      {#each newNotices.slice(0, MAX_NOTICES) as { file, text }, index (index)}
        <p>{escapeInvisibleCharacters([file, text].filter(Boolean).join(": "))}</p>
      {/each}
      {#if newNotices.length > MAX_NOTICES}<p>
          Set-up lists {formatPlural(newNotices.length - MAX_NOTICES, "more notice")}.
        </p>{/if}
    </Notice>
  </div>
{/if}

<style>
  button {
    margin-left: 6px;
  }
  div {
    margin: 12px 20px 0;
  }
</style>
