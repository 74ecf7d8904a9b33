<script lang="ts">
  import { getPositiveTextTerms, listFilterTerms } from "../../../query/filter/syntax";
  import { buildRowListQuery } from "../../../query/row-list";
  import type { ViewState } from "../../../view-state/view-state";
  import { getSearchKey } from "../../../search/search";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { useSession } from "../../services/session/session";

  let { view }: { view: ViewState } = $props();
  const { queryManager } = useSession();
  const searches = $derived(listFilterTerms(view.slice.filter).filter((term) => term.type === "text"));
  const rowsQuery = useQuery(() => (searches.length > 0 ? buildRowListQuery(view.slice, view.order) : undefined));
</script>

{#if searches.length > 0 && queryManager.searchManager}
  {#await import("./SearchReport.svelte") then { default: SearchReport }}
    <SearchReport
      {searches}
      positiveKeys={getPositiveTextTerms(view.slice.filter).map(getSearchKey)}
      rows={rowsQuery.loading ? undefined : rowsQuery.value}
    />
  {/await}
{/if}
