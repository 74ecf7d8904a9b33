<script lang="ts">
  import type { Snippet } from "svelte";
  import {
    type CheckedClaim,
    CLAIM_VERDICT_LABELS,
    describeCounts,
    describeAlternateResult,
    describeScope,
    describeClaimTest,
    isNotSignificant,
    getReportedText,
  } from "../../../analysis/claims/claims";
  import { encodeClaims } from "../../../analysis/claims/user-claims";
  import { listPooledFactors, formatStratumLabel } from "../../../analysis/comparison/comparison";
  import { formatDecimal, describeIntervals, formatMeasureLabel, formatPercent } from "../../../query/format-estimates";
  import type { GroupEstimate } from "../../../query/estimates";
  import { addTerms } from "../../../query/filter/edit";
  import { readViewState } from "../../../view-state/view-state";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { computeShortId } from "../../../util/hash";
  import { buildEstimateLink } from "../../services/session/list-links";
  import type { ParamChanges } from "../../app/router.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import { formatRoute, parseRoute } from "../../../view-state/route";
  import AddToReportButton from "../../components/report/AddToReportButton.svelte";
  import ClaimRobustness from "./ClaimRobustness.svelte";

  let { checkedClaim, actions }: { checkedClaim: CheckedClaim; actions?: Snippet<[CheckedClaim]> } = $props();
  const { router } = useServices();
  const { manifest } = useSession();
  const { claim, verdict, recomputed, allStatuses, notes } = $derived(checkedClaim);
  const firstEstimate = $derived(recomputed?.cells[0]);
  const scope = $derived(describeScope(checkedClaim));
  const annotations = $derived(
    [
      describeAlternateResult(checkedClaim) ?? [],
      describeClaimTest(checkedClaim),
      manifest.trajectories > 0 ? notes : [],
    ].flat(),
  );
  const claimId = $derived(computeShortId(encodeClaims([claim])));
  const showsRobustness = $derived(router.params.robustness === claimId);
  const sliceLabel = $derived([claim.where, claim.versus].filter((q) => q !== undefined).join(" minus "));

  /** Route parameters that replace the current counting options with the claim's. */
  function getClaimParams({ measure: { metric, threshold } }: GroupEstimate): ParamChanges {
    const thresholdOverride = threshold === null || threshold === metric.threshold ? undefined : String(threshold);
    return {
      pick: undefined,
      t: undefined,
      all: allStatuses ? "1" : undefined,
      metric: metric.name,
      [`t.${metric.name}`]: thresholdOverride,
    };
  }

  function getTrajectoriesLink(cell: GroupEstimate, sideIndex: number): string {
    const filter = (sideIndex === 0 ? claim.where : claim.versus) ?? "";
    const q = addTerms(
      filter,
      recomputed!.keys[sideIndex].map(({ term }) => term),
    );
    const { params } = parseRoute(
      buildEstimateLink(router, readViewState(manifest, { q, all: allStatuses ? "1" : "" }), cell),
    );
    return formatRoute(router.buildRoute({ ...getClaimParams(cell), q: params.q }, "trajectories"));
  }
</script>

<tr>
  <td>
    <span class={["tag", verdict, { danger: verdict === "differs" }]}>
      {CLAIM_VERDICT_LABELS[verdict]}
    </span>{#if isNotSignificant(checkedClaim)}<p><span class="tag warn">may be chance</span></p>{/if}
  </td>
  <th scope="row">
    {escapeInvisibleCharacters(claim.text)}
    <p class="muted">
      {escapeInvisibleCharacters(
        [
          claim.source,
          firstEstimate && formatMeasureLabel(firstEstimate.measure),
          allStatuses && "failed runs included",
        ]
          .filter(Boolean)
          .join(" · "),
      )}
      <code>{escapeInvisibleCharacters(sliceLabel)}</code>
    </p>
    {#if claim.note}<p class="muted">{escapeInvisibleCharacters(claim.note)}</p>{/if}
    {#each annotations as annotation, i (i)}<p class={{ warning: i === 0 && checkedClaim.alternateResult }}>
        {escapeInvisibleCharacters(annotation)}
      </p>{/each}
    <div class="row">
      {#if firstEstimate && claim.versus !== undefined}
        <a
          href={router.href(
            {
              ...getClaimParams(firstEstimate),
              q: undefined,
              a: claim.where || "has:id",
              b: claim.versus || "has:id",
              part: formatStratumLabel(checkedClaim.comparison!),
              pool: listPooledFactors(checkedClaim.comparison!).join(","),
              stat: firstEstimate.k === null ? "mean" : undefined,
            },
            "compare",
          )}
        >
          Compare by scenario
        </a>
      {/if}
      {#if recomputed}
        <button
          class="link"
          aria-expanded={showsRobustness}
          onclick={() => router.set({ robustness: showsRobustness ? undefined : claimId })}
        >
          Robustness
        </button>
      {/if}
      <AddToReportButton variant="link" getItem={() => ({ kind: "claim", checkedClaim })} />
      {@render actions?.(checkedClaim)}
    </div>
  </th>
  <td class="figure numeric" data-name="Reported"><b>{escapeInvisibleCharacters(getReportedText(claim))}</b></td>
  <td class="figure numeric" data-name="Recomputed">
    <b>{recomputed?.text ?? "—"}</b>
    {#if scope}<span class="tag warn">{escapeInvisibleCharacters(scope)}</span>{/if}
    {#each recomputed?.cells ?? [] as cell, i (i)}
      <p>
        {i > 0 ? "minus " : ""}<a href={getTrajectoriesLink(cell, i)}>{describeCounts(cell)}</a>
      </p>
    {/each}
    {#if firstEstimate && claim.versus === undefined}
      <p class="muted">
        {describeIntervals(firstEstimate, firstEstimate.k === null ? formatDecimal : formatPercent)[0] ?? ""}
      </p>
    {/if}
  </td>
</tr>
{#if recomputed && showsRobustness}
  <tr><td class="robustness" colspan="4"><ClaimRobustness {checkedClaim} /></td></tr>
{/if}

<style>
  td,
  th {
    padding-block: 9px;
    vertical-align: top;
  }
  td:first-child {
    width: 1%;
    white-space: nowrap;
  }
  td.robustness {
    /* The figure takes the width of the table, and must not widen it. */
    width: auto;
    max-width: 0;
    white-space: normal;
  }
  td:first-child p {
    margin-top: 4px;
  }
  th {
    font-weight: 550;
    overflow-wrap: anywhere;
  }
  p,
  .row {
    font-size: 12px;
    font-weight: 400;
  }
  code {
    margin-left: 6px;
    font-size: 11.5px;
  }
  .warning {
    color: var(--warn);
  }
  .holds {
    color: var(--ink);
    background: color-mix(in srgb, var(--good) 18%, transparent);
  }
  @media (max-width: 720px) {
    tr {
      display: grid;
      grid-template-columns: 1fr 2fr;
      gap: 4px;
      padding-block: 10px;
      border-bottom: 1px solid var(--line);
    }
    td,
    th {
      padding: 0;
      border: 0;
    }
    td:first-child,
    th {
      grid-column: 1 / -1;
      width: auto;
    }
    td.robustness {
      min-width: 0;
      max-width: none;
    }
    .figure::before {
      content: attr(data-name);
      display: block;
      color: var(--muted);
      font-size: 11.5px;
    }
  }
</style>
