<script lang="ts">
  import type { Snippet } from "svelte";
  import type { CheckedClaim } from "../../../analysis/claims/claims";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import ClaimRow from "./ClaimRow.svelte";

  let { claims, actions }: { claims: CheckedClaim[]; actions?: Snippet<[CheckedClaim]> } = $props();
  let limit = $state(40);
</script>

<table class="stale">
  <thead><tr><th>Verdict</th><th>Claim</th><th>Reported</th><th>Recomputed</th></tr></thead>
  <tbody>
    {#each claims.slice(0, limit) as checkedClaim (checkedClaim)}<ClaimRow {checkedClaim} {actions} />{/each}
  </tbody>
</table>
<ShowMoreButton bind:limit total={claims.length} itemLabel="claims" />

<style>
  th:nth-child(3) {
    width: 110px;
  }
  th:nth-child(4) {
    width: 30%;
  }
  @media (max-width: 720px) {
    thead {
      display: none;
    }
  }
</style>
