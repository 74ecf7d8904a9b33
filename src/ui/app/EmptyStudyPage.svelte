<script lang="ts">
  import { useServices } from "./service-context";
  import { VIEW_TITLES } from "./view-registry";

  let { viewName }: { viewName: string } = $props();
  const { router } = useServices();
</script>

<div class="page">
  <h1>{VIEW_TITLES.get(viewName)}</h1>
  <div class="panel placeholder">
    <p>This study has no trajectories, and this view needs them.</p>
    <p>
      <a href={router.href({}, "overview")}>See what the study holds</a>, or
      <a href={router.href({}, "setup")}>add logs or a table</a>.
    </p>
  </div>
</div>
