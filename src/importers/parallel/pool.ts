// The worker threads of one import. The platform starts them, and each exposes `tasks.ts`.
import type { Remote } from "comlink";
import { least, sum } from "d3-array";
import type { InputFile } from "../../util/files";
import type { WorkerHandle } from "../../util/worker-handle";
import type * as tasks from "./tasks";

/** Each takes about 70 MB, and beyond four the importing thread is the bottleneck. */
const MAX_WORKER_COUNT = 4;
/** Below about a second of work, starting and warming up workers takes longer than they save. */
const MIN_TEXT_BYTES = 16 * 2 ** 20;
const TYPICAL_COMPRESSION_RATIO = 4;
/** Opening a file takes about as long as converting this much text. */
const FILE_OVERHEAD_BYTES = 8 * 2 ** 10;

export type PoolTasks = Remote<typeof tasks>;

export type PoolWorker = WorkerHandle<typeof tasks>;

export interface WorkerFactory {
  coreCount: number;
  spawn(): PoolWorker;
}

/** The size of uncompressed JSON that takes as long to import as `file`. */
export function estimateTextBytes({ path, size }: InputFile): number {
  return FILE_OVERHEAD_BYTES + size * (/\.(eval|gz|gzip|zst|parquet)$/i.test(path) ? TYPICAL_COMPRESSION_RATIO : 1);
}

/** Undefined if `files` are imported sooner on one thread. */
export function createImportPool(files: InputFile[], factory: WorkerFactory | undefined): ImportPool | undefined {
  if (!factory || factory.coreCount < 2 || sum(files, estimateTextBytes) < MIN_TEXT_BYTES) return undefined;
  return new ImportPool(Math.min(factory.coreCount, MAX_WORKER_COUNT), factory.spawn);
}

export class ImportPool {
  private workers?: { worker: PoolWorker; taskCount: number }[];
  private isStopped = false;

  constructor(
    readonly workerCount: number,
    private readonly spawn: () => PoolWorker,
  ) {}

  /**
   * Calls `operation` with the least busy worker. The first call starts the workers. Gives undefined on any failure:
   * the caller then does the work itself, so that a worker's crash is never reported as damage to a file.
   */
  async tryRun<T>(operation: (api: PoolTasks) => Promise<T>): Promise<T | undefined> {
    if (this.isStopped) return undefined;
    try {
      this.workers ??= Array.from({ length: this.workerCount }, () => ({ worker: this.spawn(), taskCount: 0 }));
      const entry = least(this.workers, ({ taskCount }) => taskCount)!;
      entry.taskCount++;
      return await entry.worker.call(operation).finally(() => entry.taskCount--);
    } catch {
      return undefined;
    }
  }

  stop(): void {
    this.isStopped = true;
    for (const { worker } of this.workers ?? []) worker.stop();
  }
}
