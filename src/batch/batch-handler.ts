import type { FileStore } from "../util/files";
import type { Study } from "../study/study";
import type { JobRunner } from "./job";
import type { Journal, BatchPlan } from "./journal";

/** Implements one kind of batch. The caller supplies the lock, the journal, credentials and progress display. */
export interface BatchHandler<P extends BatchPlan = BatchPlan> {
  /** Called again, from the start, at each resume. */
  execute(plan: P, runner: JobRunner): Promise<void>;
  /** Writes the finished jobs as a study, with no model call. Undefined if no job has finished. */
  write(plan: P, journal: Journal, store: FileStore): Promise<Study | undefined>;
}
