import { opaqueCodec } from "../batch/codec";
import { readJobResult } from "../batch/job-results";
import { type Journal, RESULTS_KEY_PREFIX } from "../batch/journal";
import type { RejudgeResult } from "../audit/judge-plan";
import type { Run } from "../audit/run";
import { rejudgeResultCodec, runCodec } from "../audit/run-codec";

/** The current result of a job in a batch of any kind. Undefined if the job is unfinished or produces no trajectory. */
export async function readScoredResult(journal: Journal, jobId: string): Promise<Run | RejudgeResult | undefined> {
  const stored: object = Object(await readJobResult(journal, jobId, opaqueCodec));
  const codec = "transcript" in stored ? runCodec : "judgments" in stored ? rejudgeResultCodec : undefined;
  return codec?.decode(stored, `journal record ${RESULTS_KEY_PREFIX}${jobId}`);
}
