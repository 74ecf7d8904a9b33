import { flushSync } from "svelte";

interface LazyLink {
  href(): string | undefined;
  /** For `pointerover`, `focusin` and `click`: assistive tools can click with neither of the others first. */
  activate(event: Event): void;
}

/** Building hundreds of URLs slows every render, so a mark gets its `href` on the first hover, focus or click. */
export function useLazyLink(getHrefBuilder: () => (() => string) | undefined): LazyLink {
  let isActivated = $state(false);
  return {
    href: () => (isActivated ? getHrefBuilder()?.() : undefined),
    activate({ type }) {
      isActivated = true;
      // The browser reads `href` as soon as the click event has been dispatched.
      if (type === "click") flushSync();
    },
  };
}
