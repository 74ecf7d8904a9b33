// Makes a double click, or a held Enter key, run one action. Separate clicks and key presses are never dropped.

const ACTION_SELECTOR = "button, a, .button, input[type=submit], input[type=file]";
/** Controls that people activate several times in quick succession on purpose. `th button` sorts a column. */
const REPEATABLE_SELECTOR = "[data-repeatable], th button";

function isSingleAction(target: EventTarget | null): boolean {
  return target instanceof Element && !!target.closest(ACTION_SELECTOR) && !target.closest(REPEATABLE_SELECTOR);
}

function cancelEvent(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Call once. The listeners capture, so they run before any component's. */
export function installRepeatGuard(): void {
  // The first click can put any control under the pointer, so the later ones are dropped wherever they land.
  let startedOnAction = false;
  function onClick(event: PointerEvent): void {
    // A chart's mark takes two taps: the first only shows its tooltip.
    if (event.detail === 2 && event.pointerType === "touch" && (event.target as Element).closest(".mark")) return;
    // `detail` is the click count, by the system's double-click interval. It is 0 for a key or a script.
    if (event.detail === 1) startedOnAction = isSingleAction(event.target);
    else if (event.detail > 1 && (startedOnAction || isSingleAction(event.target))) cancelEvent(event);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { repeat, key, target, ctrlKey, metaKey } = event;
    if (!repeat || !(target instanceof Element) || target.closest(REPEATABLE_SELECTOR)) return;
    const insertsNewline = target instanceof HTMLTextAreaElement && !ctrlKey && !metaKey;
    if (key === "Enter" && !insertsNewline) cancelEvent(event);
  }

  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKeyDown, { capture: true });
}
