import type { Codec } from "./codec";
import type { JobModelClient } from "./job-model-client";
import type { Journal } from "./journal";

export interface Job<T> {
  /** Unique in the batch, and stable across resumes. */
  id: string;
  /** Displayed while the job runs. */
  label?: string;
  /** Serialises the result. Required unless the result is a JSON scalar. */
  codec?: Codec<T>;
  /** The job produces no trajectory, so progress does not count it. */
  isStep?: boolean;
  /** Later jobs are derived from the result, so callers keep receiving the first one even after a retry. */
  usesFirstResult?: boolean;
  /** A resume runs this again with the stored replies, so it must depend on nothing else. */
  work(client: JobModelClient): Promise<T>;
}

/** The part of a batch that `BatchHandler.execute` uses. */
export interface JobRunner {
  readonly journal: Journal;
  /** Starts `jobs` in order. Rejects with `BatchInterruptedError` or a job's error, once no call is in flight. */
  run<T>(jobs: Job<T>[], onResult?: (result: T, index: number) => void): Promise<void>;
}
