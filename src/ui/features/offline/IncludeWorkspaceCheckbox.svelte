<script lang="ts">
  import { formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { SaveOptions } from "./save-options.svelte";

  const services = useServices();
  const session = useSession();
  const saveOptions = services.getStore(SaveOptions);
  const workspace = useAsyncResource(async () =>
    (await import("./workspace-file")).collectWorkspace(services, session),
  );
  const contents = $derived.by(() => {
    const { claims = [], reviews = [], drafts = [], report, annotations } = workspace.value ?? {};
    const counts = Object.entries({
      claim: claims.length,
      review: reviews.length,
      draft: drafts.length,
      report: report ? 1 : 0,
    });
    const items = counts.flatMap(([noun, count]) => (count > 0 ? formatPlural(count, noun) : []));
    return [...items, ...(annotations ? ["your tags and notes"] : [])].join(", ");
  });
</script>

<div>
  <label class="check">
    <input type="checkbox" bind:checked={saveOptions.includesWorkspace} />Include my claims, reviews and drafts
  </label>
  {#if contents && saveOptions.includesWorkspace}
    <p class="muted">
      The study's file will carry {contents}. A review has its reviewers' names, labels and notes. A set's file carries
      only the labels, tags and notes of its own trajectories.
    </p>
  {/if}
</div>
