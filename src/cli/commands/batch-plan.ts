// Decides which plan to run, from the command's options and the plan that the output directory already holds.
import type { Journal, BatchPlan } from "../../batch/journal";
import { parseBatchName } from "../../batch/batch-name";
import {
  type BatchState,
  type ModelChange,
  applyModelChanges,
  createBatch,
  readBatchState,
  revisePlan,
} from "../../runner/batch-state";
import { PLAN_KEY, decodePlanRecord, encodePlanRecord, readPlan } from "../../runner/plan-store";
import { listPlanModels, listRoles, mapModels } from "../../runner/roles";
import { getErrorMessage } from "../../util/errors";

const CONFLICT_ADVICE = "repeat the original command, or give a new --out";

/**
 * Returns the plan with which to resume, or throws if `requested` conflicts with `stored`. Their models already agree.
 * It must compare only what the user chose, since a later release can have other prompts and defaults.
 */
export type PlanReconciler<P> = (stored: P, requested: P, roles: BatchState["roles"]) => P;

/** Throws an error that names the first difference between two JSON values. */
export function assertSameValues<T>(stored: T, requested: T, path = ""): void {
  if (stored && requested && typeof stored === "object" && typeof requested === "object") {
    for (const key of Object.keys({ ...stored, ...requested }) as (keyof T & string)[])
      assertSameValues(stored[key], requested[key], `${path}.${key}`);
  } else if (stored !== requested) {
    const values = [stored, requested].map((value) => JSON.stringify(value) ?? "none");
    const change = values.every((value) => value.length < 80)
      ? `was ${values[0]} and is now ${values[1]}`
      : "has changed";
    throw new Error(`the stored batch has other options: ${path.slice(1)} ${change}; ${CONFLICT_ADVICE}`);
  }
}

/** Keeps server URLs out of `journal`, which may be shared with the study. Reading a plan fills in that of `requested`. */
export function hideServerUrls(journal: Journal, requested: BatchPlan): Journal {
  const serverUrl = listPlanModels(requested).find(({ baseUrl }) => baseUrl)?.baseUrl;
  const replaceUrls = (record: unknown, baseUrl: string | undefined): unknown =>
    encodePlanRecord(
      mapModels(decodePlanRecord(record), ({ model }) => (model.baseUrl === undefined ? model : { ...model, baseUrl })),
    );
  return {
    keys: journal.keys,
    async read<T>(key: string) {
      const records = await journal.read<T>(key);
      return key === PLAN_KEY ? records.map((record) => replaceUrls(record, serverUrl) as T) : records;
    },
    append: (key, record) => journal.append(key, key === PLAN_KEY ? replaceUrls(record, "") : record),
  };
}

/** `requested` inherits each stored price and idle timeout that it does not override. */
function inheritModelOptions<P extends BatchPlan>(stored: BatchPlan, requested: P): P {
  const storedModels = listPlanModels(stored);
  return mapModels(requested, ({ model }) => {
    const { price, idleTimeoutSeconds } = storedModels.find(({ name }) => name === model.name) ?? {};
    return {
      ...model,
      price: model.price ?? price,
      idleTimeoutSeconds: model.idleTimeoutSeconds ?? idleTimeoutSeconds,
    };
  });
}

/** Pairs the models of each role by name, and the remaining ones in order. */
function listModelChanges({ roles }: BatchState, requested: BatchPlan): ModelChange[] {
  const requestedRoles = listRoles(requested);
  const addedRoles = requestedRoles.filter(
    ({ role, model }) => !roles.some((stored) => stored.role === role && stored.model.name === model.name),
  );
  return roles.flatMap(({ role, model: { name: previousName } }) => {
    const addedIndex = addedRoles.findIndex((added) => added.role === role);
    const match =
      requestedRoles.find((other) => other.role === role && other.model.name === previousName) ??
      (addedIndex < 0 ? undefined : addedRoles.splice(addedIndex, 1)[0]);
    return match ? [{ role, previousName, model: match.model }] : [];
  });
}

function correctModels<P extends BatchPlan>(state: BatchState<P>, changes: ModelChange[]): P {
  try {
    return applyModelChanges(state, changes);
  } catch (cause) {
    throw new Error(`${getErrorMessage(cause)}; ${CONFLICT_ADVICE}`, { cause });
  }
}

/** Stores and returns the plan to run: a new one, or the stored one with the command's corrections and extensions. */
export async function resolvePlan<P extends BatchPlan>(
  journal: Journal,
  input: P,
  reconcile: PlanReconciler<P>,
  name: string | undefined,
): Promise<P> {
  if (!(await readPlan(journal))) return createBatch(journal, input, { name });
  const state = await readBatchState<P>(journal);
  const stored = state.plan;
  assertSameValues({ kind: stored.kind }, { kind: input.kind });
  const requested = inheritModelOptions(stored, input);
  const changes = listModelChanges(state, requested);
  // A plan with no job outcome can be replaced entirely, except a format 1 plan, which retains its defaults.
  const reconciled =
    state.hasOutcomes || !stored.created
      ? reconcile(correctModels(state, changes), requested, state.roles)
      : { ...requested, seed: stored.seed, created: stored.created };
  const plan = { ...reconciled, name: name === undefined ? stored.name : parseBatchName(name) };
  await revisePlan(journal, stored, plan, changes);
  return plan;
}
