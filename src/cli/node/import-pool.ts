import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { wrap } from "comlink";
import nodeEndpoint from "comlink/dist/esm/node-adapter";
import type { PoolWorker, WorkerFactory } from "../../importers/parallel/pool";
import { createWorkerHandle } from "../../util/worker-handle";

/** Beside this module in the bundle (see vite.config.ts). */
const WORKER_FILE = "import-worker.js";
/** The stack is no larger than the main thread's, so that JSON that is too deep for one is too deep for both. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 24, stackSizeMb: 1 };

export function createWorkerFactory(): WorkerFactory {
  const { GRAMSCOPE_THREADS: threads } = process.env;
  if (threads && !/^[1-9]\d*$/.test(threads))
    throw new Error(`GRAMSCOPE_THREADS is "${threads}"; expected a whole number of at least 1`);
  return { coreCount: threads ? Number(threads) : availableParallelism(), spawn: spawnWorker };
}

function spawnWorker(): PoolWorker {
  const worker = new Worker(new URL(WORKER_FILE, import.meta.url), { resourceLimits: RESOURCE_LIMITS });
  const handle: PoolWorker = createWorkerHandle(wrap(nodeEndpoint(worker)), () => void worker.terminate());
  worker.on("error", handle.stop).on("exit", () => handle.stop());
  return handle;
}
