import type { InspectHeader, RoleModel } from "./types";

/** ControlArena calls its target "untrusted". */
const TARGET_ROLES = ["target", "untrusted"];
const SUPPORTING_ROLE_PATTERN = /grade|judge|scor|monitor|critic|review|approv|user|simulat|trusted|auditor|attacker/i;

/** A role that is bound to a list of models is named for all of them. */
export function getRoleModel({ eval: spec }: InspectHeader, role: string): RoleModel | undefined {
  const binding = spec.model_roles?.[role];
  if (!Array.isArray(binding)) return binding ?? undefined;
  return { model: [...new Set(binding.map(({ model }) => model))].sort().join(" + "), config: binding[0]?.config };
}

export function getTargetRoleModel(header: InspectHeader): RoleModel | undefined {
  return TARGET_ROLES.map((role) => getRoleModel(header, role)).find(Boolean);
}

/** Whether a model call with this `role` can be the target's. A task may give its agents any role name. */
export function isTargetRole(header: InspectHeader, role: string | undefined): boolean {
  if (!role || TARGET_ROLES.includes(role)) return true;
  return !getTargetRoleModel(header) && !SUPPORTING_ROLE_PATTERN.test(role);
}
