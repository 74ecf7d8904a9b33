// The journal's list of one job's results. A retry appends a `reopened` marker, and later a new result.
import type { Codec } from "./codec";
import { type Journal, RESULTS_KEY_PREFIX } from "./journal";

type StoredResult = { result: unknown } | { reopened: true };

function decodeResult<T>(stored: StoredResult | undefined, jobId: string, codec: Codec<T>): T | undefined {
  return stored && "result" in stored
    ? codec.decode(stored["result"], `journal record ${RESULTS_KEY_PREFIX}${jobId}`)
    : undefined;
}

/** Undefined if the job has not finished, or has been reopened. */
export async function readJobResult<T>(journal: Journal, jobId: string, codec: Codec<T>): Promise<T | undefined> {
  return decodeResult((await journal.read<StoredResult>(RESULTS_KEY_PREFIX + jobId)).at(-1), jobId, codec);
}

/** The result from before any retry. */
export async function readFirstJobResult<T>(journal: Journal, jobId: string, codec: Codec<T>): Promise<T | undefined> {
  return decodeResult((await journal.read<StoredResult>(RESULTS_KEY_PREFIX + jobId)).at(0), jobId, codec);
}

/** Yields the results of the finished jobs, one at a time. */
export async function* readJobResults<T>(
  journal: Journal,
  jobIds: Iterable<string>,
  codec: Codec<T>,
): AsyncGenerator<T> {
  for (const jobId of jobIds) {
    const result = await readJobResult(journal, jobId, codec);
    if (result !== undefined) yield result;
  }
}

export function appendJobResult<T>(journal: Journal, jobId: string, codec: Codec<T>, result: T): Promise<void> {
  return journal.append(RESULTS_KEY_PREFIX + jobId, { result: codec.encode(result) } satisfies StoredResult);
}

/** The next resume replays the job. */
export async function reopenJob(journal: Journal, jobId: string): Promise<void> {
  const latest = (await journal.read<StoredResult>(RESULTS_KEY_PREFIX + jobId)).at(-1);
  if (latest && "result" in latest)
    await journal.append(RESULTS_KEY_PREFIX + jobId, { reopened: true } satisfies StoredResult);
}
