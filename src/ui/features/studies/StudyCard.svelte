<script lang="ts">
  import { formatRoute } from "../../../view-state/route";
  import type { StudySummary } from "../../../study/catalogue";
  import { formatStudySize } from "../../../study/counted-events";
  import { formatCount, formatPlural, truncateText, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Dialog from "../../components/controls/Dialog.svelte";
  import { deleteUnusedDownloads } from "../../services/storage/download-cache";
  import { getSourcePointer } from "../../services/site/source-settings";
  import { isStoredStudy } from "../../services/storage/study-record";
  import { downloadStudyZip } from "../import/study-actions";
  import SourceNotice from "../source/SourceNotice.svelte";

  let { studySummary, removable = false }: { studySummary: StudySummary; removable?: boolean } = $props();
  const services = useServices();
  const { library, foregroundJob } = services;
  const title = $derived(escapeInvisibleCharacters(studySummary.title));
  const source = $derived(getSourcePointer({ studySummary }));
  const inputs = $derived(source ? undefined : studySummary.inputs);
  // The Swedish locale prints local time in the order of ISO 8601.
  const details = $derived(
    [
      inputs &&
        `From ${escapeInvisibleCharacters(truncateText(inputs.firstPath, 120))}${inputs.count > 1 ? ` and ${formatPlural(inputs.count - 1, "more file")}` : ""}`,
      studySummary.created && `Run ${escapeInvisibleCharacters(studySummary.created.slice(0, 10))}`,
      isStoredStudy(studySummary) &&
        `Stored ${new Date(studySummary.storedAt).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" })}`,
      isStoredStudy(studySummary) &&
        studySummary.sourceUrl &&
        `Offline copy of ${escapeInvisibleCharacters(studySummary.sourceUrl)}`,
    ].filter(Boolean),
  );
  let isConfirmingRemoval = $state(false);

  function removeStudy(): void {
    isConfirmingRemoval = false;
    void foregroundJob.run("Removing the study", async () => {
      const sourceUrl = source?.url;
      await library.remove(studySummary);
      if (sourceUrl) await deleteUnusedDownloads(sourceUrl);
    });
  }
</script>

<article class="panel stack">
  <h3><a href={formatRoute({ view: "overview", params: library.getRouteParams(studySummary) })}>{title}</a></h3>
  <p class="muted">{escapeInvisibleCharacters(truncateText(studySummary.description, 320))}</p>
  {#if details.length > 0}<small class="muted">{details.join(" · ")}</small>{/if}
  {#if source}<small class="muted"><SourceNotice pointer={source} /></small>{/if}
  <div class="row">
    <span class="tag">
      {studySummary.trajectories > 0 ? formatStudySize(studySummary) : "reported figures"}
    </span>
    {#if studySummary.simulated}<span class="tag warn">simulated</span>{/if}
    {#if studySummary.subsetOf}<span class="tag warn">subset of {formatCount(studySummary.subsetOf)}</span>{/if}
    {#if studySummary.incomplete}
      <span class="tag warn">
        incomplete: {formatCount(studySummary.incomplete.done)} of {formatCount(studySummary.incomplete.total)}
      </span>
    {/if}
    <button class="quiet first-action" onclick={() => downloadStudyZip(services, studySummary)}>Save as zip</button>
    {#if removable}<button class="quiet" onclick={() => (isConfirmingRemoval = true)}>Remove</button>{/if}
  </div>
</article>
{#if isConfirmingRemoval}
  <Dialog title="Remove “{title}”?" onclose={() => (isConfirmingRemoval = false)}>
    <p>
      This deletes the copy in this browser, with its set-up. Your labels and claims stay, and files on your disk are
      not touched.
    </p>
    <div class="row">
      <button onclick={() => (isConfirmingRemoval = false)}>Keep it</button>
      <button class="primary" onclick={removeStudy}>Remove</button>
    </div>
  </Dialog>
{/if}

<style>
  article {
    overflow-wrap: anywhere;
  }
  h3 {
    font-size: 16px;
  }
  h3 a {
    text-decoration: none;
  }
  h3 a:hover {
    text-decoration: underline;
  }
  article > p {
    flex: 1;
  }
  .first-action {
    margin-left: auto;
  }
</style>
