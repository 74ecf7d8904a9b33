<script lang="ts">
  import { formatRoute } from "../../../view-state/route";
  import { getErrorMessage } from "../../../util/errors";
  import Notice from "../../components/controls/Notice.svelte";
  import { BatchRegistry } from "../batch/batch-registry.svelte";
  import { useServices } from "../../app/service-context";
  import ConflictNotice from "./ConflictNotice.svelte";
  import DraftEnvironmentPage from "./DraftEnvironmentPage.svelte";
  import ExperimentReport from "./ExperimentReport.svelte";
  import EnvironmentList from "./EnvironmentList.svelte";
  import EnvironmentEditor from "./EnvironmentEditor.svelte";
  import { EXPERIMENT_KINDS, getInvestigateRoute } from "./routes";
  import { EnvironmentStore } from "./environment-store.svelte";

  const { router, getStore } = useServices();
  const batchRegistry = getStore(BatchRegistry);
  const environmentStore = getStore(EnvironmentStore);
  const { from, remove, env, batch: batchId } = $derived(router.params);
  const batch = $derived(batchRegistry.find(batchId));
  const storedEnvironment = $derived(environmentStore.find(env));
  const screenKey = $derived([from, env, batchId].join());
</script>

<!-- Resets the scroll position when `screenKey` changes. -->
<div class="page" {@attach (page) => void (screenKey && page.closest("main")!.scrollTo(0, 0))}>
  {#if from || env || batchId}<p><a href={formatRoute(getInvestigateRoute(router))}>← All environments</a></p>{/if}
  {#if environmentStore.storageError}
    <Notice level="danger">
      Environments cannot be stored in this browser, so download any that you want to keep. {getErrorMessage(
        environmentStore.storageError,
      )}
    </Notice>
  {/if}
  {#if env && !batchId}<ConflictNotice id={env} />{/if}
  {#if !environmentStore.all || !batchRegistry.list}
    <p class="placeholder" role="status">Loading…</p>
  {:else if from}
    {#key from + remove}<DraftEnvironmentPage trajectoryId={from} textToRemove={remove} />{/key}
  {:else if batch && EXPERIMENT_KINDS.includes(batch.stored.kind)}
    {#key batch}<ExperimentReport {batch} />{/key}
  {:else if storedEnvironment && !batchId}
    {#key env}<EnvironmentEditor stored={storedEnvironment} />{/key}
  {:else if env || batchId}
    <h1>Not in this browser</h1>
    <p class="prose">
      This {batchId ? "experiment" : "environment"} was removed, or was made in another browser. Ask whoever made it to download
      it and send you the file.
    </p>
  {:else}
    <EnvironmentList />
  {/if}
</div>
