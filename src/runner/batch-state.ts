// Creates, inspects, corrects and retries a stored batch, with no model call. Writers must hold the batch's lock.
import { Budget, type SpendingLimit, type Spending } from "../batch/budget";
import {
  appendCallRecord,
  getRoleName,
  listFailedCalls,
  listRetryableCalls,
  readAllCallRecords,
} from "../batch/call-records";
import { reopenJob } from "../batch/job-results";
import { type Journal, type BatchPlan, RESULTS_KEY_PREFIX, RETRIES_KEY } from "../batch/journal";
import { MAX_BATCH_RUNS } from "../batch/limits";
import { parseBatchName } from "../batch/batch-name";
import { validateEffort } from "../models/capabilities";
import type { ModelConfig } from "../models/model-config";
import { readSpendingLimit } from "./spending-limit-store";
import { encodePlanRecord, readPlan, savePlan } from "./plan-store";
import { schedulePreflight } from "./preflight";
import { type ModelRole, type RoleName, createJobFilter, listPlanModels, listRoles, mapModels } from "./roles";
import { getBatchSizeError } from "./batch-size";

export interface BatchState<P extends BatchPlan = BatchPlan> {
  plan: P;
  cap: SpendingLimit | undefined;
  roles: (ModelRole & { hasReplies: boolean })[];
  /** A job has stored a reply, a failure or a result. Until then, any part of the plan can be replaced. */
  hasOutcomes: boolean;
  /** The number of jobs that `retryFailedJobs` would reopen. */
  failedJobCount: number;
  spent: Spending;
}

export interface ModelChange {
  role: RoleName;
  previousName: string;
  model: ModelConfig;
}

/** Stores a new batch, and returns its plan with the name and the creation time. */
export async function createBatch<P extends BatchPlan>(
  journal: Journal,
  input: P,
  options: { name?: string } = {},
): Promise<P> {
  listPlanModels(input).forEach(validateEffort);
  validateBatchSize(input);
  const plan = { ...input, name: parseBatchName(options.name), created: new Date().toISOString() };
  await storePlan(journal, plan);
  return plan;
}

export async function readBatchState<P extends BatchPlan = BatchPlan>(journal: Journal): Promise<BatchState<P>> {
  const plan = (await readPlan<P>(journal))!;
  const roles = listRoles(plan).map((role) => ({ ...role, hasReplies: false }));
  const jobFilters = roles.map((role) => createJobFilter(plan, role));
  const budget = new Budget({});
  let hasOutcomes = (await journal.keys()).some((key) => key.startsWith(RESULTS_KEY_PREFIX));
  let failedJobCount = 0;
  for await (const [jobId, records] of readAllCallRecords(journal)) {
    budget.restore(records);
    hasOutcomes ||= records.some(({ reply, failure }) => reply ?? failure);
    if (listRetryableCalls(records).length > 0) failedJobCount++;
    for (const [index, role] of roles.entries()) {
      role.hasReplies ||=
        jobFilters[index](jobId) && records.some(({ call, reply }) => reply && getRoleName(call) === role.role);
    }
  }
  return { plan, cap: await readSpendingLimit(journal), roles, hasOutcomes, failedJobCount, spent: budget.spent };
}

/** Renames the batch or changes its models, and returns the new plan. A blank `name` restores the default. */
export async function updateBatch<P extends BatchPlan = BatchPlan>(
  journal: Journal,
  { name, models = [] }: { name?: string; models?: ModelChange[] },
): Promise<P> {
  const state = await readBatchState<P>(journal);
  const plan = applyModelChanges(state, models);
  if (name !== undefined) plan.name = parseBatchName(name);
  await revisePlan(journal, state.plan, plan, models);
  return plan;
}

function findChange(changes: ModelChange[], { role, model }: ModelRole): ModelChange | undefined {
  return changes.find((change) => change.role === role && change.previousName === model.name);
}

/** The URL, price and timeout do not identify a model. */
function isDifferentModel(before: ModelConfig, after: ModelConfig): boolean {
  return before.name !== after.name || before.effort !== after.effort;
}

