import { type Remote, proxy } from "comlink";
import type { BatchProgress } from "../../../batch/batch";
import { type Journal, createMemoryJournal } from "../../../batch/journal";
import type { ChatMessage } from "../../../models/model";
import { listPlanModels } from "../../../runner/roles";
import type { StudySummary } from "../../../study/catalogue";
import { getErrorMessage } from "../../../util/errors";
import { toSlug } from "../../../util/format";
import type { Services } from "../../app/service-context";
import { downloadBlob } from "../../services/download";
import { downloadStudyZip } from "../import/study-actions";
import type { BatchRunOutcome, StoredBatch } from "../../services/storage/batch-record";
import { unpinSourceStudy } from "./batch-source";
import { openStoredJournal, readBatch, removeBatch, storeBatch } from "../../services/storage/batch-storage";
import { IS_PERSISTENT } from "../../services/storage/indexed-db";
import { findBatchStudy, writeBatchStudy } from "./batch-study";
import { type BatchWorker, withBatchWorker } from "./batch-worker";
import type { LimitChanges } from "../../services/batch-limits";
import { RunSummaries } from "./run-summaries.svelte";
import type * as tasks from "./run-tasks";

const SNAPSHOT_INTERVAL_MS = 250;
const ZERO_AMOUNT = { dollars: 0, tokens: 0 };
const INITIAL_PROGRESS: BatchProgress = {
  total: 0,
  done: 0,
  retrying: 0,
  spent: { ...ZERO_AMOUNT, calls: 0, unpriced: false, unconfirmedUsage: ZERO_AMOUNT },
};

export const getBatchLockName = (id: string): string => `gramscope-batch-${id}`;

export interface BatchRunOptions {
  limitChanges?: LimitChanges;
  modelChanges?: tasks.BatchChanges["models"];
  retriesFailedJobs?: boolean;
  /** Called once every model has answered, before the first run starts. */
  onPreflightPassed?(): void;
}

/** Runs one batch in a worker, independently of the current route. */
export class BatchController {
  readonly id: string;
  readonly journal: Journal;
  readonly summaries: RunSummaries;
  stored: StoredBatch;
  phase = $state<"idle" | "running" | "interrupting" | "writing">("idle");
  isLockedByOtherTab = $state(false);
  /** Undefined unless the batch is running in this tab. */
  snapshot = $state.raw<tasks.BatchSnapshot>();
  /** The error of the last operation. */
  error = $state.raw<unknown>();
  /** The conflict that made the last write create a separate study instead of updating the previous one. */
  studyConflict = $state<string>();
  /** Retained because `interrupt` can be called before `worker` exists. */
  private interruptMode: "pause" | "stop" = "pause";
  private worker?: BatchWorker;

  constructor(
    private readonly services: Services,
    stored: StoredBatch,
  ) {
    this.id = stored.id;
    this.stored = $state.raw(stored);
    this.journal = IS_PERSISTENT ? openStoredJournal(stored.id) : createMemoryJournal();
    this.summaries = new RunSummaries(this.journal);
  }

  get progress(): BatchProgress {
    return this.stored.progress ?? INITIAL_PROGRESS;
  }

  get isIdle(): boolean {
    return this.phase === "idle" && !this.isLockedByOtherTab;
  }

  get isFinished(): boolean {
    return this.stored.outcome?.reason === "finished";
  }

  /** Undefined unless the library has a study that contains every finished run. */
  get study(): StudySummary | undefined {
    return this.stored.writtenRunCount === this.progress.done
      ? findBatchStudy(this.services.library, this.stored)
      : undefined;
  }

  /** Starts or resumes the batch with the current API keys. Resolves when it finishes, fails or is interrupted. */
  run({ limitChanges, modelChanges = [], retriesFailedJobs, onPreflightPassed }: BatchRunOptions = {}): Promise<void> {
    return this.withExclusiveWorker("running", async (worker) => {
      // Cleared first, because a retry can change the results without changing their count.
      await this.update({ writtenRunCount: undefined });
      if (modelChanges.length > 0) await this.applyChanges(worker, { models: modelChanges });
      if (retriesFailedJobs) await worker.call((api) => api.reopenFailedJobs());
      const { cap: spendingLimit } = this.stored.limits;
      const concurrency = limitChanges?.concurrency ?? this.stored.limits.concurrency;
      await this.update({ limits: { cap: spendingLimit, concurrency }, outcome: undefined });
      await this.summaries.readAll();

      // The first release's journals hold no cap, so the record's is passed too.
      const limits = { cap: { ...spendingLimit, ...limitChanges?.cap }, concurrency };
      const credentials = this.services.apiKeys.getCredentials(this.stored.models);
      // Errors are ignored here: the final poll below reports a persistent one.
      const timer = setInterval(() => void this.poll(worker).catch(() => {}), SNAPSHOT_INTERVAL_MS);
      const onPassed = proxy(() => onPreflightPassed?.());
      const outcome = await worker
        .call((api) => api.executeOpenBatch(limits, credentials, onPassed))
        .catch((error): BatchRunOutcome => ({ reason: "failed", message: getErrorMessage(error) }));
      clearInterval(timer);
      await this.poll(worker, { outcome });
      await this.summaries.readAll();
      const hasEnded = outcome.reason === "finished" || outcome.reason === "stopped";
      if (hasEnded && IS_PERSISTENT && this.summaries.list.length > 0) await this.writeStudy(worker);
    });
  }

