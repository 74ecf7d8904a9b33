<script lang="ts">
  import type { MappingPreview } from "../../../importers/mapping/preview";
  import { escapeInvisibleCharacters, formatPlural, formatTrajectoryCount } from "../../../util/format";
  import Notice from "../../components/controls/Notice.svelte";
  import Conversation from "../../components/transcript/Conversation.svelte";

  const MAX_COLUMNS = 12;

  let { preview }: { preview: MappingPreview } = $props();
  let selectedIndex = $state(0);
  const { runs, notices, mappedFileCount } = $derived(preview);
  const selectedRun = $derived(runs[selectedIndex] ?? runs[0]);
  const columnNames = $derived([...new Set(runs.flatMap(({ columns }) => Object.keys(columns)))].slice(0, MAX_COLUMNS));
</script>

<p class="muted">
  A sample of {formatTrajectoryCount(runs.length)}, from {formatPlural(mappedFileCount, "mapped file")}.
</p>
{#if notices.length > 0}
  <Notice level="warn">
    {#each notices.slice(0, 5) as text, index (index)}<p>{escapeInvisibleCharacters(text)}</p>{/each}
  </Notice>
{/if}
{#if selectedRun}
  <div class="table">
    <table aria-label="Sample trajectories" class="numeric">
      <thead>
        <tr>
          <th>file</th>
          {#each columnNames as name (name)}<th>{escapeInvisibleCharacters(name)}</th>{/each}
          <th>status</th>
        </tr>
      </thead>
      <tbody>
        {#each runs as run, index (index)}
          <tr aria-current={run === selectedRun || undefined}>
            <td>
              <button class="link" onclick={() => (selectedIndex = index)}>
                {escapeInvisibleCharacters(run.path)}
              </button>
            </td>
            {#each columnNames as name (name)}
              <td class={{ muted: !Object.hasOwn(run.columns, name) }}>
                {Object.hasOwn(run.columns, name) ? escapeInvisibleCharacters(String(run.columns[name])) : "missing"}
              </td>
            {/each}
            <td><span class={["tag", { warn: run.status !== "ok" }]}>{run.status}</span></td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  <section class="stack" aria-label="Sample transcript">
    <h3>Transcript of {escapeInvisibleCharacters(selectedRun.path)}</h3>
    {#if selectedRun.statusReason}
      <Notice level="warn">{escapeInvisibleCharacters(selectedRun.statusReason)}</Notice>
    {/if}
    {#if selectedRun.messages}
      <Conversation messages={selectedRun.messages} />
    {:else}
      <p class="placeholder">No field is used as a message, so the trajectories have only scores.</p>
    {/if}
  </section>
{/if}

<style>
  .table {
    flex: none;
    max-height: 224px;
    overflow: auto;
  }
  thead th {
    position: sticky;
    top: 0;
    background: var(--panel);
  }
  :is(th, td):first-child {
    padding-left: 6px;
  }
  td button {
    text-align: left;
  }
  tr[aria-current] {
    background: var(--accent-wash);
    font-weight: 600;
  }
  h3 {
    overflow-wrap: anywhere;
  }
</style>
