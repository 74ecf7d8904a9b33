<script lang="ts">
  import type { HealthCheckMetadata, HealthFinding, HealthFindingItem } from "../../../analysis/health/health-check";
  import type { ViewState } from "../../../view-state/view-state";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import { buildRowsLink } from "../../components/analysis/row-links";
  import MethodDetails from "../../components/analysis/MethodDetails.svelte";
  import AddToReportButton from "../../components/report/AddToReportButton.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { buildListLink } from "../../services/session/list-links";
  import { useSession } from "../../services/session/session";

  let { view, metadata, finding }: { view: ViewState; metadata: HealthCheckMetadata; finding: HealthFinding } =
    $props();
  const { router } = useServices();
  const ids = useAsyncResource(useSession().readIds);
  let limit = $state(6);

  function getItemLink({ terms, rows }: HealthFindingItem): string | undefined {
    return terms ? buildListLink(router, view, terms) : rows && buildRowsLink(router, rows, ids.value);
  }
</script>

<section class="panel {finding.level}" aria-label={metadata.name}>
  <div class="stack">
    <h2>
      <span class={["tag", { warn: finding.level === "warn" }]}>
        {finding.level === "warn" ? "Can change a figure" : "Worth knowing"}
      </span>{finding.title}
    </h2>
    <p class="muted">{metadata.why}</p>
    <MethodDetails><p>{metadata.method}</p></MethodDetails>
    <div>
      <AddToReportButton variant="link" getItem={() => ({ kind: "finding", result: { ...metadata, finding } })} />
    </div>
  </div>
  <div class="stack">
    <ul>
      {#each finding.items.slice(0, limit) as item, i (i)}
        {const href = $derived(getItemLink(item))}
        <li>
          {#if href}<a {href}>{escapeInvisibleCharacters(item.label)}</a>{:else}<b>
              {escapeInvisibleCharacters(item.label)}
            </b>{/if}
          <p class="numeric">{escapeInvisibleCharacters(item.detail)}</p>
        </li>
      {/each}
    </ul>
    <ShowMoreButton bind:limit total={finding.items.length} />
  </div>
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
    gap: 12px 32px;
    overflow-wrap: anywhere;
  }
  section.warn {
    box-shadow: inset 3px 0 var(--reason);
  }
  .tag {
    display: block;
    width: fit-content;
    margin-bottom: 6px;
  }
  ul {
    padding: 0;
    list-style: none;
  }
  li + li {
    margin-top: 7px;
    padding-top: 7px;
    border-top: 1px solid var(--line);
  }
  @media (max-width: 800px) {
    section {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
