<svelte:options namespace="svg" />

<script lang="ts">
  import type { Snippet } from "svelte";
  import { useLazyLink } from "./lazy-link.svelte";

  interface Props {
    /** Shown on hover and focus, and read aloud. */
    tip: string[];
    /** Returns the mark's URL. */
    link?: () => string;
    /** The value that `onbrush` receives for this mark. */
    index?: number;
    /** Whether the mark shows text. That text is appended to its accessible name, for voice control. */
    hasText?: boolean;
    children: Snippet;
  }
  let { tip, link, index, hasText = false, children }: Props = $props();
  const id = $props.id();
  const { href, activate } = useLazyLink(() => link);
</script>

<!-- On its own, the link would be made as an HTML element, which SVG does not draw. -->
<g>
  <a
    class="mark"
    href={href()}
    role={link ? "link" : "img"}
    tabindex="-1"
    {id}
    aria-label={tip.filter(Boolean).join("\n")}
    aria-labelledby={hasText ? `${id} ${id}-text` : undefined}
    data-index={index}
    onpointerover={activate}
    onfocusin={activate}
    onclick={activate}
  >
    {#if hasText}<g id="{id}-text">{@render children()}</g>{:else}{@render children()}{/if}
  </a>
</g>
