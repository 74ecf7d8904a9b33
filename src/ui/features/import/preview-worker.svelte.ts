import type { Remote } from "comlink";
import type * as tasks from "../../services/workers/import-tasks";
import { type ImportWorker, spawnImportWorker } from "../../services/workers/import-worker";

/** Bounds catastrophic backtracking in a factor rule's pattern, and a mapping's expressions. */
const PREVIEW_TIMEOUT_MS = 10_000;

type Task<T> = (api: Remote<typeof tasks>) => Promise<T>;

/**
 * Call during component initialisation. Returns a function that runs a task in one import worker, which starts with
 * `initialize`. A task that times out fails with `timeoutCause`, and the next task gets a new worker.
 */
export function usePreviewWorker(initialize: Task<void>, timeoutCause: string): <T>(task: Task<T>) => Promise<T> {
  const controller = new AbortController();
  let workerPromise: Promise<ImportWorker> | undefined;

  async function startWorker(): Promise<ImportWorker> {
    const worker = await spawnImportWorker(controller.signal);
    await worker.call(initialize);
    return worker;
  }

  $effect(() => () => controller.abort());
  return async (task) => {
    const worker = await (workerPromise ??= startWorker()).catch((error) => {
      workerPromise = undefined;
      throw error;
    });
    const timer = setTimeout(() => {
      workerPromise = undefined;
      worker.stop(new Error(`${timeoutCause} (timeout: ${PREVIEW_TIMEOUT_MS} ms). Simplify it`));
    }, PREVIEW_TIMEOUT_MS);
    return worker.call(task).finally(() => clearTimeout(timer));
  };
}
