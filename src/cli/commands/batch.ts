// Runs any kind of batch from the command line.
import type { BatchProgress } from "../../batch/batch";
import { type SpendingLimit, describeSpending, formatDollars } from "../../batch/budget";
import { DEFAULT_SPENDING_LIMIT } from "../../batch/default-spending-limit";
import type { BatchInterruptedError } from "../../batch/interrupted-error";
import type { Journal, BatchPlan } from "../../batch/journal";
import type { BatchHandler } from "../../batch/batch-handler";
import { type ModelOptions, type ModelConfig, isHostedModel } from "../../models/model-config";
import { readEnvCredentials } from "../../models/credentials";
import { MONITORING_NOTICE } from "../../models/presets";
import { retryFailedJobs } from "../../runner/batch-state";
import { readSpendingLimit } from "../../runner/spending-limit-store";
import { executeBatch, openBatch } from "../../runner/execute";
import { listPlanModels } from "../../runner/roles";
import { connectAnyModel } from "../../simulated/connect";
import { formatCount, formatPlural } from "../../util/format";
import { type BatchStudies, lockBatchDirectory, writeBatchStudies } from "../node/batch-directory";
import { type PlanReconciler, hideServerUrls, resolvePlan } from "./batch-plan";
import { monitorBatch } from "./output/batch-progress";
import { modelFetch } from "../node/model-fetch";
import type { EstimateFlags } from "./output/cost-estimate";
import { withErrorContext, printWarning } from "../node/output";

export interface BatchFlags extends EstimateFlags, ModelOptions {
  out: string;
  name?: string;
  maxCost?: number;
  maxTokens?: number;
  concurrency: number;
  retryFailed?: boolean;
}

export interface BatchOutcome<P> extends BatchStudies {
  /** The plan that ran. After a resume, it has the original seed and prompts. */
  plan: P;
  journal: Journal;
  spendingLimit: SpendingLimit;
  progress: BatchProgress;
  interruption: BatchInterruptedError | undefined;
}

/**
 * Starts or resumes the batch in `flags.out`, and writes a study of the finished runs. Pass `lockedJournal` if this
 * process has locked that directory already.
 */
export async function runBatch<P extends BatchPlan>(
  handler: BatchHandler<P>,
  requestedPlan: P,
  flags: BatchFlags,
  reconcile: PlanReconciler<P>,
  lockedJournal?: Journal,
): Promise<BatchOutcome<P>> {
  const credentials = readEnvCredentials(process.env, listPlanModels(requestedPlan));
  const journal = hideServerUrls(lockedJournal ?? (await lockBatchDirectory(flags.out)), requestedPlan);
  const plan = await withErrorContext(flags.out, () => resolvePlan(journal, requestedPlan, reconcile, flags.name));
  const models = listPlanModels(plan);
  if (flags.retryFailed)
    printWarning(`Retrying ${formatPlural(await retryFailedJobs(journal), "run")} with a failed call.`);
  const batch = await openBatch(journal, {
    cap: getSpendingLimitChange(models, flags, await readSpendingLimit(journal)),
    concurrency: flags.concurrency,
    connect: (modelConfig) => connectAnyModel(modelConfig, credentials, modelFetch),
  });

  const { cap: spendingLimit } = batch;
  if (spendingLimit.dollars !== undefined && flags.maxCost === undefined)
    printWarning(
      `The batch pauses before it passes ${formatDollars(spendingLimit.dollars)}; --max-cost sets another cap.`,
    );
  if (spendingLimit.tokens !== undefined && flags.maxTokens === undefined)
    printWarning(
      `The batch pauses before it passes ${formatCount(spendingLimit.tokens)} tokens; --max-tokens sets another cap.`,
    );
  if (batch.progress.spent.calls > 0) printWarning(`Resuming, with ${describeSpending(batch.progress.spent)} stored.`);
  else if (models.some(isHostedModel)) printWarning(MONITORING_NOTICE);

  const interruption = await monitorBatch(batch, () => executeBatch(handler, batch));
  const studies = await writeBatchStudies(flags.out, handler, plan, journal, interruption !== undefined);
  return { ...studies, plan, journal, spendingLimit, progress: batch.progress, interruption };
}

/** A user who gives `--max-cost` expects a cap to hold, so a server with no price gets the default cap in tokens. */
function getSpendingLimitChange(
  models: ModelConfig[],
  { maxCost, maxTokens }: BatchFlags,
  storedLimit: SpendingLimit | undefined,
): SpendingLimit {
  const needsTokenLimit = maxCost !== undefined && models.some(({ baseUrl, price }) => baseUrl && !price);
  const fallbackTokens = needsTokenLimit ? (storedLimit?.tokens ?? DEFAULT_SPENDING_LIMIT.tokens) : undefined;
  return { dollars: maxCost, tokens: maxTokens ?? fallbackTokens };
}
