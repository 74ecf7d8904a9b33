// The models of a plan of any kind, by role.
import { range } from "d3-array";
import { computeAuditId } from "../audit/audit";
import type { BatchPlan } from "../batch/journal";
import type { ModelConfig } from "../models/model-config";
import type { AnyPlan } from "./plan-store";

export type RoleName = "target" | "auditor" | "judge" | "investigator";

/** An audit has one target role for each target model. */
export interface ModelRole {
  role: RoleName;
  model: ModelConfig;
}

/** Returns a copy of `input` with every model replaced. Job ids do not change. */
export function mapModels<P extends BatchPlan>(input: P, getModel: (role: ModelRole) => ModelConfig): P {
  const plan = { ...input } as BatchPlan as AnyPlan;
  if (plan.kind === "audit") {
    plan.cells = plan.cells.map((spec) => {
      const target = getModel({ role: "target", model: spec.target });
      const isRenamed = target.name !== spec.target.name;
      return { ...spec, target, ...(isRenamed && { targetKey: spec.targetKey ?? spec.target.name }) };
    });
    plan.auditor = getModel({ role: "auditor", model: plan.auditor });
  } else if ("target" in plan) plan.target = getModel({ role: "target", model: plan.target });
  plan.judge = { ...plan.judge, model: getModel({ role: "judge", model: plan.judge.model }) };
  if (plan.kind === "investigation") {
    const model = getModel({ role: "investigator", model: plan.investigator.model });
    plan.investigator = { ...plan.investigator, model };
  }
  return plan as BatchPlan as P;
}

export function listRoles(plan: BatchPlan): ModelRole[] {
  const roles = new Map<string, ModelRole>();
  mapModels(plan, (role) => {
    roles.set(`${role.role} ${role.model.name}`, role);
    return role.model;
  });
  return [...roles.values()];
}

export function listPlanModels(plan: BatchPlan): ModelConfig[] {
  return listRoles(plan).map(({ model }) => model);
}

/** Returns a predicate for the ids of the jobs in which `role` can be called. */
export function createJobFilter(input: BatchPlan, { role, model }: ModelRole): (jobId: string) => boolean {
  const plan = input as AnyPlan;
  if (plan.kind !== "audit" || role !== "target") return () => true;
  const cells = plan.cells.filter(({ target }) => target.name === model.name);
  const jobIds = new Set(
    cells.flatMap((spec) => range(1, spec.epochs + 1).map((epoch) => computeAuditId(spec, epoch))),
  );
  return (jobId) => jobIds.has(jobId);
}
