import { readJobResult } from "../../../batch/job-results";
import type { Journal } from "../../../batch/journal";
import type { Run } from "../../../audit/run";
import { runCodec } from "../../../audit/run-codec";
import type { ExperimentPlan } from "../../../investigate/plans";
import { type ExperimentReport, readExperimentReport } from "../../../investigate/report";
import { listRunJobIds } from "../../../investigate/results";
import { readPlan } from "../../../runner/plan-store";

/**
 * For a report that is read repeatedly as a batch runs: each run is read once, and its text is not retained. A retry
 * replaces results, so it needs a new reader.
 */
export function createReportReader(journal: Journal): () => Promise<ExperimentReport> {
  const runsByJobId = new Map<string, Run>();
  async function* readCachedRuns(): AsyncGenerator<Run> {
    for (const jobId of await listRunJobIds(journal)) {
      const run = runsByJobId.get(jobId) ?? (await readJobResult(journal, jobId, runCodec));
      // A retry has reopened the job.
      if (!run) continue;
      runsByJobId.set(jobId, { ...run, transcript: { ...run.transcript, seed: "", messages: [], tools: [] } });
      yield run;
    }
  }
  return async () => readExperimentReport((await readPlan<ExperimentPlan>(journal))!, journal, readCachedRuns());
}
