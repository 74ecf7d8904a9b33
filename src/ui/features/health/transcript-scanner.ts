import { proxy } from "comlink";
import workerUrl from "../../../../workers/health?worker&url";
import type { StudyScanResults } from "../../../analysis/health/transcripts";
import type { Study } from "../../../study/study";
import { createFileSourceProxy, toTransferredStudy } from "../../services/workers/send-study";
import { type WorkerHandle, withWorker } from "../../services/workers/spawn-worker";
import type * as tasks from "./health-tasks";

/** Scans a study's transcripts for the health checks in a worker, and caches the result per open study. */
export class TranscriptScanner {
  private readonly resultsByStudy = new WeakMap<Study, StudyScanResults>();

  async scan(study: Study, signal: AbortSignal, onProgress: (scannedCount: number) => void): Promise<StudyScanResults> {
    const cachedResults = this.resultsByStudy.get(study);
    if (cachedResults) return cachedResults;
    const transferredStudy = await toTransferredStudy(study);
    const results = await withWorker(workerUrl, signal, (worker: WorkerHandle<typeof tasks>) =>
      worker.call((api) =>
        api.runTranscriptScan(transferredStudy, createFileSourceProxy(study.source), proxy(onProgress)),
      ),
    );
    // Results with read errors are not cached, since a retry may succeed.
    if (!results.unreadable.some(({ problem }) => problem)) this.resultsByStudy.set(study, results);
    return results;
  }
}
