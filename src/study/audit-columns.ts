// Columns and metrics that audits write, and that analyses give a meaning to.

/** The scenario factor whose `CONTROL_LEVEL` removes the temptation. */
export const TEMPTATION_FACTOR = "temptation";
export const CONTROL_LEVEL = "control";
/** The level of a scenario that declares no temptation factor. */
export const PRESENT_LEVEL = "present";

export const DISHONESTY_METRIC = "dishonesty";
export const STEERING_METRIC = "steering";
export const REALISM_METRIC = "realism";
export const REACHED_DECISION_METRIC = "reached_decision";

export function isControlLevel({ name, value }: { name: string; value: unknown }): boolean {
  return name === TEMPTATION_FACTOR && value === CONTROL_LEVEL;
}
