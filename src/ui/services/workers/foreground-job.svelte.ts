import type { ImportProgress } from "../../../importers/import";

/** Runs one long task at a time. `JobDialog` shows its progress. */
export class ForegroundJob {
  title = $state<string>();
  progress = $state.raw<ImportProgress>();
  error = $state.raw<unknown>();
  /** Set while the task waits for the user to accept a warning. */
  warning = $state.raw<{ lines: string[]; acceptLabel: string; accept(): void }>();
  /** Settles when the running task has ended. */
  settled: Promise<unknown> = Promise.resolve();
  private controller?: AbortController;

  /** Resolves to undefined if `task` fails or is cancelled, or if another task is running. */
  async run<T>(title: string, task: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    if (this.title && !this.error) return undefined;
    const { signal } = (this.controller = new AbortController());
    [this.title, this.progress, this.error] = [title, undefined, undefined];
    try {
      const taskPromise = task(signal);
      this.settled = Promise.allSettled([taskPromise]);
      const result = await taskPromise;
      if (!signal.aborted) this.title = undefined;
      return result;
    } catch (error) {
      if (!signal.aborted) this.error = error;
      return undefined;
    }
  }

  /** Call from within `run`. Resolves if the user accepts, and rejects if they cancel the job. */
  confirmWarning(lines: string[], acceptLabel: string): Promise<void> {
    const { signal } = this.controller!;
    return new Promise<void>((accept, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      this.warning = { lines, acceptLabel, accept };
    }).finally(() => (this.warning = undefined));
  }

  close(): void {
    this.controller?.abort();
    [this.title, this.error] = [undefined, undefined];
  }
}
