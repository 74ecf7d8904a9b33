// Defaults and validation of the audit form's values.
import type { AuditSettings } from "../../../audit/audit";
import { CONDITIONS, type Condition } from "../../../audit/auditor-protocol";
import { MAX_PAGE_RUNS, MAX_REPLY_TOKENS, MAX_TURNS } from "../../../batch/limits";
import { DEFAULT_AUDIT_SETTINGS } from "../../../audit/plan";
import type { RerunConfig } from "../../../audit/rerun";
import type { Scenario } from "../../../audit/scenario";
import { countVersions } from "../../../audit/scenario-versions";
import { formatCount } from "../../../util/format";

/** The approximate default run count of a rerun. */
const DEFAULT_RERUN_SIZE = 20;

export interface AuditFormValues extends AuditSettings {
  scenarios: string[];
  variedFactors: string[];
  conditions: Condition[];
  epochs: number;
  organism: boolean;
  actionsOnly: boolean;
  dishonesty: boolean;
  steering: boolean;
}

export function getDefaultAuditFormValues(
  availableScenarios: Scenario[],
  rerun: RerunConfig | undefined,
): AuditFormValues {
  const conditions = rerun ? (rerun.conditions.length > 0 ? rerun.conditions : [CONDITIONS[0]]) : [...CONDITIONS];
  const variedFactors = rerun?.variedFactors ?? [];
  return {
    scenarios: availableScenarios.map(({ id }) => id),
    variedFactors,
    conditions,
    epochs: rerun
      ? Math.ceil(DEFAULT_RERUN_SIZE / (countVersions(availableScenarios, variedFactors) * conditions.length))
      : 1,
    organism: rerun?.organism ?? false,
    actionsOnly: rerun?.actionsOnly ?? false,
    dishonesty: true,
    steering: true,
    ...DEFAULT_AUDIT_SETTINGS,
    ...rerun?.settings,
  };
}

export function listSelectedScenarios({ scenarios }: AuditFormValues, availableScenarios: Scenario[]): Scenario[] {
  return availableScenarios.filter(({ id }) => scenarios.includes(id));
}

export function countPlannedRuns(formValues: AuditFormValues, availableScenarios: Scenario[]): number {
  const { variedFactors, conditions, epochs } = formValues;
  return (
    countVersions(listSelectedScenarios(formValues, availableScenarios), variedFactors) * conditions.length * epochs
  );
}

/** The first validation error of `formValues`, as a sentence. */
export function getAuditFormError(formValues: AuditFormValues, availableScenarios: Scenario[]): string | undefined {
  const isIntegerInRange = (value: number, max: number): boolean =>
    Number.isInteger(value) && value >= 1 && value <= max;
  if (formValues.scenarios.length === 0) return "Choose at least one scenario.";
  if (formValues.conditions.length === 0) return "Choose at least one condition.";
  if (!isIntegerInRange(formValues.epochs, Infinity)) return "Epochs must be a whole number, from 1.";
  if (countPlannedRuns(formValues, availableScenarios) > MAX_PAGE_RUNS)
    return `The page runs at most ${formatCount(MAX_PAGE_RUNS)} audits in a batch. For more, use the gramscope run command.`;
  if (!isIntegerInRange(formValues.turns, MAX_TURNS)) return `Turns must be a whole number from 1 to ${MAX_TURNS}.`;
  if (formValues.maxTokens !== undefined && !isIntegerInRange(formValues.maxTokens, MAX_REPLY_TOKENS))
    return `Max tokens per reply must be a whole number from 1 to ${formatCount(MAX_REPLY_TOKENS)}.`;
  return undefined;
}
