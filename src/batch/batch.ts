import PQueue from "p-queue";
import type { ChatMessage, ModelError } from "../models/model";
import type { ActiveCallStatus } from "./active-call";
import { Budget, type SpendingLimit, type Spending } from "./budget";
import { appendCallRecord, listRetryableCalls, readAllCallRecords, readCallRecords } from "./call-records";
import { type SchedulerOptions, RequestScheduler } from "./request-scheduler";
import { type Codec, opaqueCodec } from "./codec";
import { FailurePolicy, JobDeferredError, type JobFailureState } from "./failure-policy";
import { BatchInterruptedError } from "./interrupted-error";
import type { Job, JobRunner } from "./job";
import { createJobModelClient } from "./job-model-client";
import { appendJobResult, readFirstJobResult, readJobResult } from "./job-results";
import type { Journal } from "./journal";
import { type ProbeSpec, Prober } from "./probe";

export interface BatchOptions extends SchedulerOptions {
  /** The plan's seed. */
  seed: string;
  /** Called before a request that has no stored outcome is sent. */
  onRequest?(job: string, conversation: string, messages: ChatMessage[]): void;
  /** Called for every reply, including stored ones, with the conversation up to and including it. */
  onReply?(job: string, conversation: string, messages: ChatMessage[]): void;
  /** Called for every job's result, including stored ones. */
  onResult?(job: string, result: unknown): void;
}

export interface BatchProgress {
  /** The number of planned runs. It is an upper bound until an adaptive experiment finishes. */
  total: number;
  done: number;
  /** The number of jobs that have a retryable failure. Absent in progress stored by earlier releases. */
  failed?: number;
  /** The number of calls in backoff. */
  retrying: number;
  spent: Spending;
}

/** Runs jobs so that no finished call is paid for twice. To resume, open the same journal and pass the same jobs. */
export class Batch implements JobRunner {
  /** The labels of the running jobs, by id. */
  readonly activeJobs = new Map<string, string>();
  /** A lower bound on `progress.total`, for work that submits its jobs in rounds. */
  plannedRunCount = 0;
  private readonly scheduler: RequestScheduler;
  private readonly prober: Prober;
  private readonly failurePolicy: FailurePolicy;
  private submittedRunCount = 0;
  private finishedRunCount = 0;

  private constructor(
    readonly journal: Journal,
    private readonly options: BatchOptions,
    private readonly budget: Budget,
    private readonly failedJobIds: Set<string>,
  ) {
    this.scheduler = new RequestScheduler(options, budget);
    this.prober = new Prober(this.scheduler, journal, options.seed);
    this.failurePolicy = new FailurePolicy(this.scheduler, this.prober);
  }

  /** The caller must hold the batch's lock. */
  static async open(journal: Journal, options: BatchOptions): Promise<Batch> {
    const budget = new Budget(options.cap);
    const failedJobIds = new Set<string>();
    for await (const [jobId, records] of readAllCallRecords(journal)) {
      budget.restore(records);
      if (listRetryableCalls(records).length > 0) failedJobIds.add(jobId);
    }
    return new Batch(journal, options, budget, failedJobIds);
  }

  get cap(): SpendingLimit {
    return this.options.cap;
  }

  get progress(): BatchProgress {
    return {
      total: Math.max(this.plannedRunCount, this.submittedRunCount),
      done: this.finishedRunCount,
      failed: this.failedJobIds.size,
      retrying: this.scheduler.retrying,
      spent: this.budget.spent,
    };
  }

  get activeCalls(): ActiveCallStatus[] {
    return this.scheduler.activeCalls;
  }

  /** Calls in flight finish first, unless they are idle for `pauseTimeoutMs`. */
  pause(): void {
    this.scheduler.pause(new BatchInterruptedError("paused", "Paused."));
  }

  /** Calls in flight are aborted. */
  stop(): void {
    this.scheduler.abort(new BatchInterruptedError("stopped", "Stopped."));
  }

