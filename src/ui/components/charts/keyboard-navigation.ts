import { least } from "d3-array";
import { on } from "svelte/events";

const ARROW_KEY_VECTORS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function getCenter(mark: Element): [number, number] {
  const { x, y, width, height } = mark.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** A chart is one stop for Tab. Inside it, the arrow keys move to the nearest mark in their direction. */
export function attachArrowKeyNavigation(chart: HTMLElement | SVGElement): () => void {
  chart.tabIndex = 0;
  return on(chart as HTMLElement, "keydown", (event) => {
    const marks = [...chart.querySelectorAll<SVGElement>(".mark")];
    const focusedElement = event.target as SVGElement;
    if (!ARROW_KEY_VECTORS[event.key] || event.altKey || (focusedElement !== chart && !marks.includes(focusedElement)))
      return;
    event.preventDefault();
    if (focusedElement === chart) return marks[0]?.focus();
    const [[dx, dy], [x0, y0]] = [ARROW_KEY_VECTORS[event.key], getCenter(focusedElement)];
    const getDistance = (mark: SVGElement): number => {
      const [x, y] = getCenter(mark);
      const forwardDistance = (x - x0) * dx + (y - y0) * dy;
      return forwardDistance > 1 ? forwardDistance + 2 * Math.abs((x - x0) * dy + (y - y0) * dx) : NaN;
    };
    least(marks, getDistance)?.focus();
  });
}
