// Starts or resumes a stored batch.
import { Batch, type BatchOptions } from "../batch/batch";
import { BatchInterruptedError } from "../batch/interrupted-error";
import type { Journal, BatchPlan } from "../batch/journal";
import type { BatchHandler } from "../batch/batch-handler";
import { type SpendingLimitChange, updateSpendingLimit } from "./spending-limit-store";
import { readPlan } from "./plan-store";
import { runPreflight } from "./preflight";
import { listPlanModels } from "./roles";
import { countPlannedRuns } from "./batch-size";

export interface OpenBatchOptions extends Omit<BatchOptions, "seed" | "cap"> {
  /** Only the amounts that the user has just given. */
  cap?: SpendingLimitChange;
}

/** The caller must hold the batch's lock. */
export async function openBatch(journal: Journal, options: OpenBatchOptions): Promise<Batch> {
  const plan = (await readPlan(journal))!;
  const spendingLimit = await updateSpendingLimit(journal, listPlanModels(plan), options.cap ?? {});
  const batch = await Batch.open(journal, { ...options, seed: plan.seed, cap: spendingLimit });
  batch.plannedRunCount = countPlannedRuns(plan);
  return batch;
}

/** Runs the preflight and then the jobs. Returns the `BatchInterruptedError` if the batch ends early. */
export async function executeBatch<P extends BatchPlan>(
  handler: BatchHandler<P>,
  batch: Batch,
  onPreflightPassed?: () => void | Promise<void>,
): Promise<BatchInterruptedError | undefined> {
  // After a refusal the batch is halted, so `execute` only counts the stored results and rejects.
  if (!(await runPreflight(batch))) await onPreflightPassed?.();
  try {
    await handler.execute((await readPlan<P>(batch.journal))!, batch);
  } catch (error) {
    if (error instanceof BatchInterruptedError) return error;
    throw error;
  }
  batch.plannedRunCount = 0;
  return undefined;
}
