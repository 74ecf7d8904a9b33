import { proxy } from "comlink";
import script from "../../../../workers/run?worker&url";
import type { Journal } from "../../../batch/journal";
import type { Services } from "../../app/service-context";
import { fetchZstd, createFileSourceProxy } from "../../services/workers/send-study";
import { type WorkerHandle, withWorker } from "../../services/workers/spawn-worker";
import { retainStudy, createStudySource } from "../../services/session/session";
import type { StoredBatch } from "../../services/storage/batch-record";
import { findSourceStudy } from "./batch-source";
import { IS_PERSISTENT } from "../../services/storage/indexed-db";
import type * as tasks from "./run-tasks";

export type BatchWorker = WorkerHandle<typeof tasks>;

/** Calls `operation` with a new worker that has opened the batch, and then terminates the worker. */
export async function withBatchWorker<T>(
  { library, foregroundJob }: Services,
  batch: StoredBatch,
  journal: Journal,
  operation: (worker: BatchWorker) => Promise<T>,
): Promise<T> {
  const retention = new AbortController();
  try {
    return await withWorker(script, undefined, async (worker: BatchWorker) => {
      const sourceStudy = await findSourceStudy(library, batch);
      if (sourceStudy) await retainStudy(foregroundJob, sourceStudy, retention.signal);
      // Loaded before any model call, so that a failed download cannot prevent writing the study afterwards.
      await worker.call(async (api) => api.initializeZstd(await fetchZstd()));
      await worker.call((api) =>
        api.initializeBatchWorker(
          batch.id,
          IS_PERSISTENT ? undefined : proxy(journal),
          sourceStudy && createFileSourceProxy(createStudySource(sourceStudy)),
        ),
      );
      return operation(worker);
    });
  } finally {
    retention.abort();
  }
}
