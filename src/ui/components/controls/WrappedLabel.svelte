<!-- A name in HTML. Like a chart's label, it wraps after a separator before it splits a word. -->
<script lang="ts">
  import { normalizeLabel } from "../charts/text-metrics";
  import { splitAtLineBreaks } from "../charts/wrap-text";

  let { text }: { text: string } = $props();
  const segments = $derived(splitAtLineBreaks(normalizeLabel(text)));
</script>

<!-- prettier-ignore -->
<span>{#each segments as segment, i (i)}{segment}{#if /[_/]$/.test(segment)}<wbr />{/if}{/each}</span>

<style>
  span {
    min-width: 0;
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>
