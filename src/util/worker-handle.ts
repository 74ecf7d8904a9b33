import type { Remote } from "comlink";

export interface WorkerHandle<Api> {
  /** Rejects if the worker crashes or is stopped, where a bare Comlink call would wait for ever. */
  call<T>(operation: (api: Remote<Api>) => Promise<T>): Promise<T>;
  stop(reason?: Error): void;
}

/** The caller calls `stop` when the worker crashes. */
export function createWorkerHandle<Api>(api: Remote<Api>, terminate: () => void): WorkerHandle<Api> {
  const pendingRejects = new Set<(reason: Error) => void>();
  let terminationError: Error | undefined;
  return {
    stop(reason = new DOMException("Stopped", "AbortError")) {
      terminationError ??= reason;
      terminate();
      for (const reject of pendingRejects) reject(terminationError);
    },
    call: (operation) =>
      new Promise((resolve, reject) => {
        if (terminationError) return reject(terminationError);
        pendingRejects.add(reject);
        operation(api)
          .then(resolve, reject)
          .finally(() => pendingRejects.delete(reject));
      }),
  };
}
