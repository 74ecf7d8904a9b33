<svelte:options namespace="svg" />

<script lang="ts">
  import { getBinPosition, getBinEdges } from "../../../query/bins";
  import type { Measure } from "../../../query/slice";
  import { useServices } from "../../app/service-context";
  import { type Drag, attachDrag } from "../../components/charts/drag";
  import { cancelThresholdPreview, setThreshold } from "../../services/session/thresholds";

  interface Props {
    measure: Measure;
    isVertical?: boolean;
    /** The line's position, in pixels. */
    offset: number;
    /** Pixels per bin. */
    step: number;
    /** The line's endpoints, in pixels. The drag handle is at `from`. */
    from: number;
    to: number;
  }
  let { measure, isVertical = false, offset, step, from, to }: Props = $props();
  const { router } = useServices();
  const edges = $derived(getBinEdges(measure.metric));
  const position = $derived(getBinPosition(measure.metric, measure.threshold!));
  const path = $derived(isVertical ? `M${offset},${from}V${to}` : `M${from},${offset}H${to}`);
  const [handleX, handleY] = $derived(isVertical ? [offset, from] : [from, offset]);
  const getBinEdge = (bin: number): number =>
    edges[Math.max(Math.min(1, edges.length - 1), Math.min(edges.length - 1, Math.round(bin)))];

  function createDrag(): Drag {
    const [origin, { metric }] = [position, measure];
    let threshold = measure.threshold;
    let isPreviewed = false;
    return {
      capturesTouch: ({ x, y }) => !isVertical || Math.abs(x) > Math.abs(y),
      move({ x, y }) {
        const nextThreshold = getBinEdge(origin + (isVertical ? x : y) / step);
        if (nextThreshold === threshold) return;
        [threshold, isPreviewed] = [nextThreshold, true];
        setThreshold(router, metric, threshold, false);
      },
      commit: () => setThreshold(router, metric, threshold),
      cancel: () => isPreviewed && cancelThresholdPreview(router),
    };
  }

  function handleKeyDown(event: KeyboardEvent): void {
    const binDelta = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!binDelta) return;
    event.preventDefault();
    setThreshold(router, measure.metric, getBinEdge(position + binDelta));
  }
</script>

<g
  role="slider"
  tabindex="0"
  aria-label="{measure.metric.label} threshold line"
  aria-orientation={isVertical ? "horizontal" : "vertical"}
  aria-valuemin={edges[0]}
  aria-valuemax={edges.at(-1)}
  aria-valuenow={measure.threshold}
  style:cursor={isVertical ? "ew-resize" : "ns-resize"}
  onkeydown={handleKeyDown}
  {@attach (line: Element) => attachDrag(line, createDrag)}
>
  <path d={path} stroke="transparent" stroke-width="9" />
  <path d={path} stroke="var(--ink)" stroke-width="1.5" />
  <rect class="touch-target" x={handleX - 20} y={handleY - 20} width="40" height="40" fill="none" />
  <circle cx={handleX} cy={handleY} r="5" fill="var(--panel)" stroke="var(--ink)" stroke-width="1.5" />
</g>

<style>
  g {
    outline: none;
  }
  @media (any-pointer: coarse) {
    .touch-target {
      pointer-events: all;
    }
  }
  g:is(:hover, :focus-visible) circle {
    fill: var(--accent);
    stroke: var(--accent);
    stroke-width: 4;
  }
</style>
