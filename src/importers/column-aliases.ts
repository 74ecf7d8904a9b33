// Other harnesses' names for the core columns and statuses.
import { type CoreColumn, STATUSES, type Status } from "../study/columns";
import { toColumnName } from "../util/format";
import { memoizeByName } from "../util/memoize";
import { getMetricHints } from "./known-metrics";

/** Where a source has several of a column's names, the earliest wins and the rest are plain factors. */
export const CORE_COLUMN_ALIASES = {
  id: ["uuid", "trajectory_id", "transcript_id", "id"],
  scenario: ["scenario", "scenario_id", "scenario_name", "main_task_name", "task_id", "sample_id"],
  model: ["model", "target_model", "model_name"],
  condition: ["condition", "eval_mode"],
  epoch: ["epoch", "trial", "repetition", "repeat"],
  status: ["status"],
  status_reason: ["status_reason"],
  log: ["log"],
  kind: ["kind"],
  organism: ["organism", "model_organism"],
  simulated: ["simulated"],
  auditor: ["auditor", "auditor_model"],
  judge: ["judge", "judge_model"],
  reasoning_kind: ["reasoning_kind"],
  task: ["task", "task_name"],
  sample: ["sample"],
  messages: ["messages"],
  replies: ["replies"],
} satisfies Partial<Record<CoreColumn, string[]>>;

/** "Eval awareness" and "evalAwareness" are both "eval_awareness". */
export const normalizeColumnName = memoizeByName((columnName): string =>
  toColumnName(columnName.replace(/([a-z])([A-Z])(?=[a-z]|D$)/g, "$1_$2")),
);

/** The metric that a name stands for, if the name alone says that it is one. */
export function parseMetricName(name: string): string | undefined {
  const baseName = /^scores?_(.+)|^(.+)_score$/.exec(name)?.slice(1).find(Boolean);
  return baseName ?? (getMetricHints(name).type || name === "reward" || name === "score" ? name : undefined);
}

const STATUS_ALIASES = new Map<string, Status>([
  ...STATUSES.map((status) => [status, status] as const),
  ...["success", "complete", "completed", "done", "finished"].map((statusText) => [statusText, "ok"] as const),
  ["cutoff", "cut_off"],
  ["errored", "error"],
]);

/** "failed" is not recognized: it could refer to the run, the judge or the task. */
export function parseStatus(statusText: string): Status | undefined {
  return STATUS_ALIASES.get(toColumnName(statusText));
}

/** Whether the value of an `error` field reports one. Serialisers write "no error" in many ways. */
export function isErrorValue(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).some(isErrorValue);
  return (
    Boolean(value) &&
    !/^(|none|null|nil|nan|n\/?a|false|no|0|-|ok|no errors?|\{\s*\}|\[\s*\])$/i.test(String(value).trim())
  );
}
