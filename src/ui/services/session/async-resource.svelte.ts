export interface AsyncResource<T> {
  /** While `loading`, this is the previous, stale result. */
  readonly value: T | undefined;
  readonly loading: boolean;
  readonly error: unknown;
  retry(): void;
}

/**
 * Call during component initialisation. `load` reruns when state that it read synchronously changes; the last run
 * wins.
 */
export function useAsyncResource<T>(load: (signal: AbortSignal) => T | Promise<T>): AsyncResource<T> {
  let result = $state.raw<{ value?: T; loading: boolean; error?: unknown }>({ loading: true });
  let retryCount = $state(0);
  let lastValue: T | undefined;

  $effect.pre(() => {
    void retryCount;
    const controller = new AbortController();
    const setResult = (next: typeof result): void => {
      if (controller.signal.aborted) return;
      lastValue = next.value;
      result = next;
    };
    try {
      const outcome = load(controller.signal);
      // A synchronous result is rendered in the same frame.
      if (!(outcome instanceof Promise)) setResult({ value: outcome, loading: false });
      else {
        setResult({ value: lastValue, loading: true });
        outcome.then(
          (value) => setResult({ value, loading: false }),
          (error) => setResult({ error, loading: false }),
        );
      }
    } catch (error) {
      setResult({ error, loading: false });
    }
    return () => controller.abort("stale");
  });

  return {
    get value() {
      return result.value;
    },
    get loading() {
      return result.loading;
    },
    get error() {
      return result.error;
    },
    retry: () => void retryCount++,
  };
}
