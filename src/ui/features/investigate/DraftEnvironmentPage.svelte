<script lang="ts">
  import { untrack } from "svelte";
  import { draftFromTrajectory } from "../../../investigate/draft";
  import { parseEnvironment, replaceVariantsInYaml } from "../../../investigate/environment-file";
  import { createEditVariant, addVariants } from "../../../investigate/variants";
  import { computeShortId } from "../../../util/hash";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { hasSession, useSession } from "../../services/session/session";
  import { getInvestigateRoute } from "./routes";
  import { EnvironmentStore } from "./environment-store.svelte";

  let { trajectoryId, textToRemove }: { trajectoryId: string; textToRemove?: string } = $props();
  const { router, getStore } = useServices();
  const environmentStore = getStore(EnvironmentStore);
  const session = hasSession() ? useSession() : undefined;
  const sourceRoute = $derived(router.href({}, "trajectory", trajectoryId));

  async function draftEnvironment(signal: AbortSignal): Promise<void> {
    if (!session) throw new Error(`cannot reproduce trajectory "${trajectoryId}": no study is open`);
    const { yaml, environment, notes } = await draftFromTrajectory(session.study, trajectoryId, {
      containingText: textToRemove,
    });
    if (signal.aborted) return;
    // The id is a content hash, so drafting the same transcript again reuses its environment and earlier edits.
    const id = computeShortId(yaml);
    const stored = {
      ...(environmentStore.findStored(id) ?? { id, name: environment.name, yaml, notes }),
      sourceRoute,
    };
    if (textToRemove?.trim()) {
      const currentEnvironment = parseEnvironment(stored.yaml, "your edit of this environment");
      const hasVariant = currentEnvironment.variants.some(
        ({ edits }) => edits?.length === 1 && edits[0].remove === textToRemove,
      );
      if (!hasVariant)
        stored.yaml = replaceVariantsInYaml(
          stored.yaml,
          addVariants(currentEnvironment, [createEditVariant(currentEnvironment, { remove: textToRemove })]).variants,
        );
    }
    environmentStore.save(stored);
    router.navigate(getInvestigateRoute(router, { env: id }), true);
  }
  const draftTask = useAsyncResource((signal) => untrack(() => draftEnvironment(signal)));
</script>

<h1>Reproduce</h1>
{#if draftTask.error}
  <ErrorNotice error={draftTask.error} />
  {#if textToRemove}<p class="prose">
      Only text that the target was sent can be removed. Its own words, and the judge's, are not part of the
      environment.
    </p>{/if}
  <p class="row">
    {#if session}<a class="button" href={sourceRoute}>Back to the transcript</a>{/if}
    {#if textToRemove}<a class="button" href={router.href({ remove: undefined })}>Reproduce with no edit</a>{/if}
  </p>
{:else}
  <p class="placeholder" role="status">Drafting the environment…</p>
{/if}