/** Returns the changed plan without storing it. Throws if a change would mix two models' replies in one role. */
export function applyModelChanges<P extends BatchPlan>({ plan, roles }: BatchState<P>, changes: ModelChange[]): P {
  const formatModel = ({ name, effort }: ModelConfig): string => name + (effort ? ` (effort ${effort})` : "");
  // An audit's title names its targets, and a judge test's title names its judge.
  const titleRole = { audit: "target", "judge-test": "judge" }[plan.kind];
  const newNames = new Map<string, string>();
  for (const change of changes) {
    const current = roles.find((role) => findChange([change], role));
    if (!current) throw new Error(`the batch has no ${change.role} named ${change.previousName}`);
    if (!isDifferentModel(current.model, change.model)) continue;
    if (current.hasReplies) {
      throw new Error(
        `the ${change.role} was ${formatModel(current.model)} and is now ${formatModel(change.model)}, ` +
          "but it has stored replies, so only its URL, key, price and timeout can change",
      );
    }
    validateEffort(change.model);
    if (change.role === titleRole) newNames.set(change.previousName, change.model.name);
  }
  const changed = mapModels(plan, (role) => findChange(changes, role)?.model ?? role.model);
  if (listRoles(changed).length < roles.length) throw new Error("two targets of the batch would be the same model");
  return { ...changed, title: plan.title.replace(/[^\s,]+/g, (word) => newNames.get(word) ?? word) };
}

/** Stores `plan`, which results from `changes` and any extension. A replaced model's failures are cancelled. */
export async function revisePlan(
  journal: Journal,
  previousPlan: BatchPlan,
  plan: BatchPlan,
  changes: ModelChange[],
): Promise<void> {
  if (JSON.stringify(encodePlanRecord(plan)) === JSON.stringify(encodePlanRecord(previousPlan))) return;
  validateBatchSize(plan);
  for (const role of listRoles(previousPlan)) {
    const change = findChange(changes, role);
    if (change && isDifferentModel(role.model, change.model)) await reopenRole(journal, previousPlan, role);
  }
  await storePlan(journal, plan, previousPlan);
}

function validateBatchSize(plan: BatchPlan): void {
  const errorMessage = getBatchSizeError(plan, MAX_BATCH_RUNS);
  if (errorMessage) throw new Error(errorMessage);
}

async function storePlan(journal: Journal, plan: BatchPlan, previousPlan?: BatchPlan): Promise<void> {
  // In this order, a crash cannot leave a plan whose models are never checked.
  await schedulePreflight(journal, plan, previousPlan);
  await savePlan(journal, plan);
}

async function reopenRole(journal: Journal, plan: BatchPlan, role: ModelRole): Promise<void> {
  const includesJob = createJobFilter(plan, role);
  for await (const [jobId, records] of readAllCallRecords(journal)) {
    if (!includesJob(jobId)) continue;
    const failedCalls = listFailedCalls(records).filter(({ call }) => getRoleName(call) === role.role);
    // A finished run names its target, auditor and judge even if it never called them.
    const isRun = records.some(({ call }) => getRoleName(call) !== "investigator");
    if (failedCalls.length > 0 || (isRun && role.role !== "investigator")) await reopenJob(journal, jobId);
    for (const { call } of failedCalls) await appendCallRecord(journal, jobId, { call, invalidated: "model_change" });
  }
}

/** Reopens every job that has a retryable failure, and returns their number. The next resume continues them. */
export async function retryFailedJobs(journal: Journal): Promise<number> {
  let jobCount = 0;
  for await (const [jobId, records] of readAllCallRecords(journal)) {
    const failedCalls = listRetryableCalls(records);
    if (failedCalls.length === 0) continue;
    if (jobCount++ === 0) await journal.append(RETRIES_KEY, { date: new Date().toISOString() });
    // Reopened first: after a crash in between, the job replays to the same failure and can be retried again.
    await reopenJob(journal, jobId);
    for (const { call } of failedCalls) await appendCallRecord(journal, jobId, { call, invalidated: "retry" });
  }
  return jobCount;
}
