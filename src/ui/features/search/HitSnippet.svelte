<script lang="ts">
  import type { Snippet } from "../../../search/hits";
  import { escapeInvisibleCharacters } from "../../../util/format";

  let { snippet }: { snippet: Snippet } = $props();
  const { scope, message, before, hit, after } = $derived(snippet);
</script>

<span class="tag">{scope} · {message}</span>
{escapeInvisibleCharacters(before)}<mark>{escapeInvisibleCharacters(hit)}</mark>{escapeInvisibleCharacters(after)}

<style>
  mark {
    background: var(--accent-wash);
    color: var(--ink);
    font-weight: 600;
    box-shadow: 0 2px var(--accent);
  }
</style>
