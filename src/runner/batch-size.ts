import type { BatchPlan } from "../batch/journal";
import { MAX_BATCH_RUNS } from "../batch/limits";
import { countRuns } from "../audit/plan";
import { getMaxRunCount } from "../investigate/plans";
import { formatCount } from "../util/format";
import type { AnyPlan } from "./plan-store";

/** An upper bound for an investigation or a driver search. */
export function countPlannedRuns(input: BatchPlan): number {
  const plan = input as AnyPlan;
  if (plan.kind === "audit") return countRuns(plan.cells);
  if ("rows" in plan) return plan.rows.length;
  return plan.kind === "judge-test" ? plan.cases.length : getMaxRunCount(plan);
}

/** A sentence, if `plan` has more than `maxRunCount` runs. */
export function getBatchSizeError(plan: BatchPlan, maxRunCount: number): string | undefined {
  const runCount = countPlannedRuns(plan);
  if (runCount <= maxRunCount) return undefined;
  const advice = maxRunCount < MAX_BATCH_RUNS ? ` The command line runs up to ${formatCount(MAX_BATCH_RUNS)}.` : "";
  return `The batch has ${formatCount(runCount)} runs, and the limit is ${formatCount(maxRunCount)}.${advice}`;
}
