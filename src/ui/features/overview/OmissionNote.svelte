<!-- Inside the figure's body, so that an exported image has it too. -->
<script lang="ts">
  import { escapeInvisibleCharacters } from "../../../util/format";

  let { text }: { text: string } = $props();
</script>

{#if text}<p class="muted">{escapeInvisibleCharacters(text)}</p>{/if}

<style>
  p {
    margin-top: 4px;
    font-size: 12px;
    overflow-wrap: anywhere;
  }
</style>
