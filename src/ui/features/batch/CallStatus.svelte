<script lang="ts">
  import type { ActiveCallStatus } from "../../../batch/active-call";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { describeCallTiming } from "./batch-status";

  let { call }: { call: ActiveCallStatus } = $props();
</script>

<p>{escapeInvisibleCharacters(call.modelName)} <span class="muted numeric">· {describeCallTiming(call)}</span></p>
{#if call.lastError}<p class="error">Last error: {escapeInvisibleCharacters(call.lastError)}</p>{/if}

<style>
  p {
    overflow-wrap: anywhere;
  }
  .error {
    color: var(--warn);
  }
</style>
