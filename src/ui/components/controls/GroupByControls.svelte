<script lang="ts">
  import { listFacetNames } from "../../../query/facets";
  import { type ViewState, getDefaultGroupBy } from "../../../view-state/view-state";
  import PoolControl from "./PoolControl.svelte";
  import Select from "./Select.svelte";
  import { useServices } from "../../app/service-context";

  let { view, usesScores = true }: { view: ViewState; usesScores?: boolean } = $props();
  const { router } = useServices();
  const { manifest, stratifyBy } = $derived(view.slice);
  const options = $derived([
    ["none", "nothing"] as const,
    ...[...new Set([...listFacetNames(manifest), view.by ?? [], view.split ?? []].flat())].map(
      (name) => [name, name] as const,
    ),
  ]);
</script>

<Select
  label="By"
  value={view.by ?? "none"}
  {options}
  onchange={(by) => router.set({ by: by === getDefaultGroupBy(manifest) ? undefined : by })}
/>
<Select label="Split by" value={view.split ?? "none"} {options} onchange={(split) => router.set({ split })} />
<PoolControl manifests={[manifest]} unpooled={stratifyBy} {usesScores} />
