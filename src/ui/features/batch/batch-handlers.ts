import type { BatchHandler } from "../../../batch/batch-handler";
import { AUDIT_HANDLER } from "../../../audit/plan";
import { createRejudgeHandler } from "../../../audit/rejudge";
import { createClusterHandler } from "../../../audit/clusters/assign";
import { createProposalHandler } from "../../../audit/clusters/propose";
import { createRubricTrialHandler } from "../../../audit/rubric-trial";
import { JUDGE_TEST_HANDLER } from "../../../simulated/judge-test";
import { EXPERIMENT_HANDLER } from "../../../investigate/experiment-handler";
import type { Study } from "../../../study/study";

/** By `BatchPlan.kind`. A handler that reads a study calls `openSourceStudy`. */
export const BATCH_HANDLER_FACTORIES: Record<
  string,
  (openSourceStudy: () => Promise<Study>) => BatchHandler | Promise<BatchHandler>
> = {
  audit: () => AUDIT_HANDLER,
  "judge-test": () => JUDGE_TEST_HANDLER,
  judge: async (openSourceStudy) => createRejudgeHandler(await openSourceStudy()),
  "cluster-proposal": async (openSourceStudy) => createProposalHandler(await openSourceStudy()),
  cluster: async (openSourceStudy) => createClusterHandler(await openSourceStudy()),
  "rubric-trial": async (openSourceStudy) => createRubricTrialHandler(await openSourceStudy()),
  replay: () => EXPERIMENT_HANDLER,
  investigation: () => EXPERIMENT_HANDLER,
  driver: () => EXPERIMENT_HANDLER,
};
