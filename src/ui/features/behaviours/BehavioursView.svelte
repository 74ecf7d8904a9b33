<script lang="ts">
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import TagsPanel from "../tags/TagsPanel.svelte";
  import PatternsPanel from "./PatternsPanel.svelte";

  const TAB_DESCRIPTIONS: Record<string, string> = {
    patterns: "The phrases and tool calls that distinguish two sets of transcripts. No API key is needed.",
    clusters: "The categories that a set of transcripts falls into, proposed and assigned by a model.",
    tags: "The tags and notes that you and your colleagues add while reading.",
  };

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const tab = $derived(["clusters", "tags"].includes(router.params.tab) ? router.params.tab : "patterns");
</script>

<div class="page">
  <h1>Behaviours</h1>
  <SegmentedControl
    label="Find"
    value={tab}
    options={[
      ["patterns", "Patterns"],
      ["clusters", "Clusters"],
      ["tags", "Tags"],
    ]}
    onchange={(value) => router.set({ tab: value === "patterns" ? undefined : value })}
  />
  <p class="muted prose">{TAB_DESCRIPTIONS[tab]}</p>
  {#if tab === "patterns"}<PatternsPanel {view} />{/if}
  {#if tab === "clusters"}{#await import("./ClustersPanel.svelte") then { default: ClustersPanel }}<ClustersPanel
        {view}
      />{:catch error}<ErrorNotice {error} />{/await}{/if}
  {#if tab === "tags"}<TagsPanel {view} />{/if}
</div>
