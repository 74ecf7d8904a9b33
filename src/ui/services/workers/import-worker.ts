import script from "../../../../workers/import?worker&url";
import type * as tasks from "./import-tasks";
import { fetchZstd } from "./send-study";
import { type WorkerHandle, spawnWorker, withWorker } from "./spawn-worker";

export type ImportWorker = WorkerHandle<typeof tasks>;

async function initializeWorker(worker: ImportWorker): Promise<ImportWorker> {
  await worker.call(async (api) => api.initializeZstd(await fetchZstd()));
  return worker;
}

/** An import worker that runs until `signal` aborts. */
export async function spawnImportWorker(signal: AbortSignal): Promise<ImportWorker> {
  return initializeWorker(await spawnWorker(script, signal));
}

export function withImportWorker<T>(signal: AbortSignal, operation: (worker: ImportWorker) => Promise<T>): Promise<T> {
  return withWorker(script, signal, async (worker: ImportWorker) => operation(await initializeWorker(worker)));
}