  /** `pause` lets calls in flight finish. `stop` aborts them. */
  async interrupt(mode: "pause" | "stop"): Promise<void> {
    if (this.phase !== "running" && this.phase !== "interrupting") return;
    [this.phase, this.interruptMode] = ["interrupting", mode];
    await this.worker?.call((api) => api.interruptBatch(mode));
  }

  /** A blank `name` restores the default title. Also renames the study, unless its config sets a title. */
  async rename(name: string): Promise<void> {
    if (this.phase === "running" && this.worker) {
      this.error = undefined;
      return this.applyChanges(this.worker, { name }).catch((error) => void (this.error = error));
    }
    await this.withExclusiveWorker("writing", async (worker) => {
      await this.applyChanges(worker, { name });
      if (findBatchStudy(this.services.library, this.stored) && this.summaries.list.length > 0)
        await this.writeStudy(worker);
    });
  }

  /** Writes a study of the finished runs if `study` is undefined. Needs no API key and calls no model. */
  async ensureStudy(): Promise<StudySummary | undefined> {
    if (!this.study) await this.withExclusiveWorker("writing", (worker) => this.writeStudy(worker));
    return this.study;
  }

  async downloadStudy(): Promise<void> {
    const { study } = this;
    if (study) return downloadStudyZip(this.services, study);
    await this.downloadZip(toSlug(this.stored.title), (api) => api.zipFinishedRuns());
  }

  downloadUnjudgedRuns(): Promise<void> {
    return this.downloadZip(`${toSlug(this.stored.title)}-unjudged`, (api) => api.zipUnjudgedRuns());
  }

  /** Deletes the batch but not its study. Returns false on an error, or if another tab holds the lock. */
  async remove(): Promise<boolean> {
    await this.withLock(async () => {
      await removeBatch(this.id);
      await unpinSourceStudy(this.stored);
    });
    return !this.error && !this.isLockedByOtherTab;
  }

  /** Undefined once the job has ended. */
  async getMessages(job: string): Promise<ChatMessage[] | undefined> {
    return this.worker?.call((api) => api.getMessages(job)).catch(() => undefined);
  }

  private downloadZip(name: string, createZip: (api: Remote<typeof tasks>) => Promise<Blob>): Promise<void> {
    return this.withExclusiveWorker("writing", async (worker) =>
      downloadBlob(`${name}.zip`, await worker.call(createZip)),
    );
  }

  private async applyChanges(worker: BatchWorker, changes: tasks.BatchChanges): Promise<void> {
    const plan = await worker.call((api) => api.applyBatchChanges(changes));
    await this.update({ title: plan.name ?? plan.title, models: listPlanModels(plan) });
  }

  private async poll(worker: BatchWorker, changes: Partial<StoredBatch> = {}): Promise<void> {
    // A crashed worker returns no snapshot, but `changes` must still be stored.
    const snapshot = await worker.call((api) => api.getSnapshot()).catch(() => undefined);
    if (!snapshot) return this.update(changes);
    this.snapshot = snapshot;
    const { progress, cap: spendingLimit, finishedJobs } = snapshot;
    await Promise.all([
      this.update({ ...changes, progress, limits: { ...this.stored.limits, cap: spendingLimit } }),
      this.summaries.addJobs(finishedJobs),
    ]);
  }

  private async writeStudy(worker: BatchWorker): Promise<void> {
    this.phase = "writing";
    const { studyId, generatedStudy, conflict } = await writeBatchStudy(this.services.library, this.stored, worker);
    this.studyConflict = conflict;
    await this.update({ studyId, generatedStudy, writtenRunCount: this.progress.done });
    if (this.isFinished && !this.progress.failed) await unpinSourceStudy(this.stored);
  }

  private async update(changes: Partial<StoredBatch>): Promise<void> {
    await storeBatch((this.stored = { ...this.stored, ...changes }));
  }

  private async withExclusiveWorker(
    phase: BatchController["phase"],
    operation: (worker: BatchWorker) => Promise<void>,
  ): Promise<void> {
    if (this.phase !== "idle") return;
    this.phase = phase;
    const confirmUnload = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", confirmUnload);
    await this.withLock(async () => {
      // Another tab may have changed its cap or models, or removed it.
      if (IS_PERSISTENT) this.stored = await readBatch(this.id);
      await withBatchWorker(this.services, this.stored, this.journal, async (worker) => {
        this.worker = worker;
        if (this.phase === "interrupting") await this.interrupt(this.interruptMode);
        await operation(worker);
      });
    });
    removeEventListener("beforeunload", confirmUnload);
    [this.phase, this.snapshot, this.worker] = ["idle", undefined, undefined];
  }

  /** Skips `operation` if another tab holds the lock: two tabs running one batch would pay for every call twice. */
  private async withLock(operation: () => Promise<void>): Promise<void> {
    this.error = undefined;
    try {
      await navigator.locks.request(getBatchLockName(this.id), { ifAvailable: true }, async (lock) => {
        this.isLockedByOtherTab = !lock;
        if (lock) await operation();
      });
    } catch (error) {
      this.error = error;
    }
  }
}
