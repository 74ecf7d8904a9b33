// Conversations that have ended but have not been scored. They are rebuilt from stored replies, with no model call.
import { readCallRecords } from "../batch/call-records";
import { type Codec, opaqueCodec } from "../batch/codec";
import type { Job, JobRunner } from "../batch/job";
import { createJobModelClient } from "../batch/job-model-client";
import { readFirstJobResult, readJobResult } from "../batch/job-results";
import type { Journal, BatchPlan } from "../batch/journal";
import { getBatchName } from "../batch/batch-name";
import type { BatchHandler } from "../batch/batch-handler";
import type { Run } from "../audit/run";
import { writeRuns } from "../audit/run-study";
import type { FileStore } from "../util/files";
import type { Study } from "../study/study";
import { readPlan } from "./plan-store";

const UNSCORED_CAVEAT = "These conversations have ended but have not been scored. Resume the batch to score them.";

/** The replay has reached a call or a job with no stored outcome. */
class EndOfJournalError extends Error {}

function ignoreEndOfJournal(error: unknown): undefined {
  if (!(error instanceof EndOfJournalError)) throw error;
}

/** Returns the job's run if the stored replies complete its conversation. */
async function replayConversation(journal: Journal, job: Job<unknown>): Promise<Run | undefined> {
  const records = await readCallRecords(journal, job.id);
  if (job.isStep || !records.some(({ reply }) => reply)) return undefined;
  let unjudgedRun: Run | undefined;
  const client = createJobModelClient(records, {
    send: () => Promise.reject(new EndOfJournalError()),
    appendRecord: async () => {},
  });
  await job.work({ ...client, onUnjudgedRun: (run) => (unjudgedRun = run as Run) }).catch(ignoreEndOfJournal);
  return unjudgedRun;
}

/** The runs have no judgments, even where some rubrics have been scored. */
export async function readUnscoredRuns<P extends BatchPlan>(
  handler: BatchHandler<P>,
  journal: Journal,
): Promise<Run[]> {
  const runs: Run[] = [];
  const runner: JobRunner = {
    journal,
    async run<T>(jobs: Job<T>[], onResult?: (result: T, index: number) => void) {
      let isComplete = true;
      for (const [index, job] of jobs.entries()) {
        const { id, codec = opaqueCodec as Codec<T> } = job;
        if ((await readJobResult(journal, id, opaqueCodec)) === undefined) {
          isComplete = false;
          const run = await replayConversation(journal, job);
          if (run) runs.push(run);
        } else
          onResult?.((await (job.usesFirstResult ? readFirstJobResult : readJobResult)(journal, id, codec))!, index);
      }
      if (!isComplete) throw new EndOfJournalError();
    },
  };
  await handler.execute((await readPlan<P>(journal))!, runner).catch(ignoreEndOfJournal);
  return runs;
}

/** A separate study with no metric, so that these runs cannot count in any rate. Undefined if there are none. */
export async function writeUnscoredStudy<P extends BatchPlan>(
  handler: BatchHandler<P>,
  journal: Journal,
  store: FileStore,
): Promise<Study | undefined> {
  const plan = (await readPlan(journal))!;
  const setup = { title: `${getBatchName(plan)}: awaiting the judge`, caveats: [UNSCORED_CAVEAT] };
  return writeRuns(await readUnscoredRuns(handler, journal), store, { plan, rubrics: [], setup });
}
