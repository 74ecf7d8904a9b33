<script lang="ts">
  import { buildRowListQuery } from "../../query/row-list";
  import { encodeIdPrefixSet } from "../../query/id-prefix-set";
  import type { ViewState } from "../../view-state/view-state";
  import { describeQualification } from "../../study/qualification-text";
  import { getStudyQualifications } from "../../study/qualifications";
  import { formatCount, formatPlural, escapeInvisibleCharacters } from "../../util/format";
  import ErrorNotice from "../components/controls/ErrorNotice.svelte";
  import Notice from "../components/controls/Notice.svelte";
  import StudyOriginNotice from "../features/offline/StudyOriginNotice.svelte";
  import { useQuery } from "../services/database/query-resource.svelte";
  import { useSession } from "../services/session/session";
  import { useLinkedRows } from "../services/session/filtered-rows.svelte";
  import { useServices } from "./service-context";

  let { view, viewName }: { view?: ViewState; viewName: string } = $props();
  const { router } = useServices();
  const session = useSession();
  const { queryManager, study } = session;
  // The header has a tag for simulated data, and the overview lists the others among its notices.
  const qualifications = $derived(
    viewName === "overview" ? [] : getStudyQualifications(study.manifest).filter(({ kind }) => kind !== "simulated"),
  );
  const { excerpt } = study.manifest.provenance;
  const hasHashMismatch = $derived(router.params.h !== undefined && !study.hash.startsWith(router.params.h));

  const linkedRows = useLinkedRows();
  const currentRowsQuery = useQuery(() => view?.members && buildRowListQuery(view.slice, view.order));
  const difference = $derived.by(() => {
    if (!linkedRows.value || linkedRows.loading || currentRowsQuery.loading) return undefined;
    const { rows, missingCount } = linkedRows.value;
    const [linkedRowSet, currentRowSet] = [new Set(rows), new Set(currentRowsQuery.value ?? rows)];
    const removedCount = rows.filter((row) => !currentRowSet.has(row)).length;
    const addedCount = currentRowSet.size - (rows.length - removedCount);
    const parts = [
      missingCount > 0 &&
        `${formatCount(missingCount)} of the sender's trajectories ${missingCount === 1 ? "is" : "are"} not in this study`,
      removedCount > 0 && `the filter no longer selects ${formatCount(removedCount)} of the sender's`,
      addedCount > 0 && `the filter now also selects ${formatCount(addedCount)} that the sender did not see`,
    ].filter(Boolean);
    return { text: parts.join("; "), canPick: removedCount + addedCount > 0 && linkedRowSet.size > 0 };
  });

  async function showLinkedRows(): Promise<void> {
    router.set({ pick: encodeIdPrefixSet(linkedRows.value!.rows, await session.readIds()), q: undefined });
  }
</script>

<StudyOriginNotice showsSource={["overview", "claims", "setup"].includes(viewName)} />
{#if excerpt && !["overview", "report"].includes(viewName)}
  <div>
    <Notice>
      This file has every score, but only the {formatPlural(excerpt.transcripts, "transcript")} that its
      <a href={router.href({}, "report")}>report</a> cites. Searches and checks of transcripts cover only those.
    </Notice>
  </div>
{/if}
{#if qualifications.length > 0 || hasHashMismatch || difference?.text || queryManager.precomputedMismatchCount > 0 || queryManager.error}
  <div class="stack">
    {#if qualifications.length > 0}
      <section aria-label="Qualifications">
        <Notice level="warn">
          {#each qualifications as qualification, i (i)}<p>
              {escapeInvisibleCharacters(describeQualification(qualification))}
            </p>{/each}
        </Notice>
      </section>
    {/if}
    {#if hasHashMismatch || difference?.text}
      <Notice level="warn">
        {#if hasHashMismatch}<b>This is not the version of the study that the link was made from,</b> so numbers may differ
          from the sender's.{/if}
        {#if difference?.text}
          <b>The set differs:</b>
          {difference.text}.
          {#if difference.canPick}<button class="link" onclick={showLinkedRows}>Show the sender's set</button>{/if}
        {:else if difference}
          The set has the same members.
        {/if}
      </Notice>
    {/if}
    {#if queryManager.precomputedMismatchCount > 0}
      <Notice level="danger">
        <b>
          {formatPlural(queryManager.precomputedMismatchCount, "saved result")} that came with this study did not match its
          data.
        </b>
        The page now shows numbers counted from the data. Disregard any that you noted before this message.
      </Notice>
    {/if}
    {#if queryManager.error}<ErrorNotice error={queryManager.error} retry={session.startEngine} />{/if}
  </div>
{/if}

<style>
  div {
    flex: none;
    padding: 12px 20px 0;
    overflow-wrap: anywhere;
  }
</style>
