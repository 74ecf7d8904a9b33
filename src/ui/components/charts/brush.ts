import { LONG_PRESS_MS, attachDrag } from "./drag";

/** Calls `onSelect` with the `data-index` of each mark that a dragged rectangle intersects. */
export function attachBrush(chart: Element, onSelect: (indexes: number[]) => void): () => void {
  return attachDrag(chart, ({ target, clientX, clientY, pointerType }) => {
    if ((target as Element).closest("[role=slider]")) return undefined;
    const outline = Object.assign(document.createElement("div"), { className: "brush pending" });
    let area = new DOMRect(clientX, clientY);
    const drawOutline = (): void => {
      const box = { left: area.left, top: area.top, width: Math.abs(area.width), height: Math.abs(area.height) };
      for (const [name, value] of Object.entries(box)) outline.style.setProperty(name, `${value}px`);
      if (!outline.isConnected) document.body.append(outline);
    };
    if (pointerType !== "mouse") {
      outline.style.animationDelay = `${LONG_PRESS_MS}ms`;
      drawOutline();
    }

    return {
      capturesTouch({ x, y }) {
        const scroller = chart.closest(".scroll-x");
        return Math.abs(x) > Math.abs(y) && !(scroller && scroller.scrollWidth > scroller.clientWidth);
      },
      move({ x, y }) {
        area = new DOMRect(clientX, clientY, x, y);
        outline.classList.remove("pending");
        drawOutline();
      },
      commit() {
        outline.remove();
        const intersectedMarks = [...chart.querySelectorAll<SVGElement>("[data-index]")].filter((mark) => {
          const { left, right, top, bottom } = mark.getBoundingClientRect();
          return left < area.right && right > area.left && top < area.bottom && bottom > area.top;
        });
        // A drag within one mark ends in a click, which follows its link.
        if (intersectedMarks.length > 1) onSelect(intersectedMarks.map((mark) => Number(mark.dataset.index)));
      },
      cancel: () => outline.remove(),
    };
  });
}
