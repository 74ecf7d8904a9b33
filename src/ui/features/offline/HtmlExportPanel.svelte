<script lang="ts">
  import { selectRows } from "../../../query/qualifications";
  import { readViewState } from "../../../view-state/view-state";
  import type { RowSelection } from "../../../study/subset";
  import { formatTrajectoryCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Icon from "../../components/controls/Icon.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import IncludeWorkspaceCheckbox from "./IncludeWorkspaceCheckbox.svelte";

  const services = useServices();
  const { router } = services;
  const session = useSession();
  const isFiltered = $derived(Boolean(router.params.q || router.params.pick));
  const selectionResource = useAsyncResource(() =>
    isFiltered ? selectRows(session.queryManager, readViewState(session.manifest, router.params).slice) : undefined,
  );
  const selection = $derived(selectionResource.loading ? undefined : selectionResource.value);

  async function saveHtml(subset?: RowSelection): Promise<void> {
    await (await import("./save-html-file")).saveHtmlFile(services, session, subset);
  }
</script>

<section class="stack" aria-label="One HTML file">
  <h3>One HTML file</h3>
  <p class="muted">It opens by double-click, with no network: charts, search, SQL, transcripts and review.</p>
  <IncludeWorkspaceCheckbox />
  <div class="row">
    <button onclick={() => saveHtml()}><Icon name="download" /> Save the study as HTML</button>
    {#if isFiltered}
      <button disabled={!selection?.rows.length} onclick={() => saveHtml(selection)}>
        <Icon name="download" /> Save this set as HTML{#if selection}<span class="muted">
            {formatTrajectoryCount(selection.rows.length)}
          </span>{/if}
      </button>
    {/if}
  </div>
</section>
