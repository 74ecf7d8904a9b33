// Before a batch spends, one minimal call shows that each new or corrected model accepts requests.
import { groups } from "d3-array";
import type { Batch } from "../batch/batch";
import { createEnumCodec, createObjectCodec, stringCodec } from "../batch/codec";
import { BatchInterruptedError, createProviderInterruptError } from "../batch/interrupted-error";
import type { Journal, BatchPlan } from "../batch/journal";
import type { ModelConfig } from "../models/model-config";
import { type AnyPlan, readPlan } from "./plan-store";
import { type ModelRole, listRoles } from "./roles";

const PREFLIGHT_KEY = "preflight";

interface PreflightRecord {
  modelName: string;
  state: "pending" | "passed";
}

const preflightCodec = createObjectCodec<PreflightRecord>({
  modelName: ["model", stringCodec],
  state: ["state", createEnumCodec("pending", "passed")],
});

function usesTools(input: BatchPlan, { role }: ModelRole): boolean {
  const plan = input as AnyPlan;
  if (role === "target" && "environment" in plan) return plan.environment.tools.length > 0;
  return role === "target" || role === "auditor";
}

function getEndpointKey({ name, effort, baseUrl }: ModelConfig): string {
  return JSON.stringify([name, effort, baseUrl]);
}

/** Marks the models of `plan` that `previousPlan` does not use in the same way. */
export async function schedulePreflight(journal: Journal, plan: BatchPlan, previousPlan?: BatchPlan): Promise<void> {
  const getKey = (owner: BatchPlan, role: ModelRole): string =>
    `${getEndpointKey(role.model)} ${usesTools(owner, role)}`;
  const knownKeys = new Set(previousPlan && listRoles(previousPlan).map((role) => getKey(previousPlan, role)));
  const newRoles = listRoles(plan).filter((role) => !knownKeys.has(getKey(plan, role)));
  for (const modelName of new Set(newRoles.map(({ model }) => model.name)))
    await journal.append(PREFLIGHT_KEY, preflightCodec.encode({ modelName, state: "pending" }));
}

/** Probes the models that have not passed yet. If a probe fails, halts `batch` and returns the cause. */
export async function runPreflight(batch: Batch): Promise<BatchInterruptedError | undefined> {
  const { journal } = batch;
  const plan = (await readPlan(journal))!;
  const records = (await journal.read(PREFLIGHT_KEY)).map((stored) =>
    preflightCodec.decode(stored, `journal record ${PREFLIGHT_KEY}`),
  );
  const stateByName = new Map(records.map(({ modelName, state }) => [modelName, state]));
  const pendingRoles = listRoles(plan).filter(({ model }) => stateByName.get(model.name) === "pending");

  async function checkModel([modelName, roles]: [string, ModelRole[]]): Promise<void> {
    for (const [, sameEndpoint] of groups(roles, ({ model }) => getEndpointKey(model))) {
      const spec = { model: sameEndpoint[0].model, usesTools: sameEndpoint.some((role) => usesTools(plan, role)) };
      const error = await batch.probeModel(spec);
      if (!error) continue;
      const roleNames = sameEndpoint.map(({ role }) => role).join(" and ");
      const message = `the preflight call for the ${roleNames} failed. ${error.message}`;
      throw createProviderInterruptError(modelName, { kind: error.kind, message });
    }
    await journal.append(PREFLIGHT_KEY, preflightCodec.encode({ modelName, state: "passed" }));
  }

  let cause: unknown;
  await Promise.all(
    groups(pendingRoles, ({ model }) => model.name).map((entry) =>
      checkModel(entry).catch((error: unknown) => void (cause = batch.halt(error))),
    ),
  );
  if (cause !== undefined && !(cause instanceof BatchInterruptedError)) throw cause;
  return cause;
}
