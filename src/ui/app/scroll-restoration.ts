// A view scrolls inside <main>, whose position the browser does not restore on Back.
import { on } from "svelte/events";

const SAVE_DELAY_MS = 150;
/** Charts render one after another, so the view can take this long to reach its earlier height. */
const RESTORE_TIMEOUT_MS = 4000;

export function installScrollRestoration(): void {
  const getScroller = (): HTMLElement | null => document.querySelector("main");
  let [saveTimer, restoreDeadline] = [0, 0];

  const savePosition = (): void => {
    clearTimeout(saveTimer);
    if (performance.now() > restoreDeadline) history.replaceState({ scrollTop: getScroller()?.scrollTop }, "");
  };
  const restorePosition = (): void => {
    const scrollTop: number | undefined = history.state?.scrollTop;
    if (!scrollTop || performance.now() > restoreDeadline) return;
    getScroller()?.scrollTo({ top: scrollTop, behavior: "instant" });
    requestAnimationFrame(restorePosition);
  };

  const scheduleSave = (): void => {
    clearTimeout(saveTimer);
    saveTimer = window.setTimeout(savePosition, SAVE_DELAY_MS);
  };
  on(window, "scroll", scheduleSave, { capture: true });
  on(window, "click", savePosition, { capture: true });
  for (const type of ["wheel", "pointerdown", "keydown"])
    on(window, type, () => (restoreDeadline = 0), { capture: true, passive: true });
  on(window, "popstate", () => {
    clearTimeout(saveTimer);
    restoreDeadline = history.state?.scrollTop ? performance.now() + RESTORE_TIMEOUT_MS : 0;
    requestAnimationFrame(restorePosition);
  });
}
