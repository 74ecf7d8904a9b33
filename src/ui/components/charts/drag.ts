import { on } from "svelte/events";

const MIN_DRAG_PX = 6;
/** A touch that stays still for this long drags in any direction, instead of scrolling. */
export const LONG_PRESS_MS = 400;

export interface DragOffset {
  x: number;
  y: number;
}

/** One press of a pointer. Exactly one of `commit` and `cancel` is called. */
export interface Drag {
  /** Whether a touch that first moves by `offset` drags. Otherwise it scrolls. */
  capturesTouch(offset: DragOffset): boolean;
  /** `offset` is in pixels from the position of the press. */
  move(offset: DragOffset): void;
  commit(): void;
  /** Called on `pointercancel`, Escape, a second touch, unmounting, and a press that does not become a drag. */
  cancel(): void;
}

/** Calls `createDrag` for each press of a mouse, pen or finger on `element`. It returns undefined to ignore one. */
export function attachDrag(element: Element, createDrag: (event: PointerEvent) => Drag | undefined): () => void {
  let press: { isDragging: boolean; isTouch: boolean; finish(isCommitted?: boolean): void } | undefined;

  function handlePointerDown(startEvent: PointerEvent): void {
    press?.finish();
    const drag = startEvent.isPrimary && startEvent.button === 0 ? createDrag(startEvent) : undefined;
    if (!drag) return;
    const isSamePointer = (event: PointerEvent): boolean => event.pointerId === startEvent.pointerId;
    const removeListeners = [
      on(window, "pointermove", (event) => {
        if (!press || !isSamePointer(event)) return;
        const offset = { x: event.clientX - startEvent.clientX, y: event.clientY - startEvent.clientY };
        if (!press.isDragging) {
          if (Math.hypot(offset.x, offset.y) < MIN_DRAG_PX) return;
          const isLongPress = event.timeStamp - startEvent.timeStamp >= LONG_PRESS_MS;
          if (press.isTouch && !isLongPress && !drag.capturesTouch(offset)) return press.finish();
          press.isDragging = true;
        }
        drag.move(offset);
      }),
      on(window, "pointerup", (event) => isSamePointer(event) && press?.finish(press.isDragging)),
      on(window, "pointercancel", (event) => isSamePointer(event) && press?.finish()),
      on(window, "pointerdown", (event) => isSamePointer(event) || press?.finish()),
      on(window, "keydown", ({ key }) => key === "Escape" && press?.finish()),
    ];
    press = {
      isDragging: false,
      isTouch: startEvent.pointerType !== "mouse",
      finish(isCommitted = false) {
        press = undefined;
        for (const removeListener of removeListeners) removeListener();
        if (isCommitted) drag.commit();
        else drag.cancel();
      },
    };
  }

  const target = element as HTMLElement;
  const removeListeners = [
    on(target, "pointerdown", handlePointerDown),
    // `touch-action` has no effect on the shapes inside an SVG, and cannot change after a long press.
    on(target, "touchmove", (event) => press?.isDragging && event.cancelable && event.preventDefault(), {
      passive: false,
    }),
    // Otherwise the browser drags the link under the pointer, or opens its menu on a long press.
    on(target, "dragstart", (event) => press && event.preventDefault()),
    on(target, "contextmenu", (event) => (press?.isTouch ? event.preventDefault() : press?.finish())),
  ];
  return () => {
    press?.finish();
    for (const removeListener of removeListeners) removeListener();
  };
}
