<!-- The storage status of an idle batch's study. -->
<script lang="ts">
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Notice from "../../components/controls/Notice.svelte";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import { findBatchStudy } from "./batch-study";
  import type { BatchController } from "./batch-controller.svelte";

  let { batch }: { batch: BatchController } = $props();
  const { library } = useServices();
  const isLibraryLoaded = $derived(library.storedStudies !== undefined && !library.storageError);
  const isRemoved = $derived(
    isLibraryLoaded && batch.stored.studyId !== undefined && !findBatchStudy(library, batch.stored),
  );
</script>

{#if batch.studyConflict}
  <Notice level="warn">
    This batch's earlier study is unchanged, because {escapeInvisibleCharacters(batch.studyConflict)}. The current
    results are in a separate study.
  </Notice>
{/if}
{#if isRemoved}
  <Notice>Its study was removed from this browser. The batch still holds the runs, and can write it again.</Notice>
{:else if batch.isFinished && !IS_PERSISTENT}
  <Notice>The study will be gone when this tab closes. Download it to keep a copy.</Notice>
{:else if batch.isFinished && batch.study}
  <Notice>The study is stored in this browser only. Download it to keep a copy.</Notice>
{/if}
