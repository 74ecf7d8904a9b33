import { type Remote, proxy } from "comlink";
import script from "../../../../workers/search?worker&url";
import { REGEX_TIMEOUT_SECONDS, createRegexTimeoutError } from "../../../search/regex-timeout";
import { type WorkerHandle, withWorker } from "../workers/spawn-worker";
import type * as tasks from "./search-tasks";

/** Runs `task` in a new worker, which stops when `task` settles, `signal` aborts or a regular expression times out. */
export function runInSearchWorker<T>(
  signal: AbortSignal,
  task: (api: Remote<typeof tasks>, onRegexChange: tasks.RegexListener) => Promise<T>,
): Promise<T> {
  return withWorker(script, signal, (worker: WorkerHandle<typeof tasks>) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const onRegexChange: tasks.RegexListener = (runningSearch) => {
      clearTimeout(timer);
      if (runningSearch)
        timer = setTimeout(() => worker.stop(createRegexTimeoutError(runningSearch)), REGEX_TIMEOUT_SECONDS * 1000);
    };
    return worker.call((api) => task(api, proxy(onRegexChange))).finally(() => clearTimeout(timer));
  });
}
