<script lang="ts">
  import SegmentedControl from "./SegmentedControl.svelte";
  import { useServices } from "../../app/service-context";

  let { mean }: { mean: boolean } = $props();
  const { router } = useServices();
</script>

<SegmentedControl
  label="Show"
  value={mean ? "mean" : ""}
  options={[
    ["", "Rate"],
    ["mean", "Mean"],
  ]}
  onchange={(stat) => router.set({ stat })}
/>
