import { wrap } from "comlink";
import { type WorkerHandle, createWorkerHandle } from "../../../util/worker-handle";
import { fetchAsset } from "../site/site";

export type { WorkerHandle };

/**
 * Starts a classic worker from a blob URL, the only kind that inherits the page's content security policy. It runs
 * until `stop` is called or `signal` aborts. For a single operation, use `withWorker`.
 */
export async function spawnWorker<Api>(scriptUrl: string, signal?: AbortSignal): Promise<WorkerHandle<Api>> {
  const code = await (await fetchAsset(scriptUrl)).blob();
  signal?.throwIfAborted();
  const blobUrl = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  const worker = new Worker(blobUrl);
  const handle = createWorkerHandle(wrap<Api>(worker), () => {
    signal?.removeEventListener("abort", onAbort);
    worker.terminate();
    URL.revokeObjectURL(blobUrl);
  });
  const onAbort = (): void => handle.stop();
  signal?.addEventListener("abort", onAbort);
  worker.onerror = (event) => handle.stop(new Error(`a worker crashed: ${event.message ?? "no cause was given"}`));
  return handle;
}

/** Calls `operation` with a new worker, and stops the worker when `operation` settles or `signal` aborts. */
export async function withWorker<Api, T>(
  scriptUrl: string,
  signal: AbortSignal | undefined,
  operation: (worker: WorkerHandle<Api>) => Promise<T>,
): Promise<T> {
  const worker = await spawnWorker<Api>(scriptUrl, signal);
  try {
    return await operation(worker);
  } finally {
    worker.stop();
  }
}
