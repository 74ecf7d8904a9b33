// The import worker's pool: further workers that run its own script, and that end when it does.
import { wrap } from "comlink";
import type { PoolWorker, WorkerFactory } from "../../../importers/parallel/pool";
import type * as poolTasks from "../../../importers/parallel/tasks";
import { createWorkerHandle } from "../../../util/worker-handle";

type PoolWorkerApi = typeof poolTasks & { initializeZstd(wasm: ArrayBuffer): Promise<void> };

export function createWorkerFactory(zstdWasm: ArrayBuffer): WorkerFactory {
  const spawn = (): PoolWorker => {
    const worker = new Worker(location.href);
    const handle = createWorkerHandle(wrap<PoolWorkerApi>(worker), () => worker.terminate());
    worker.onerror = (event) => {
      // Otherwise the error propagates to the page, which would stop the import worker.
      event.preventDefault();
      handle.stop();
    };
    // Messages are handled in order, so every task waits for this load.
    handle.call((api) => api.initializeZstd(zstdWasm)).catch(handle.stop);
    return handle;
  };
  return { coreCount: navigator.hardwareConcurrency, spawn };
}
