import { type Journal, type BatchPlan, RESULTS_KEY_PREFIX } from "../../../batch/journal";
import { readPlan } from "../../../runner/plan-store";
import { readScoredResult } from "../../../runner/results";
import { type RunSummary, summarizeRun } from "./running-rates";

/** Each read waits behind the worker's pending writes, so sequential reads would fall behind a fast batch. */
const MAX_CONCURRENT_READS = 64;

/** A retry can replace only a result that has an error or lacks a score. */
function isReplaceable(summary: RunSummary | undefined): boolean {
  return !summary || summary.status === "error" || [...summary.scores.values()].some(({ value }) => value === null);
}

/** The finished runs of one batch, read from its journal once each. */
export class RunSummaries {
  list = $state.raw<RunSummary[]>([]);
  /** Undefined for a job that has no run: a step of an experiment, or a run that was reopened for a retry. */
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- `list` is updated once for each read.
  private readonly byJob = new Map<string, RunSummary | undefined>();
  /** Job ids queued while an earlier read is in progress. */
  private readonly pendingJobs: string[] = [];
  private plan?: BatchPlan;
  /** Reads are sequential, so that an earlier one cannot overwrite a later one's result. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly journal: Journal) {}

  /** Reads the results of `jobs`, which have just finished. */
  addJobs(jobs: string[]): Promise<void> {
    this.pendingJobs.push(...jobs);
    return this.readJobs(async () => this.pendingJobs.splice(0).filter((job) => isReplaceable(this.byJob.get(job))));
  }

  /** Reads only unseen results. Used to poll a batch that another tab is running. */
  readNew(): Promise<void> {
    return this.readJobs(async () => (await this.listJobs()).filter((job) => !this.byJob.has(job)));
  }

  /** Reads unseen results, and those that a retry may have reopened or replaced. */
  readAll(): Promise<void> {
    return this.readJobs(async () => (await this.listJobs()).filter((job) => isReplaceable(this.byJob.get(job))));
  }

  private async listJobs(): Promise<string[]> {
    return (await this.journal.keys())
      .filter((key) => key.startsWith(RESULTS_KEY_PREFIX))
      .map((key) => key.slice(RESULTS_KEY_PREFIX.length));
  }

  private readJobs(selectJobs: () => Promise<string[]>): Promise<void> {
    const pendingRead = this.queue.then(async () => {
      const jobs = await selectJobs();
      if (jobs.length === 0) return;
      const plan = (this.plan ??= (await readPlan(this.journal))!);
      const readSummary = async (job: string): Promise<RunSummary | undefined> => {
        const result = await readScoredResult(this.journal, job);
        return result && summarizeRun(plan, job, result);
      };
      for (let start = 0; start < jobs.length; start += MAX_CONCURRENT_READS) {
        const chunk = jobs.slice(start, start + MAX_CONCURRENT_READS);
        const summaries = await Promise.all(chunk.map(readSummary));
        for (const [index, job] of chunk.entries()) this.byJob.set(job, summaries[index]);
      }
      this.list = [...this.byJob.values()].filter((summary) => summary !== undefined);
    });
    this.queue = pendingRead.catch(() => {});
    return pendingRead;
  }
}
