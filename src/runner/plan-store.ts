// Stores plans of every kind. A correction or an extension appends a plan, and the last one is current.
import type { AuditPlan } from "../audit/audit";
import { createUnionCodec } from "../batch/codec";
import type { Journal, BatchPlan } from "../batch/journal";
import { auditPlanCodec, judgePlanCodec } from "../audit/plan-codecs";
import type { JudgePlan } from "../audit/judge-plan";
import { type ClusterPlan, type ProposalPlan, clusterPlanCodec, proposalPlanCodec } from "../audit/clusters/plans";
import { type RubricTrialPlan, rubricTrialPlanCodec } from "../audit/rubric-trial";
import { driverPlanCodec, investigationPlanCodec, replayPlanCodec } from "../investigate/codecs";
import type { ExperimentPlan } from "../investigate/plans";
import type { JudgeTestPlan } from "../simulated/judge-test";
import { judgeTestPlanCodec } from "../simulated/judge-test-codec";
import { assertSupportedVersion } from "../util/format-version";

export type AnyPlan =
  AuditPlan | JudgePlan | ProposalPlan | ClusterPlan | RubricTrialPlan | JudgeTestPlan | ExperimentPlan;

export const PLAN_KEY = "plan";
/** Format 2 adds retries and per-model reply limits. A journal of format 1 is also valid in format 2. */
const JOURNAL_FORMAT = 2;

const planCodec = createUnionCodec<AnyPlan, "kind">(["kind", "kind"], {
  audit: auditPlanCodec,
  judge: judgePlanCodec,
  "cluster-proposal": proposalPlanCodec,
  cluster: clusterPlanCodec,
  "rubric-trial": rubricTrialPlanCodec,
  "judge-test": judgeTestPlanCodec,
  replay: replayPlanCodec,
  investigation: investigationPlanCodec,
  driver: driverPlanCodec,
});

export function encodePlanRecord(plan: BatchPlan): unknown {
  return { version: JOURNAL_FORMAT, plan: planCodec.encode(plan as AnyPlan) };
}

export function decodePlanRecord(record: unknown): BatchPlan {
  const stored = record as Record<string, unknown>;
  assertSupportedVersion("the batch", stored["version"], JOURNAL_FORMAT);
  return planCodec.decode(stored["plan"], "journal record plan");
}

export function savePlan(journal: Journal, plan: BatchPlan): Promise<void> {
  return journal.append(PLAN_KEY, encodePlanRecord(plan));
}

/** Undefined for an empty journal. */
export async function readPlan<P extends BatchPlan = BatchPlan>(journal: Journal): Promise<P | undefined> {
  const record = (await journal.read(PLAN_KEY)).at(-1);
  return record === undefined ? undefined : (decodePlanRecord(record) as P);
}
