<script lang="ts">
  import { getErrorMessage } from "../../../util/errors";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import type { AnnotationStore } from "../../services/annotations/annotation-store.svelte";

  let { store }: { store: AnnotationStore } = $props();
</script>

{#if store.writeError}
  <ErrorNotice
    error="Your latest tags or notes are not stored: {getErrorMessage(store.writeError)}. An export includes them"
    retry={() => store.retryWrites()}
  />
{/if}
{#if store.readErrors.length > 0}<ErrorNotice error={store.readErrors[0]} />{/if}
