<script lang="ts">
  import {
    type CheckedClaim,
    CLAIM_VERDICT_LABELS,
    checkClaims,
    describeClaimTest,
    getReportedText,
  } from "../../../analysis/claims/claims";
  import { decodeClaims, encodeClaims } from "../../../analysis/claims/user-claims";
  import { computeReportedDifferences } from "../../../analysis/claims/reported-differences";
  import type { ViewState } from "../../../view-state/view-state";
  import type { Claim } from "../../../study/config-schema";
  import { formatCount, formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import MethodDetails from "../../components/analysis/MethodDetails.svelte";
  import { createClaimRecord, parseClaimRecord } from "../../services/storage/claim-storage";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import { downloadCsvTable } from "../../components/charts/export/download-figure";
  import ClaimForm from "./ClaimForm.svelte";
  import ClaimTable from "./ClaimTable.svelte";
  import { ReviewerClaimStore } from "./reviewer-claim-store.svelte";
  import ReportedDifferences from "./ReportedDifferences.svelte";

  const VERDICT_FILTERS: [key: string, label: string, predicate: (checkedClaim: CheckedClaim) => unknown][] = [
    ["", "All", () => true],
    ["holds", "Hold", ({ verdict }) => verdict === "holds"],
    ["differs", "Differ", ({ verdict }) => verdict === "differs"],
    ["unchecked", "Cannot be checked", ({ verdict }) => verdict === "unchecked"],
    ["changing", "Depend on failed runs", ({ alternateResult }) => alternateResult],
  ];
  const VERDICT_ORDER = { differs: 0, unchecked: 1, holds: 2 };

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const { manifest, study } = useSession();
  const hasRuns = manifest.trajectories > 0;
  const authorClaims = manifest.setup.claims ?? [];
  const claimStore = new ReviewerClaimStore();
  const linkedClaims = useAsyncResource(() =>
    router.params.claim ? decodeClaims(router.params.claim, "The link's claim") : [],
  );
  const isSameClaim = (a: Claim, b: Claim): boolean => encodeClaims([a]) === encodeClaims([b]);
  const isClaimStored = (claim: Claim): boolean =>
    claimStore.claims.some((storedClaim) => isSameClaim(storedClaim, claim));
  const reviewerClaims = $derived([
    ...claimStore.claims,
    ...(linkedClaims.value ?? []).filter((claim) => !isClaimStored(claim)),
  ]);

  const authorResults = useDatabaseTask(
    () => view.slice.allStatuses,
    (database) => checkClaims(database, manifest, authorClaims, view.slice.allStatuses),
  );
  const reviewerResults = useDatabaseTask(
    () => [reviewerClaims, reviewerClaims.map((claim) => claimStore.getRecord(claim))],
    (database) => checkClaims(database, manifest, reviewerClaims),
  );
  const families = $derived(
    hasRuns ? [] : computeReportedDifferences(manifest, [...authorClaims, ...claimStore.claims]),
  );
  const [show, , predicate] = $derived(
    VERDICT_FILTERS.find(([key]) => key === router.params.show) ?? VERDICT_FILTERS[0],
  );
  const visibleClaims = $derived(
    (authorResults.value ?? []).filter(predicate).sort((a, b) => VERDICT_ORDER[a.verdict] - VERDICT_ORDER[b.verdict]),
  );
  const options = $derived(
    VERDICT_FILTERS.map(
      ([key, label, predicate]) => [key, label, authorResults.value?.filter(predicate).length ?? 0] as const,
    )
      .filter(([key, , n]) => n > 0 || key === show)
      .map(([key, label, n]) => [key, `${label}: ${formatCount(n)}`] as const),
  );

  let reviewerSection: HTMLElement;

  function downloadCsv(): void {
    const rows = [...(authorResults.value ?? []), ...(reviewerResults.value ?? [])].map((checkedClaim, i) => {
      const { claim, verdict, recomputed, alternateResult, allStatuses, notes } = checkedClaim;
      return {
        ...{
          by: i < authorClaims.length ? "authors" : "reviewer",
          claim: claim.text,
          metric: claim.metric,
          where: claim.where,
          versus: claim.versus,
        },
        ...{
          all_statuses: allStatuses,
          verdict: CLAIM_VERDICT_LABELS[verdict],
          reported: getReportedText(claim).replace("/", " of "),
        },
        ...{
          recomputed: recomputed?.value,
          group: recomputed?.label,
          pooled: checkedClaim.pooledFactors.join(", "),
          counted_otherwise: alternateResult?.value,
          notes: [...describeClaimTest(checkedClaim), ...notes].join(" "),
        },
      };
    });
    downloadCsvTable(study, "claims", rows);
  }
</script>

<div class="page">
  <div class="row">
    <h1>Claims</h1>
    <button onclick={() => reviewerSection.querySelector("input")?.focus()}>Add your own</button>
    {#if authorResults.value && authorClaims.length + reviewerClaims.length > 0}<button onclick={downloadCsv}>
        Download CSV
      </button>{/if}
  </div>
  {#if hasRuns}
    <p class="muted prose">
      Each reported figure, beside what the trajectories give. A claim has its own slice, so the filter does not apply
      here.
    </p>
    <MethodDetails>
      <p>
        A percentage or a mean holds if the recomputed value rounds to it. A count such as 10/340 holds only if both
        numbers match. Failed and empty runs are excluded, unless the claim or the checkbox “Include failed runs” says
        otherwise; where that matters, both values are given.
      </p>
      <p>
        Runs that charts keep apart are not pooled: a claim also holds if one group matches, and then names the group.
        One that matches only the pooled runs is marked pooled.
      </p>
      <p>
        A claimed difference holds if the two totals differ by that much. Whether the data can tell it from zero is a
        separate test, paired by scenario.
      </p>
    </MethodDetails>
  {:else}
    <p class="muted prose">
      This study has no trajectories, so its figures cannot be recomputed. Their counts still show which differences are
      more than chance.
    </p>
    {#if families.length > 0}<ReportedDifferences {families} />{/if}
  {/if}

  <section class="panel stack" aria-label="The authors' claims" aria-busy={authorResults.loading}>
    <h2>The authors' claims</h2>
    {#if authorClaims.length === 0}
      <p class="muted">This study lists none. Enter the figures of its paper below.</p>
    {:else if authorResults.error}
      <ErrorNotice error={authorResults.error} retry={authorResults.retry} />
    {:else if !authorResults.value}
      <QueryLoadingIndicator />
    {:else}
      {#if hasRuns}<div class="scroll-x">
          <SegmentedControl label="Show" value={show} {options} onchange={(show) => router.set({ show })} />
        </div>{/if}
      <ClaimTable claims={visibleClaims} />
    {/if}
  </section>

  <section class="panel stack" aria-label="Your claims" aria-busy={reviewerResults.loading} bind:this={reviewerSection}>
    <h2>Your claims</h2>
    {#each [claimStore.error, linkedClaims.error, reviewerResults.error].filter(Boolean) as error, i (i)}<ErrorNotice
        {error}
      />{/each}
    {#if reviewerResults.value?.length}
      <ClaimTable claims={reviewerResults.value}>
        {#snippet actions({ claim })}
          {const record = $derived(claimStore.getRecord(claim))}
          {#if record}
            {#if record.isImported}<span class="tag">from a saved file</span>{/if}
            <a href={router.href({ claim: encodeClaims([claim]) })}>Link</a>
            <button
              class="link"
              onclick={() => {
                router.set({ claim: undefined }, true);
                void claimStore.remove(record);
              }}
            >
              Remove
            </button>
          {:else}
            <span class="tag">from the link</span>
            <button class="link" onclick={() => claimStore.tryWrite([createClaimRecord(claim)])}>Keep</button>
          {/if}
        {/snippet}
      </ClaimTable>
    {:else if reviewerClaims.length > 0 && reviewerResults.loading}
      <QueryLoadingIndicator />
    {/if}
    {#each claimStore.removed as record (record.id)}
      <Notice>
        Removed “{escapeInvisibleCharacters(parseClaimRecord(record).text)}”.
        <button class="link" onclick={() => claimStore.undoRemove(record)}>Undo</button>
      </Notice>
    {/each}
    {#if view.measures.length === 0}
      <p class="muted">This study has no numeric scores to check a claim against.</p>
    {:else}
      <p class="muted">
        Enter a figure from the paper that you are reading. It stays in this browser, and in HTML files that you save.
      </p>
      <ClaimForm {view} onadd={(claim) => claimStore.add(claim)} />
    {/if}
    {#if claimStore.sameNameStudyRecords.length > 0}
      <p class="muted">
        This browser has {formatPlural(claimStore.sameNameStudyRecords.length, "claim")} about a different study with the
        same name.
        <button class="link" onclick={() => claimStore.tryWrite(claimStore.sameNameStudyRecords)}>
          Copy to this study
        </button>
      </p>
    {/if}
  </section>
</div>

<style>
  h1 {
    flex: 1;
  }
</style>