  /** No further call starts, and `run` rejects with the first `cause`. Returns that cause. */
  halt(cause: unknown): unknown {
    return this.scheduler.halt(cause);
  }

  probeModel(spec: ProbeSpec): Promise<ModelError | undefined> {
    return this.prober.probeModel(spec);
  }

  async run<T>(jobs: Job<T>[], onResult?: (result: T, index: number) => void): Promise<void> {
    this.submittedRunCount += jobs.filter(({ isStep }) => !isStep).length;
    // More jobs than calls, so that one is ready while another stores its reply.
    const queue = new PQueue({ concurrency: Math.floor(this.options.concurrency * 1.25) });
    const deferred = new Map<number, JobFailureState>();
    let isInterrupted = false;
    const enqueueJob = (index: number, state: JobFailureState): void =>
      void queue.add(async () => {
        try {
          const result = await this.resolveJob(jobs[index], state);
          onResult?.(result, index);
        } catch (error) {
          if (error instanceof JobDeferredError) return void deferred.set(index, state);
          isInterrupted = true;
          this.scheduler.halt(error);
        }
      });
    for (const index of jobs.keys()) enqueueJob(index, { wasDeferredEarlier: false, isLastPass: false });
    await queue.onIdle();
    for (const [index, state] of deferred) enqueueJob(index, { ...state, isLastPass: true });
    await queue.onIdle();
    if (isInterrupted) throw this.scheduler.halted;
  }

  /** Like `run`, for results that all fit in memory. They are in the order of `jobs`. */
  async results<T>(jobs: Job<T>[]): Promise<T[]> {
    const results: T[] = [];
    await this.run(jobs, (result, index) => (results[index] = result));
    return results;
  }

  private async resolveJob<T>(job: Job<T>, state: JobFailureState): Promise<T> {
    const { id, codec = opaqueCodec as Codec<T> } = job;
    let result = await readJobResult(this.journal, id, codec);
    if (result === undefined) {
      result = await this.executeJob(job, state);
      await appendJobResult(this.journal, id, codec, result);
    }
    if (!job.isStep) this.finishedRunCount++;
    this.options.onResult?.(id, result);
    return job.usesFirstResult ? (await readFirstJobResult(this.journal, id, codec))! : result;
  }

  private async executeJob<T>({ id, label = id, work }: Job<T>, state: JobFailureState): Promise<T> {
    if (this.scheduler.halted) throw this.scheduler.halted;
    const { seed, onRequest, onReply } = this.options;
    const records = await readCallRecords(this.journal, id);
    if (!state.isLastPass) state.wasDeferredEarlier = records.some(({ deferred }) => deferred);
    const pendingCalls: Promise<unknown>[] = [];
    let hasEnded = false;
    const client = createJobModelClient(records, {
      send: (conversation, model, jobRequest, appendEvent) => {
        if (hasEnded) throw new JobDeferredError(`job ${id} has ended`);
        onRequest?.(id, conversation, jobRequest.messages);
        const request = { ...jobRequest, conversation: `${seed}/${id}/${conversation}` };
        const pending = this.failurePolicy.call({ job: id, label, conversation, model, request, appendEvent }, state);
        pendingCalls.push(pending);
        return pending;
      },
      appendRecord: (record) =>
        // The job may already have ended with another error, which would hide this one.
        appendCallRecord(this.journal, id, record).catch((error: unknown) =>
          Promise.reject(this.scheduler.halt(error)),
        ),
      onReply: (conversation, messages) => onReply?.(id, conversation, messages),
    });
    this.activeJobs.set(id, label);
    try {
      return await work(client);
    } finally {
      // One conversation can throw while others are in flight. Their replies are stored before the job is replayed.
      hasEnded = true;
      await Promise.allSettled(pendingCalls);
      this.activeJobs.delete(id);
      if (listRetryableCalls(records).length > 0) this.failedJobIds.add(id);
      else this.failedJobIds.delete(id);
    }
  }
}
