<script lang="ts">
  import { ANY_TAG } from "../../../query/filter/tag-terms";
  import { formatSuggestion } from "../../../util/errors";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { useTagIndex } from "./tag-index.svelte";

  /** The tags that the filter names. */
  let { names }: { names: string[] } = $props();
  const { router } = useServices();
  const tagIndex = useTagIndex();
  const isLinked = $derived(router.params.tagged !== undefined);
  const knownNames = $derived([...(tagIndex.value?.keys() ?? [])]);
  const missingName = $derived(
    tagIndex.value && names.find((name) => (name === ANY_TAG ? knownNames.length === 0 : !knownNames.includes(name))),
  );
</script>

<p class="muted" role="status">
  {#if missingName !== undefined}
    <span>
      No trajectory has {missingName === ANY_TAG ? "a tag" : `the tag “${escapeInvisibleCharacters(missingName)}”`}
      {isLinked ? "in this link" : "in this browser"}.{escapeInvisibleCharacters(
        formatSuggestion(missingName, knownNames),
      )}
    </span>
  {/if}
  {#if isLinked}
    Filters and charts use the tags that came with this link.
    <button class="link" onclick={() => router.set({ tagged: undefined, members: undefined })}>Use my tags</button>
  {:else}
    This filter uses the tags in this browser. A link made with Share carries them; a copy of the address bar does not.
  {/if}
</p>

<style>
  p {
    padding-top: 4px;
    overflow-wrap: anywhere;
  }
  span {
    color: var(--warn);
  }
</style>
