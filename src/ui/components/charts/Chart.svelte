<script lang="ts">
  import type { Snippet } from "svelte";
  import { attachBrush } from "./brush";
  import ChartText from "./ChartText.svelte";
  import { attachArrowKeyNavigation } from "./keyboard-navigation";
  import { getWrapHeight, wrapLabel } from "./text-metrics";

  interface Props {
    label: string;
    width: number;
    /** Includes one line of the title. Further lines add to it, and move the children down. */
    height: number;
    /** Drawn at the top left, and wrapped at `titleWidth`. */
    title?: string;
    titleWidth?: number;
    /** Styles the title as that of the vertical axis. */
    isAxisTitle?: boolean;
    onbrush?: (indexes: number[]) => void;
    children: Snippet;
  }
  let { label, width, height, title, titleWidth = width, isAxisTitle = false, onbrush, children }: Props = $props();
  const isBrushable = $derived(onbrush !== undefined);
  const titleLines = $derived(
    !title ? [] : isAxisTitle ? wrapLabel(`↑ ${title}`, titleWidth, "small") : wrapLabel(title, titleWidth),
  );
  const titleWrapHeight = $derived(getWrapHeight(titleLines));
</script>

<svg
  class="chart"
  {width}
  height={height + titleWrapHeight}
  role="group"
  aria-label={label}
  {@attach attachArrowKeyNavigation}
  {@attach isBrushable && ((chart: Element) => attachBrush(chart, (indexes) => onbrush?.(indexes)))}
>
  <ChartText class={{ "small soft": isAxisTitle }} lines={titleLines} y={8} />
  <g transform={titleWrapHeight ? `translate(0 ${titleWrapHeight})` : undefined}>{@render children()}</g>
</svg>
