<script lang="ts">
  import { sort } from "d3-array";
  import { hasContent, toAnnotationCsvRows } from "../../../analysis/annotations/annotations";
  import { buildRowListQuery } from "../../../query/row-list";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import { downloadCsvTable } from "../../components/charts/export/download-figure";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import type { AnnotationStore } from "../../services/annotations/annotation-store.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import AnnotationText from "./AnnotationText.svelte";

  let { view, store }: { view: ViewState; store: AnnotationStore } = $props();
  const { router } = useServices();
  const { study, readIds } = useSession();
  const isFiltered = $derived(view.slice.where !== "true");
  const ids = useAsyncResource(() => (isFiltered ? readIds() : undefined));
  const filteredRows = useQuery(() => (isFiltered ? buildRowListQuery(view.slice, undefined) : undefined));
  const filteredIds = $derived(new Set(filteredRows.value?.map((row) => ids.value?.[row])));
  const annotations = $derived(
    [...store.annotationsById]
      .filter(([id]) => !isFiltered || filteredIds.has(id))
      .flatMap(([, items]) => sort(items, ({ message }) => message))
      .filter((annotation) => hasContent(annotation) || annotation.supersededNotes.length > 0),
  );
  let limit = $state(20);
</script>

{#if annotations.length > 0}
  <section class="panel stack" aria-label="Tags and notes in this set">
    <div class="row">
      <h2>Tags and notes in this set, newest first</h2>
      <button onclick={() => downloadCsvTable(study, "tags and notes", toAnnotationCsvRows(annotations))}>
        Download CSV
      </button>
    </div>
    <ul>
      {#each annotations.slice(0, limit) as annotation, index (index)}
        {const { trajectoryId, message } = $derived(annotation)}
        <li>
          <AnnotationText {annotation}>
            <a
              class="mono"
              href={router.href({ m: message ? String(message) : undefined }, "trajectory", trajectoryId)}
            >
              {trajectoryId}{message ? ` #${message}` : ""}
            </a>
          </AnnotationText>
        </li>
      {/each}
    </ul>
    <ShowMoreButton bind:limit total={annotations.length} />
  </section>
{/if}

<style>
  h2 {
    flex: 1 1 200px;
  }
  ul {
    padding: 0;
    list-style: none;
  }
  li {
    padding: 7px 0;
    border-top: 1px solid var(--line);
  }
</style>
