<script lang="ts">
  import { useSession } from "../../services/session/session";

  const { queryManager } = useSession();
</script>

<div class="placeholder" role="status">
  {#if queryManager.error}
    This needs the query engine, which is not running.
  {:else if queryManager.isReady}
    Counting…
  {:else}
    Loading the query engine…
    <progress value={queryManager.progress} aria-label="Query engine"></progress>
  {/if}
</div>
