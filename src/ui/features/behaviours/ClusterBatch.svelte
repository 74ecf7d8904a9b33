<!-- The progress of a proposal or an assignment. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { describeProposalFailure, readProposal } from "../../../audit/clusters/propose";
  import { formatRoute } from "../../../view-state/route";
  import { escapeInvisibleCharacters, formatTrajectoryCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import type { BatchController } from "../batch/batch-controller.svelte";
  import BatchPanel from "../batch/BatchPanel.svelte";
  import { useClusterDraft } from "./cluster-draft";

  let { batch, onproposal }: { batch: BatchController; onproposal: () => void } = $props();
  const { library } = useServices();
  const draft = useClusterDraft();
  const isProposalFinished = $derived(batch.stored.kind === "cluster-proposal" && batch.isFinished && batch.isIdle);
  const proposalResource = useAsyncResource(() => (isProposalFinished ? readProposal(batch.journal) : undefined));
  const proposal = $derived(proposalResource.value);

  function applyProposal(): void {
    const { categories, describedCount } = proposal!;
    const origin = `Proposed by ${batch.stored.models[0].name} from a sample of ${formatTrajectoryCount(describedCount)}.`;
    draft.value = { ...draft.value, categories, origin };
    onproposal();
  }

  // A list that the user may have edited is replaced only on request.
  $effect(() => {
    if (proposal?.categories && draft.isLoaded && !draft.value?.categories) untrack(applyProposal);
  });
</script>

<BatchPanel {batch} showRates={false}>
  {#snippet studyActions(study)}
    <a
      class="button primary"
      href={formatRoute({ view: "behaviours", params: { ...library.getRouteParams(study), tab: "clusters" } })}
    >
      See the clusters
    </a>
  {/snippet}
  {#if proposalResource.error}
    <ErrorNotice error={proposalResource.error} retry={proposalResource.retry} />
  {:else if proposal?.categories}
    <section class="panel stack" aria-label="Proposed categories">
      <h2>Proposed categories</h2>
      {#each proposal.categories as { name, description } (name)}<p><b>{name}.</b> {description}</p>{/each}
      <p><button onclick={applyProposal}>Replace my categories with these</button></p>
    </section>
  {:else if isProposalFinished && !proposalResource.loading}
    <Notice level="danger">{escapeInvisibleCharacters(describeProposalFailure(proposal))}</Notice>
  {/if}
</BatchPanel>

<style>
  section {
    overflow-wrap: anywhere;
  }
</style>
