<script lang="ts">
  import { formatCount, escapeInvisibleCharacters } from "../../../util/format";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import { useSession } from "../../services/session/session";

  const LEVEL_LABELS = { damaged: "damaged", skipped: "not imported", note: "note" };

  const { manifest, study } = useSession();
  const { logs, notices } = manifest.provenance;
  let [logLimit, noticeLimit] = $state([20, 50]);
</script>

<section class="panel stack">
  <h2>Where the data came from</h2>
  <p class="muted">The study's hash is <code>{study.hash}</code></p>
  {#each notices.slice(0, noticeLimit) as { level, file, text }, i (i)}
    <p>
      <span class={["tag", { warn: level !== "note" }]}>{LEVEL_LABELS[level]}</span>
      {escapeInvisibleCharacters([file, text].filter(Boolean).join(": "))}
    </p>
  {/each}
  <ShowMoreButton bind:limit={noticeLimit} total={notices.length} itemLabel="notices" />
  {#if logs.length > 0}
    <table>
      <thead><tr><th>File</th><th>Format</th><th>Made</th><th>Trajectories</th></tr></thead>
      <tbody>
        {#each logs.slice(0, logLimit) as { path, format, created, trajectories }, i (i)}
          <tr class="numeric">
            <td>{escapeInvisibleCharacters(path)}</td><td>{escapeInvisibleCharacters(format)}</td><td>
              {escapeInvisibleCharacters(created?.slice(0, 10) ?? "")}
            </td><td>
              {formatCount(trajectories)}
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
    <ShowMoreButton bind:limit={logLimit} total={logs.length} itemLabel="files" />
  {/if}
</section>

<style>
  p,
  td:first-child {
    overflow-wrap: anywhere;
  }
</style>
