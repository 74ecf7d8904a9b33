// Formats the status of batches and calls.
import type { ActiveCallStatus } from "../../../batch/active-call";
import { getMetricLabel } from "../../../audit/run-study";
import { formatPlural, formatTitle } from "../../../util/format";
import type { BatchController } from "./batch-controller.svelte";

/** A call counts as delayed once its `idleMs` reaches this. */
const IDLE_WARNING_MS = 10_000;
/** A retried call counts as delayed only after this long, to prevent a flickering notice. */
const RETRY_WARNING_MS = 3000;

const PHASE_LABELS = {
  running: "Running",
  interrupting: "Finishing the calls in flight",
  writing: "Writing the study",
};
const OUTCOME_LABELS = {
  finished: "Finished",
  paused: "Paused",
  stopped: "Stopped",
  cap: "Paused at its cap",
  account: "Paused by the provider",
  unreachable: "Paused by the provider",
  failed: "Failed",
};

export function describeBatchStatus({
  phase,
  isLockedByOtherTab,
  snapshot,
  stored: { outcome },
}: BatchController): string {
  if (snapshot?.storageError) return "Waiting for storage";
  if (phase !== "idle") return PHASE_LABELS[phase];
  if (isLockedByOtherTab) return "Running in another tab";
  return outcome ? OUTCOME_LABELS[outcome.reason] : "Interrupted";
}

export function formatStartTime(timestamp: number): string {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

function formatSeconds(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** `conversation` is a role, or a role and its task: "judge/sabotage". */
export function describeCaller({ conversation }: ActiveCallStatus): string {
  const [role, task] = conversation.split("/");
  return role === "judge" && task ? `Judge: ${getMetricLabel(task)}` : formatTitle(role);
}

export function isCallDelayed({ elapsedMs, idleMs, retryCount, retryInMs = 0 }: ActiveCallStatus): boolean {
  return (retryCount > 0 && elapsedMs + retryInMs >= RETRY_WARNING_MS) || idleMs >= IDLE_WARNING_MS;
}

export function describeCallTiming({ state, elapsedMs, idleMs, retryCount, retryInMs = 0 }: ActiveCallStatus): string {
  if (state === "queued" && retryCount === 0) return "queued";
  const clauses = [
    `${formatSeconds(elapsedMs)} elapsed`,
    idleMs >= IDLE_WARNING_MS && `no data for ${formatSeconds(idleMs)}`,
    retryCount > 0 && formatPlural(retryCount, "retry", "retries"),
    state === "backoff" && `next attempt in ${formatSeconds(retryInMs + 999)}`,
  ];
  return clauses.filter(Boolean).join(" · ");
}
