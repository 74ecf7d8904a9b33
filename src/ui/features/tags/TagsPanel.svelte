<script lang="ts">
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import AnnotationList from "./AnnotationList.svelte";
  import AnnotationExchange from "./AnnotationExchange.svelte";
  import StorageErrors from "./StorageErrors.svelte";
  import { useTagIndex } from "./tag-index.svelte";
  import TagRateChart from "./TagRateChart.svelte";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { annotations } = useSession();
  const storeResource = useAsyncResource(async () => {
    const store = await annotations.loadStore();
    await store.reloadReviewer();
    return store;
  });
  const tagIndex = useTagIndex();
  const failedResource = $derived([tagIndex, storeResource].find(({ error }) => error));
</script>

{#if failedResource}<ErrorNotice error={failedResource.error} retry={failedResource.retry} />{/if}
{#if storeResource.value}<StorageErrors store={storeResource.value} />{/if}
{#if tagIndex.value?.size}
  <TagRateChart {view} names={[...tagIndex.value.keys()]} />
{:else if tagIndex.value}
  <div class="panel placeholder">
    <p>No trajectory has a tag yet. Open one and press <b>t</b> to tag it, or <b>n</b> to write a note.</p>
    <p><a href={router.href({}, "trajectories")}>Read the trajectories</a></p>
  </div>
{/if}
{#if storeResource.value}
  <AnnotationList {view} store={storeResource.value} />
  <AnnotationExchange store={storeResource.value} />
{/if}
