<svelte:options namespace="svg" />

<script lang="ts">
  import type { SVGAttributes } from "svelte/elements";
  import { LINE_HEIGHT } from "./text-metrics";

  /** `lines` come from `wrapLabel`. `y` is the centre of the first. */
  let { lines, y, ...attributes }: { lines: string[]; y: number } & SVGAttributes<SVGTextElement> = $props();
</script>

{#each lines as line, i (i)}<text {...attributes} y={y + i * LINE_HEIGHT}>{line}</text>{/each}
