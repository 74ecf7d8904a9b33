import { useServices } from "../../app/service-context";

class RenderQueue {
  /** Resolves once every queued chart has been painted. Undefined when the queue is empty. */
  tail?: Promise<unknown>;
}

/** A hidden tab paints nothing, so it does not wait. */
function waitForPaint(): Promise<void> {
  return new Promise((resolve) => (document.hidden ? resolve() : requestAnimationFrame(() => setTimeout(resolve))));
}

/** Charts that mount together are rendered one per frame, so that the first is painted without waiting for the rest. */
export function useDeferredRender(): { readonly isReady: boolean } {
  const queue = useServices().getStore(RenderQueue);
  let isReady = $state(!queue.tail);
  const queueEntry = (queue.tail?.then(() => (isReady = true)) ?? Promise.resolve()).then(waitForPaint).then(() => {
    if (queue.tail === queueEntry) queue.tail = undefined;
  });
  queue.tail = queueEntry;
  return {
    get isReady() {
      return isReady;
    },
  };
}
