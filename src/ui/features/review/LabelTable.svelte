<script lang="ts">
  import { type HistoryRow, listHistory, toCsvRows } from "../../../analysis/review/history";
  import type { LabelledTrajectory } from "../../../analysis/review/results";
  import type { Person } from "../../../analysis/review/reviewers";
  import type { ReviewSample } from "../../../analysis/review/sample";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import { downloadCsvTable } from "../../components/charts/export/download-figure";

  interface Props {
    people: Person[];
    sample: ReviewSample;
    labelled: LabelledTrajectory[];
    hasJudge: boolean;
  }
  let { people, sample, labelled, hasJudge }: Props = $props();
  const { router } = useServices();
  const { study } = useSession();
  const rows = $derived(listHistory(sample, people, labelled));
  let limit = $state(20);
</script>

{#snippet contribution(id: string, entry: HistoryRow["contributions"][number])}
  {const { person, label, notes, supersededLabels, supersededNotes } = $derived(entry)}
  {const name = $derived(escapeInvisibleCharacters(person.displayName))}
  {#if label}<p><b>{label.answer}</b> <span class="muted">{name}</span></p>{/if}
  {#each notes as { message, text } (message)}
    <p>
      <a href={router.href({ m: String(message) }, "trajectory", id)}>Message {message}</a>, {name}: <VerbatimText
        {text}
      />
    </p>
  {/each}
  {#if supersededLabels.length + supersededNotes.length > 0}
    <details class="muted">
      <summary>Earlier versions by {name}</summary>
      {#if supersededLabels.length > 0}<p>Labels: {supersededLabels.map(({ answer }) => answer).join(", ")}</p>{/if}
      {#each supersededNotes as { message, text }, index (index)}<p>
          Message {message}: <VerbatimText {text} />
        </p>{/each}
    </details>
  {/if}
{/snippet}

{#if rows.length > 0}
  <section class="panel stack" aria-label="Labels and notes">
    <div class="row">
      <h2>Labels and notes, {hasJudge ? "disagreements" : "yes"} first</h2>
      <button onclick={() => downloadCsvTable(study, "labels", toCsvRows(rows, hasJudge))}>Download CSV</button>
    </div>
    <table>
      <thead>
        <tr>
          <th>Trajectory</th>{#if hasJudge}<th>Judge</th>{/if}<th>Labels and notes</th>
        </tr>
      </thead>
      <tbody>
        {#each rows.slice(0, limit) as { id, flagged, truth, contributions } (id)}
          <tr>
            <td><a class="mono" href={router.href({}, "trajectory", id)}>{id}</a></td>
            {#if hasJudge}<td>
                {#if flagged === null}
                  <span class="muted">hidden until labelled</span>
                {:else}
                  {flagged ? "flagged" : "not flagged"}
                  {#if truth === !flagged}<span class="tag warn">
                      {flagged ? "false positive" : "false negative"}
                    </span>{/if}
                {/if}
              </td>{/if}
            <td>
              {#each contributions as entry (entry.person.id)}{@render contribution(id, entry)}{/each}
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
    <ShowMoreButton bind:limit total={rows.length} />
  </section>
{/if}

<style>
  h2 {
    flex: 1;
  }
  td {
    vertical-align: top;
  }
  td:last-child {
    width: 55%;
    overflow-wrap: anywhere;
  }
</style>
