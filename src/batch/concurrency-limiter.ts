import PQueue from "p-queue";

/** Limits concurrent calls to one account. A rate limit halves the limit; each window of successes adds one. */
export class AdaptiveConcurrencyLimiter {
  private readonly queue: PQueue;
  private concurrencyLimit: number;
  /** Counts the reductions, so that rate limits on calls that were already in flight cause only one. */
  private generation = 0;

  constructor(private readonly maxConcurrency: number) {
    this.concurrencyLimit = maxConcurrency;
    this.queue = new PQueue({ concurrency: maxConcurrency });
  }

  get concurrency(): number {
    return this.queue.concurrency;
  }

  run<T>(call: () => Promise<T>, isRateLimited: (outcome: T) => boolean): Promise<T> {
    return this.queue.add(async () => {
      const generation = this.generation;
      const outcome = await call();
      if (!isRateLimited(outcome)) this.setConcurrencyLimit(this.concurrencyLimit + 1 / this.concurrencyLimit);
      else if (generation === this.generation) {
        this.generation++;
        this.setConcurrencyLimit(this.concurrencyLimit / 2);
      }
      return outcome;
    });
  }

  private setConcurrencyLimit(concurrencyLimit: number): void {
    this.concurrencyLimit = Math.max(1, Math.min(this.maxConcurrency, concurrencyLimit));
    this.queue.concurrency = Math.floor(this.concurrencyLimit);
  }
}
