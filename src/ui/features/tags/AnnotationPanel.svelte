<script lang="ts">
  import { getErrorMessage } from "../../../util/errors";
  import { useAnnotationTools } from "./annotation-tools";
  import type { EditorRequest } from "./editor-request";

  interface Props {
    trajectoryId: string;
    conversation?: HTMLElement;
    request?: EditorRequest;
  }
  let { trajectoryId, conversation, request = $bindable() }: Props = $props();
  const tools = useAnnotationTools();
</script>

{#if tools.value}
  {const { TrajectoryAnnotations, store } = $derived(tools.value)}
  <TrajectoryAnnotations {store} {trajectoryId} {conversation} bind:request />
{:else if tools.error}
  <p class="muted">Tags and notes are unavailable: {getErrorMessage(tools.error)}</p>
{/if}
